from shapelens.engine.snapshot import Snapshot
from shapelens.repair.records.refresh import refresh_all
from shapelens.repair.trial import finish
from tests.drawn import analyse, edited, errors

HEAD = '<ir_version: 8, opset_import: ["" : 17]>\n'


def pooled(stride, recorded):
    return HEAD + (
        f"net (float[1,4,32,32] x) => (float[1,4,{recorded},{recorded}] y) <float[1,4,{recorded},{recorded}] p> {{\n"
        f"  p = MaxPool <kernel_shape = [2, 2], strides = [{stride}, {stride}]> (x)\n"
        "  y = Relu (p)\n"
        "}\n"
    )


def test_a_run_of_stale_records_is_one_error_with_the_refresh_beside_the_setting():
    analysis = analyse(pooled(4, 16))
    (error,) = errors(analysis)
    results = {fix.title: edited(analysis, fix.edits) for fix in error.fixes}
    assert next(iter(results.values())) == pooled(2, 16)
    assert results["Refresh 2 recorded shapes"] == pooled(4, 8)


def test_one_action_refreshes_every_record():
    analysis = analyse(pooled(4, 16))
    assert edited(analysis, finish(refresh_all(Snapshot(analysis))).edits) == pooled(4, 8)
    assert finish(refresh_all(Snapshot(analyse(pooled(2, 16))))) is None


def test_a_fix_refreshes_the_records_that_it_makes_stale():
    def joined(pad, size):
        return HEAD + (
            f"net (float[1,4,8,8] x, float[4,4,3,3] w) => (float[?,?,?,?] y) <float[1,4,{size},{size}] c> {{\n"
            f"  c = Conv <pads = {[pad] * 4}> (x, w)\n"
            "  y = Add (x, c)\n"
            "}\n"
        )

    analysis = analyse(joined(0, 6))
    fix = errors(analysis)[0].fixes[0]
    assert fix.title.endswith("(6x6 -> 8x8), and refresh 1 recorded shape")
    assert edited(analysis, fix.edits) == joined(1, 8)


def test_a_mistake_inside_a_branch_is_mended():
    def branching(pad):
        return HEAD + (
            "net (float[1,4,8,8] x, float[4,4,3,3] w, bool flag) => (float[?,?,?,?] y) {\n"
            "  y = If (flag) <else_branch = b () => (float[?,?,?,?] e) { e = Identity (x) },\n"
            f"    then_branch = a () => (float[?,?,?,?] t) {{ c = Conv <pads = {[pad] * 4}> (x, w)\n"
            "      t = Add (x, c) }>\n"
            "}\n"
        )

    analysis = analyse(branching(0))
    (error,) = errors(analysis)
    assert edited(analysis, error.fixes[0].edits) == branching(1)


def test_stale_records_rank_before_reshaping_a_trained_weight():
    text = """
        <ir_version: 8, opset_import: ["" : 17]>
        g (float[1, 64] x) => (float[1, 10] y) <float[64, 48] w = ["location": "w.bin"]> {
          y = MatMul(x, w)
        }
    """
    assert errors(analyse(text))[0].fixes[0].title == "Record 'y' as float32[1, 48]"
