"""A change for one reader of a constant leaves every other reader as it was."""

import re

import pytest

from shapelens.graph.uses import DimsUse, WindowUse
from tests import onnx_text
from tests.dialects.ge import graphs as ge
from tests.dialects.migraphx import programs as migraphx
from tests.dialects.onnx import support as onnx
from tests.dialects.recipe import support as recipe
from tests.dialects.tensorflow import graphs as tf
from tests.drawn import analyse, edited, errors, rewritten_text, shapes


def rewritten(text, kind, change, name="y", filename=""):
    analysis = analyse(text, filename)
    return rewritten_text(analysis, analysis.site(analysis.scope.wiring.writers[name][0]), kind, change)


def mended(text, filename=""):
    """After the one error's first fix, which must leave none."""
    analysis = analyse(text, filename)
    (error,) = errors(analysis)
    new = edited(analysis, error.fixes[0].edits)
    assert errors(analyse(new, filename)) == []
    return new


def textual(*nodes, outputs="y"):
    inputs = "float[2, 6] x, float[3, 8] k, bool c"
    return onnx_text.model(inputs, *nodes, outputs=outputs, infos="int64[2] s = {3, 8}")


BRANCHES = "then_branch = t () => (p) { p = Reshape(k, s) }, else_branch = e () => (q) { q = Identity(k) }"


@pytest.mark.parametrize(
    "text",
    [
        textual("y = Reshape(x, s)", "z = Reshape(k, s)"),
        textual("y = Reshape(x, s)", outputs="y, s"),
        textual("y = Reshape(x, s)", f"z = If(c) <{BRANCHES}>"),
        textual("i = Identity(s)", "y = Reshape(x, i)", "z = Reshape(k, i)"),
        textual("i = Identity(s)", "y = Reshape(x, i)", "z = Reshape(k, s)"),
    ],
    ids=["node", "output", "subgraph", "after identity", "before identity"],
)
def test_every_kind_of_reader_counts(text):
    new = mended(text)
    assert "s = {3, 8}" in new
    assert "\n  y_shape = Constant <value = int64[2] {" in new
    assert "\n  y = Reshape(x, y_shape)\n" in new


def test_the_only_reader_needs_no_copy():
    text = textual("i = Identity(s)", "y = Reshape(x, i)")
    assert rewritten(text, DimsUse, (3, 4)) == text.replace("{3, 8}", "{3, 4}")


def test_a_copy_avoids_the_names_in_subgraphs():
    text = textual("y = Reshape(x, s)", f"z = If(c) <{BRANCHES.replace('q', 'y_shape')}>")
    assert "y = Reshape(x, y_shape_2)" in mended(text)


def test_a_copy_has_the_type_that_the_node_read():
    nodes = "n = Constant<value = int32[2] {3, 8}>()", "i = Cast<to = 7>(n)", "y = Reshape(x, i)", "z = Neg(n)"
    assert "y_shape = Constant <value = int64[2]" in mended(textual(*nodes))


def test_a_copy_keeps_the_line_ends():
    new = mended(textual("y = Reshape(x, s)", "z = Reshape(k, s)").replace("\n", "\r\n"))
    assert "y_shape" in new
    assert "\n" not in new.replace("\r\n", "")


PROTOBUF = onnx.model(onnx.node("Reshape", "x s"), onnx.node("Reshape", "k s", "z"), x="[2, 6]", k="[24]", s=[3, 8])
TF = tf.placeholder("x", 2, 6) + tf.placeholder("k", 24)
TF_READERS = tf.op("y", "Reshape", "x", "s") + tf.op("z", "Reshape", "k", "s")
PACKED = tf.ints("a", 3) + tf.ints("b", 8) + tf.op("s", "Pack", "a", "b", T="DT_INT32", N=2)
RECIPE = (
    recipe.single("Reshape", [[2, 6], recipe.vector(3, 8)])
    + recipe.operand("k", [24])
    + recipe.operand("z")
    + 'operation { type: "Reshape" input: "k" input: "x1" output: "z" }\ninput: "k"\n'
).replace("y0", "y")
GE = [ge.data("x", 2, 6), ge.data("k", 24), ge.ints("s", [3, 8])]
GE += [ge.op("y", "Reshape", "x", "s"), ge.op("z", "Reshape", "k", "s")]
SHARED = {
    "onnx": (PROTOBUF, ""),
    "onnx list": (re.sub(r"node (\{.*)\n  node (.*)", r"node: [\1, \2]", PROTOBUF), ""),
    "tensorflow": (TF + tf.ints("s", [3, 8]) + TF_READERS, ""),
    "recipe": (RECIPE, recipe.FILE),
    **{f"ge {form}": (ge.write(GE, form), "") for form in ge.FORMS},
}


@pytest.mark.parametrize(("text", "filename"), SHARED.values(), ids=SHARED)
def test_the_node_gets_a_copy(text, filename):
    def found(new):
        return {name.removesuffix(":0"): shape for name, shape in shapes(new, filename).items()}

    after = found(rewritten(text, DimsUse, (4, 3), filename=filename))
    assert (after["y"], after["z"]) == ("float32[4, 3]", "float32[3, 8]")
    new = mended(text, filename)
    assert "y_shape" in new
    assert found(new)["z"] == "float32[3, 8]"


def test_a_copy_of_another_length_records_it():
    shape = tf.const("s", (2,), "int_val: [3, 8]", "DT_INT32", _output_shapes=tf.shape_list((2,)))
    assert tf.sound(rewritten(TF + shape + TF_READERS, DimsUse, (12,)))["y"] == "float32[12]"


def test_a_part_of_a_pack_is_copied_alone():
    text = TF + PACKED + tf.op("y", "Reshape", "x", "s") + tf.op("z", "Neg", "b", T="DT_INT32")
    new = rewritten(text, DimsUse, (3, 4))
    assert tf.ints("b", 8) in new
    assert tf.ints("b", 8) in mended(text)
    assert (new.count("Pack"), tf.sound(new)["y"]) == (1, "float32[3, 4]")


def test_a_shared_pack_is_left_alone():
    assert rewritten(TF + PACKED + TF_READERS, DimsUse, (3, 4)) is None


def test_a_copy_in_a_function_is_read_by_its_output():
    nodes = tf.ints("s", [3, 8]), *(tf.op(name, "Reshape", "x", "s:output:0") for name in "yz")
    body = tf.function("f", {"x": "DT_FLOAT"}, [("DT_FLOAT", "y:output:0")], *nodes)
    analysis = analyse(TF + tf.node("call", "f", "k") + tf.library(body))
    (scope,) = analysis.scope.wiring.writers["call"][0].state.outcome.bodies
    new = rewritten_text(analysis, analysis.site(scope.wiring.writers["y"][0], scope), DimsUse, (4, 6))
    assert 'input: "y_shape:output:0"' in new
    assert tf.sound(new)["call"] == "float32[4, 6]"


def test_no_copy_skips_what_the_way_waits_for():
    way = tf.ints("c", [3, 8]) + tf.op("s", "Identity", "c", "^x", T="DT_INT32")
    assert rewritten(TF + way + TF_READERS, DimsUse, (3, 4)) is None


def test_waiting_for_a_constant_is_not_reading_it():
    text = TF + tf.ints("s", [3, 8]) + tf.op("y", "Reshape", "x", "s") + tf.node("n", "NoOp", "^s")
    assert rewritten(text, DimsUse, (3, 4)) == text.replace("[3, 8]", "[3, 4]")


def test_no_copy_where_ge_lists_the_edges_twice():
    text = ge.write(GE).replace('type: "Const"', 'type: "Const" dst_name: "y" dst_name: "z"')
    assert rewritten(text, DimsUse, (3, 4)) is None


TF_CONV = tf.op("y", "Conv2D", "x", "w", strides=[1, 1, 1, 1], padding="VALID")
LITERAL = "w = @literal{ ... } -> " + migraphx.printed("4,3,3,3") + "\n"
WEIGHTS = {
    "onnx": (
        onnx.model(onnx.weights("w", 4, 3, 3, 3), onnx.node("Conv", "x w"), "MORE", x="[1, 3, 8, 8]"),
        onnx.node("Neg", "w", "z"),
        "",
    ),
    "tensorflow": (
        tf.placeholder("x", 1, 8, 8, 3) + tf.const("w", (3, 3, 3, 4)) + TF_CONV + "MORE",
        tf.op("z", "Neg", "w"),
        "",
    ),
    "recipe": (
        recipe.single("Conv2D", [[1, 8, 8, 3], [4, 3, 3, 3], [4]]).replace("y0", "y") + "MORE",
        'output: "x1"',
        recipe.FILE,
    ),
    "ge": (
        ge.write(ge.conv((1, 3, 8, 8), (4, 3, 3, 3)), "graph") + "MORE",
        ge.write([ge.op("z", "Relu", "w")], "graph"),
        "",
    ),
    "migraphx": (
        LITERAL + migraphx.program("convolution", "1,3,8,8").replace("(a)", "(a,w)") + "MORE",
        "z = neg(w)",
        migraphx.FILE,
    ),
}


@pytest.mark.parametrize(("text", "reader", "filename"), WEIGHTS.values(), ids=WEIGHTS)
def test_shared_weights_keep_their_shape(text, reader, filename):
    alone, shared = text.replace("MORE", ""), text.replace("MORE", reader)
    assert rewritten(alone, WindowUse, {"kernel": (5, 5)}, filename=filename) not in (None, alone)
    assert rewritten(shared, WindowUse, {"kernel": (5, 5)}, filename=filename) is None
    if filename != recipe.FILE:
        assert rewritten(alone, DimsUse, (4, 3, 5, 5), "w", filename) not in (None, alone)
        assert rewritten(shared, DimsUse, (4, 3, 5, 5), "w", filename) is None
