from shapelens.config.options import parse_input
from shapelens.ide import lenses
from shapelens.ide.costs import node_costs
from shapelens.ide.folding import folds
from shapelens.ide.formatting import formatted
from shapelens.ide.hints import hints
from shapelens.ide.index import Index
from shapelens.ide.outline import outline
from shapelens.ide.selection import selections
from shapelens.text.edits import apply
from tests.drawn import analyse
from tests.ide.samples import BRANCHES, CAFFE, MIGRAPHX, ONNX, ONNX_SYNTAX, at, indexed, line_of


def test_hints_follow_the_names_in_a_range():
    start = CAFFE.index("layer {\n")
    [hint] = hints(indexed(CAFFE), (start, CAFFE.index("num_output")))
    assert CAFFE[: hint.offset].endswith('top: "conv"')
    assert hint.label == "float32[1, 4, 6, 6]"


def test_no_hint_repeats_what_its_line_records():
    index = indexed(MIGRAPHX.replace("relu(@2)", "relu(@2) -> float_type, {1, 4, 6, 6}, {144, 36, 6, 1}"))
    assert [line_of(index, hint.offset)[:2] for hint in hints(index, (0, 10_000))] == ["@2"]
    assert len(list(hints(indexed(ONNX_SYNTAX), (0, 10_000)))) == 2
    assert len(list(hints(indexed(ONNX_SYNTAX, inputs=(parse_input("data=2,3,8,8"),)), (0, 10_000)))) == 3


def test_hints_and_the_outline_enter_branches():
    index = indexed(BRANCHES)
    assert sum(line_of(index, hint.offset).endswith('output: "t" }') for hint in hints(index, (0, 10_000))) == 2
    [choice] = [symbol for symbol in outline(index) if symbol.name == "y"]
    assert {graph.name: graph.children[0].detail for graph in choice.children} == {
        "yes": "Relu float32[5]",
        "no": "Neg float32[5]",
    }


def test_folds_keep_a_closing_brace_in_sight():
    assert sorted(folds(indexed(CAFFE))) == [(1, 9), (6, 8)]
    assert sorted(folds(indexed(ONNX))) == [(2, 9), (6, 7)]


def test_a_selection_grows_field_by_field():
    texts = [CAFFE[start:end] for start, end in selections(*at(CAFFE, 'top: "co|nv"'))]
    assert texts[:3] == ["conv", '"conv"', 'top: "conv"']
    assert texts[-2].startswith('layer {\n  name: "slide"')
    assert texts[-1] == CAFFE


def test_formatting_keeps_comments_and_line_ends_and_leaves_broken_text():
    text = 'layer { name: "a" # why\r\n}\r\n'
    assert apply(text, formatted(indexed(text), "\t")) == 'layer {\r\n\tname: "a"  # why\r\n}\r\n'
    assert formatted(indexed(CAFFE[:-3]), "  ") == []


def test_lenses_tell_inputs_and_totals():
    analysis = analyse(CAFFE, "net", inputs=["data=2,3,8,8"])
    index = Index(analysis)
    [given] = lenses.inputs(index)
    assert (given.title, given.spec) == ("data: float32[2, 3, 8, 8] (not the file's shape)", "data=2,3,8,8")
    totals = lenses.totals(index, (cost for _, cost in node_costs(analysis)))
    assert totals.startswith("3 layers · 112 parameters · 7.8 K multiply-adds")
    assert lenses.head(indexed("base_lr: 0.1")) is None
