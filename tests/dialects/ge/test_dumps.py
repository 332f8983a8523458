"""What is particular to each form, and to dumps of late stages."""

import json
from pathlib import Path

import pytest

from shapelens.engine.listing import tensors
from shapelens.syntax.proto.literals import quote
from tests.dialects.ge.graphs import (
    FORMS,
    Desc,
    Value,
    conv,
    data,
    findings,
    op,
    outcome,
    site,
    verdict,
    weights,
    write,
)
from tests.drawn import analyse, check, shapes

X, W = (1, 4, 9, 12), (6, 4, 3, 3)
EXAMPLES = Path(__file__).parents[3] / "examples" / "ge"


def tiled(n, c, h, w):
    return Desc((n, -(-c // 16), h, w, 16), "NC1HWC0", "DT_FLOAT16", ((n, c, h, w), "NCHW"))


def late(y):
    return [data("x", *X, dtype="DT_FLOAT16"), op("t", "TransData", "x", outs=[tiled(*X)]), y]


@pytest.mark.parametrize("form", FORMS)
def test_edges_in_any_order_with_colons_and_controls(form):
    ops = [op("y", "Relu", "a:b:0", "z:-1"), op("z", "NoOp", outs=[]), data("a:b", 2, 3)]
    assert outcome(ops, form) == "float32[2, 3]"
    assert outcome([*ops, op("u", "Relu", "a:b:1")], form) == "error: undefined-name"


@pytest.mark.parametrize("form", FORMS)
def test_a_recorded_shape_is_checked_unless_it_is_empty_or_overridden(form):
    assert outcome(conv(X, W, out=(1, 6, 7, 9)), form) == "error: recorded-shape"
    assert outcome(conv(X, W, out=(-1, 6, 7, 10)), form) == "float32[1, 6, 7, 10]"
    assert outcome(conv(X, W, out=(1, 6, 7, 10)), form, inputs=["x=2,4,5,5"]) == "float32[2, 6, 3, 3]"


def test_an_empty_input_shape_is_a_scalar_only_where_one_fits():
    assert outcome([data("x"), op("y", "Relu", "x")]) == "float32[]"
    assert outcome(conv((), W)) == "float32[?, 6, ?, ?]"


@pytest.mark.parametrize("form", ["model", "onnx"])
def test_an_internal_layout_shows_beside_the_origin_shape(form):
    analysis = analyse(write(late(op("y", "Relu", "t", ins=[tiled(*X)], outs=[tiled(*X)])), form))
    y = site(analysis).outputs[0]
    assert verdict(analysis) == "float16[1, 4, 9, 12]"
    assert analysis.dialect.describe(y) == [
        "Stored as NC1HWC0 [1, 1, 9, 12, 16]; the origin shape is NCHW [1, 4, 9, 12]"
    ]
    assert analysis.dialect.json_fields(y) == {"storage": {"layout": "NC1HWC0", "shape": [1, 1, 9, 12, 16]}}


@pytest.mark.parametrize("form", ["model", "onnx"])
def test_a_fused_op_keeps_its_record(form):
    def relu(**attrs):
        return late(op("y", "Relu", "t", outs=[tiled(1, 8, 3, 3)], **attrs))

    assert outcome(relu(fusion_scope=3), form) == "float16[1, 8, 3, 3]"
    assert outcome(relu(_input_name_key=["__input0"]), form) == "float16[1, 8, 3, 3]"
    assert outcome(relu(fusion_scope=-1), form) == "error: recorded-shape"


def test_a_reshape_that_the_compiler_removed():
    y = op("y", "MatMul", "a", "b", ins=[Desc((2, 12)), Desc((12, 5))], _fe_imply_type=6, outs=[Desc((2, 5))])
    assert outcome([data("a", 2, 3, 4), data("b", 12, 5), y]) == "float32[2, 5]"


def test_a_dropped_constant_leaves_the_record():
    target = op("s", "Const", outs=[Desc((2,), dtype="DT_INT32")])
    assert outcome([data("x", 2, 6), target, op("y", "Reshape", "x", "s")]) == "float32[?, ?]"
    assert outcome([data("x", 2, 6), target, op("y", "Reshape", "x", "s", outs=[Desc((3, 4))])]) == "float32[3, 4]"


def test_zero_pads_prove_nothing_where_strings_are_dropped():
    reduced = {"data_format": None, "dilations": [1, 1, 1, 1], "groups": 1}
    assert outcome(conv(X, W, **reduced), "onnx") == "?[...]"
    assert outcome(conv(X, W, **reduced, pads=[1, 1, 1, 1]), "onnx") == "float32[1, 6, 9, 12]"


def test_a_dump_without_attributes():
    text = """
        producer_name: "GE"
        graph {
          node { name: "x" op_type: "ge:Data" output: "x:0" }
          node { name: "r" op_type: "ge:Relu" input: "x:0" output: "r:0" }
          node { name: "s" op_type: "ge:SplitD" input: "r:0" output: "s:1" }
          node { name: "m" op_type: "ge:MatMul" input: "r:0" input: "r:0" input: "s:1" }
          input { name: "x" type { tensor_type { elem_type: 1 shape { dim { dim_value: 2 } dim { dim_value: 3 } } } } }
        }
    """
    check(text)
    assert shapes(text)["r"] == "float32[2, 3]"


def test_descs_as_json():
    desc = quote(json.dumps({"dtype": "DT_INT64", "shape": [2, 5], "layout": "ND"}))
    node = f'name: "y" op_type: "ge:Data" attribute {{ name: "output_desc_0" s: {desc} type: STRING }}'
    assert verdict(analyse(f'producer_name: "GE" graph {{ node {{ {node} }} }}')) == "int64[2, 5]"


@pytest.mark.parametrize("form", ["graph", "torchair"])
def test_torchair_lists_layouts_in_an_attribute(form):
    text = write(
        conv((1, 9, 12, 4), (3, 3, 4, 6), "ND", "ND", data_format=None, input_layout_info=["NHWC", "HWCN"]), form
    )
    assert verdict(analyse(text.replace('s: "HWCN"', 's: "HWCN" i: 0 i: 1'))) == "float32[1, 7, 10, 6]"


def test_torchair_weights_and_unreadable_values():
    big = weights("y", 100, 100)._replace(attrs={"value": Value(Desc((100, 100)), bytes(40_000))}, outs=(Desc(),))
    assert outcome([big], "torchair") == "float32[100, 100]"
    text = write([data("x", 2, 3), op("y", "Flatten", "x", axis=1)], "torchair")
    assert findings(analyse(text.replace("i: 1", "1"))) == [("warning", "invalid-value")]


@pytest.mark.parametrize("form", FORMS)
def test_marks_hold_bare_names(form):
    analysis = analyse(write([data("a:b", 2), op("y", "Relu", "z:-1", "a:b:0"), op("z", "NoOp", outs=[])], form))
    marks = [mark for mark in analysis.dialect.marks(site(analysis).node) if mark.word]
    words = {mark[:2]: analysis.buffer.slice(*analysis.document.span(mark.word)) for mark in marks}
    assert words == {
        ("op", None): "Relu",
        ("name", None): "y",
        ("output", 0): "y",
        ("input", 0): "a:b",
        ("input", 1): "z",
    }


def test_the_examples():
    sound = analyse((EXAMPLES / "ge_proto_block.txt").read_text())
    assert findings(sound) == []
    assert str(list(tensors(sound))[-1].tensor) == "float32[1, 16, 32, 32]"
    assert findings(analyse((EXAMPLES / "ge_proto_block-broken.txt").read_text())) == [("error", "shape-mismatch")]


def test_an_op_that_a_pass_rewrote_may_have_another_type_before_its_casts_are_in():
    def graph(**notes):
        return [data("x", 2, 3), op("y", "Relu", "x", outs=[Desc((2, 3), dtype="DT_FLOAT16")], **notes)]

    assert outcome(graph()) == "error: recorded-shape"
    assert outcome(graph(_datadump_original_op_names=["quant", "relu"])) == "float16[2, 3]"
    untouched = op("z", "Relu", "y", ins=[Desc((2, 3))], outs=[Desc((2, 3))])
    assert outcome([*graph(_datadump_original_op_names=["relu"]), untouched], name="z") == "float32[2, 3]"


def test_one_note_for_each_type_without_a_rule():
    ops = [data("x", 2), op("a", "HostFold", "x"), op("b", "HostFold", "a"), op("y", "HostScale", "b")]
    assert outcome(ops) == "information: unknown-operator, information: unknown-operator"
