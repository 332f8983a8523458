"""One refresh leaves no stale record, wherever functions hide one."""

from shapelens.engine.snapshot import Snapshot
from shapelens.repair.diagnose import diagnose_steps
from shapelens.repair.records.refresh import refresh_all
from shapelens.repair.trial import finish
from tests.dialects.tensorflow.graphs import VERSIONS, func, function, library, node, op, placeholder, shape_list, types
from tests.drawn import analyse, edited, errors
from tests.repair.records.test_refresh import HEAD, pooled

FLOAT = types("DT_FLOAT")


def recorded(size):
    return {"_output_shapes": shape_list((size, 3))}


def source(name, size, old):
    return node(name, "Placeholder", dtype="DT_FLOAT", shape=(size, 3), **recorded(old))


def call(name, callee, argument, size):
    return node(name, "PartitionedCall", argument, Tin=FLOAT, Tout=FLOAT, f=func(callee), **recorded(size))


def rectifier(name, size):
    text = function(name, {"a": "DT_FLOAT"}, [("DT_FLOAT", "r:activations:0")], op("r", "Relu", "a", **recorded(size)))
    shapes = shape_list((size, 3))
    stated = f'attr {{ key: "_input_shapes" value {shapes} }}\n'
    stated += f'arg_attr {{ value {{ attr {{ key: "_output_shapes" value {shapes} }} }} }}\n'
    return text.removesuffix("}\n") + stated + "}\n"


def refreshed(text):
    """By the first fix of the first error, which must be what the source action does."""
    analysis = analyse(text)
    result = edited(analysis, errors(analysis)[0].fixes[0].edits)
    assert edited(analysis, finish(refresh_all(Snapshot(analysis), missing=False)).edits) == result
    assert errors(analyse(result)) == []
    return result


def test_a_row_of_calls_longer_than_the_rounds():
    def row(size, old):
        calls = "".join(call(f"x{i + 1}", f"f{i}", f"x{i}", old) for i in range(20))
        return source("x0", size, old) + calls + library(*(rectifier(f"f{i}", old) for i in range(20))) + VERSIONS

    assert refreshed(row(8, 4)) == row(8, 8)


def test_a_function_that_two_sizes_share_leaves_that_dim_open():
    def shared(size, old, inner):
        calls = source("x", 4, 4) + call("p", "f", "x", 4) + source("y", size, old) + call("q", "f", "y", old)
        return calls + library(rectifier("f", inner)) + VERSIONS

    assert refreshed(shared(8, 4, 4)) == shared(8, 8, -1)


def test_the_shapes_that_a_branch_promises():
    def branching(size, old):
        branches = {"then_branch": func("f"), "else_branch": func("g"), "output_shapes": shape_list((old, 3))}
        choice = node("y", "If", "c", "x", Tcond="DT_BOOL", Tin=FLOAT, Tout=FLOAT, **branches, **recorded(old))
        main = source("x", size, old) + placeholder("c", dtype="DT_BOOL") + choice
        return (
            main + op("z", "Relu", "y", **recorded(old)) + library(rectifier("f", old), rectifier("g", old)) + VERSIONS
        )

    assert refreshed(branching(8, 4)) == branching(8, 8)


def test_what_follows_an_onnx_branch():
    def branching(size, old):
        branch = f"b () => (float[{old}] t) {{ t = Relu (x) }}"
        return HEAD + (
            f"net (float[{size}] x, bool c) => (float[{old}] z) {{\n"
            f"  y = If (c) <then_branch = {branch}, else_branch = {branch}>\n"
            "  z = Relu (y)\n"
            "}\n"
        )

    assert refreshed(branching(8, 4)) == branching(8, 8)


def test_the_refresh_comes_before_undoing_an_edit():
    text = pooled(4, 16)
    analysis, start = analyse(text), text.index("[4, 4]")
    [error] = [said for said in finish(diagnose_steps(analysis, (start, start + 6))) if said.severity == "error"]
    assert [edited(analysis, fix.edits) for fix in error.fixes[:2]] == [pooled(4, 8), pooled(2, 16)]
