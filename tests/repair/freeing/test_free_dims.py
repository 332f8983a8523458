"""Frozen dims, records that do not follow a free dim, sound requirements, and needs that exclude each other."""

import subprocess
import sys

import pytest

from shapelens.engine.snapshot import Snapshot
from shapelens.repair.diagnose import diagnose
from shapelens.repair.freeing.frozen import find_frozen
from shapelens.repair.trial import finish
from shapelens.sizes.cache import proof_of
from tests.drawn import analyse, edited
from tests.nets import data, layer
from tests.onnx_text import model


def said(text, **options):
    return diagnose(analyse(text, **options))


def only(text, code="frozen-dim", severity="warning", **options):
    """The one diagnostic that is no hint, the line of its first related place, and the text after each fix."""
    analysis = analyse(text, **options)
    [found] = [diagnostic for diagnostic in diagnose(analysis) if diagnostic.severity != "hint"]
    assert (found.code, found.severity) == (code, severity)
    starts = [analysis.document.span(related.place)[0] for related in found.related]
    lines = [text.splitlines()[analysis.buffer.position(start)[0]].strip() for start in starts]
    return found.message, lines, [edited(analysis, fix.edits) for fix in found.fixes]


def ints(name, *numbers):
    return f"{name} = Constant<value_ints = {list(numbers)}>()"


def weight(name, dims):
    return f'float[{dims}] {name} = ["location": "w.bin"]'


FLATTENED = model("float[batch, 2, 4] x", ints("flat", 1, 8), "y = Reshape(x, flat)")


def test_a_constant_freezes_the_batch():
    message, lines, _ = only(FLATTENED)
    assert message == "'batch' is declared free, but only 1 works: Reshape 'y' fails at batch=2"
    assert lines == [ints("flat", 1, 8), "y = Reshape(x, flat)"]
    assert [d.code for d in said(FLATTENED, inputs=["x=2,2,4"])] == ["shape-mismatch"]


def test_two_reshapes_are_one_mistake_and_the_constant_is_found_through_arithmetic():
    nodes = [ints("heads", 2, 4), ints("length", 10), "split = Concat<axis = 0>(heads, length)"]
    nodes += ["a = Reshape(x, split)", ints("merge", 8, 10), "y = Reshape(a, merge)"]
    message, lines, _ = only(model("float[8, steps] x", *nodes))
    assert "only 10 works" in message
    assert lines[0] == ints("length", 10)


def test_a_batch_folded_into_the_features_blames_the_reshape_and_not_the_weight():
    nodes = ints("flat", 1, -1), "a = Reshape(x, flat)", "y = MatMul(a, w)"
    assert only(model("float[batch, 2, 4] x", *nodes, infos=weight("w", "8, 3")))[1][0] == ints("flat", 1, -1)


def test_a_weight_pins_a_dim_and_the_fix_declares_it():
    message, _, fixed = only(model("float[batch, width] x", "y = MatMul(x, w)", infos=weight("w", "8, 3")))
    assert message.startswith("'width' is declared free, but only 8 works")
    assert "float[batch, 8] x" in fixed[-1]
    assert said(fixed[-1]) == []


def test_a_lucky_one_does_not_make_a_dim_free():
    assert "only 77 works" in only(model("float[2, n] x", "y = Add(x, w)", infos=weight("w", "77")))[0]


def test_a_pinned_product_and_the_sizes_that_it_was_traced_at():
    text = model("float[batch, 4, h, w] x", ints("to", 1, 2, 2, 12, 20), "y = Reshape(x, to)")
    assert "only sizes with batch * h * w == 240 work" in only(text)[0]
    snapshot = Snapshot(analyse(text))
    proof = finish(proof_of(snapshot))
    [frozen] = finish(find_frozen(snapshot, proof, proof.names))
    assert (frozen.traced, frozen.failing) == ({"batch": 1, "h": 12, "w": 20}, {"batch": 2})


def test_a_constant_in_a_function_is_found():
    text = model("float[batch, 8] x", "y = my.Flat(x)").replace('"" : 18]', '"" : 18, "my" : 1]')
    text += f'<domain: "my", opset_import: ["" : 18]>\nFlat (u) => (v) {{\n{ints("to", 8)}\nv = Reshape(u, to)\n}}\n'
    assert only(text)[1][0] == ints("to", 8)


def test_a_sound_multiple_is_a_hint_at_its_node():
    [hint] = said(model("float[n] x", "a = Relu(x)", ints("rows", -1, 4), "y = Reshape(a, rows)"))
    assert (hint.code, hint.severity, hint.node) == ("size-requirement", "hint", "y")
    assert hint.message == "For this Reshape, n must be a multiple of 4"


def test_comments_and_settings_are_obeyed():
    assert said(FLATTENED.replace("g (", "g (\n# shapelens: ignore[frozen-dim]\n")) == []
    assert [d.severity for d in said(FLATTENED, severity=(("frozen-dim", "error"),))] == ["error"]


def test_a_caffe_input_that_is_given_as_free():
    text = data(1, 2, 4) + layer("Reshape", "flat", "data", params="reshape_param { shape { dim: 1 dim: 8 } }")
    message, lines, _ = only(text, inputs=["data=N,2,4"])
    assert message.startswith("'N' is given as free, but only 1 works")
    assert "reshape_param" in lines[0]


def tensorflow(*dims):
    def shape(sizes):
        return " ".join(f"dim {{ size: {size} }}" for size in sizes)

    def attr(key, value):
        return f'attr {{ key: "{key}" value {{ {value} }} }}'

    dtype, tensor = attr("dtype", "type: DT_FLOAT"), f"tensor {{ dtype: DT_FLOAT tensor_shape {{ {shape([5, 8])} }} }}"
    return (
        f'node {{ name: "x" op: "Placeholder" {dtype} {attr("shape", f"shape {{ {shape(dims)} }}")} }}\n'
        f'node {{ name: "w" op: "Const" {dtype} {attr("value", tensor)} }}\n'
        f'node {{ name: "y" op: "AddV2" input: "x" input: "w" {attr("T", "type: DT_FLOAT")} }}\n'
    )


def test_of_dims_without_a_name_only_a_tensorflow_batch_is_free():
    assert "only 5 works" in only(tensorflow(-1, 8))[0]
    assert [d.severity for d in said(tensorflow(5, -1))] == ["hint"]
    assert said(FLATTENED.replace("batch", "?")) == []


def test_records_that_keep_a_batch_of_one():
    text = model("float[batch, 4] x", "a = Relu(x)", "y = Tanh(a)", outputs="float[1, 4] y", infos="float[1, 4] a")
    message, _, [fixed] = only(text)
    assert message == "'batch' is declared free, but only 1 works with the recorded shapes: 2 are wrong at batch=2"
    assert fixed == text.replace("[1, 4]", "[batch, 4]")
    assert said(text, ignore_declared=True) == []


def test_an_output_that_loses_its_batch():
    text = model("float[batch, 4] x", ints("row", 1, -1), "y = Reshape(x, row)", outputs="float[batch, ?] y")
    message, lines, _ = only(text)
    assert "'y' is recorded as [batch, ?], but comes out as [1, 4 * batch]" in message
    assert lines[0] == ints("row", 1, -1)


def test_one_name_for_two_sizes():
    text = model("float[n] x", "a = Concat<axis = 0>(x, x)", "y = Relu(a)", infos="float[n] a")
    message, _, [fixed] = only(text)
    assert message.startswith("'n' names two sizes, n and 2 * n")
    assert said(fixed) == []


@pytest.mark.parametrize(
    ("node", "output"),
    [("Concat<axis = 1>(x, x)", "batch, n"), ("Transpose(x)", "batch, n"), ("Relu(x)", "y_dim_0, y_dim_1")],
)
def test_outputs_are_named_loosely(node, output):
    assert said(model("float[batch, n] x", f"y = {node}", outputs=f"float[{output}] y")) == []


CLASHING = ints("four", 4), "a = Reshape(x, four)", ints("rows", -1, 3), "y = Reshape(x, rows)"


def test_needs_that_exclude_each_other():
    message, lines, _ = only(model("float[n] x", *CLASHING, outputs="a, y"), "size-conflict", "error")
    assert message == "No size works: Reshape 'y' needs n % 3 == 0, but Reshape 'a' needs n == 4"
    assert lines == ["a = Reshape(x, four)"]


def test_another_error_comes_first():
    assert [d.code for d in said(model("float[n] x", *CLASHING, "z = Relu(nothing)"))] == ["undefined-name"]


def test_a_clash_that_rests_on_one_name_for_two_inputs_is_no_error():
    text = model("float[n] x, float[n] z", *CLASHING[:3], "y = Reshape(z, rows)", outputs="a, y")
    assert only(text)[0].startswith("'n' names two sizes in the inputs")


def test_a_version_has_one_proof():
    analysis = analyse(FLATTENED)
    first = finish(proof_of(Snapshot(analysis)))
    assert finish(proof_of(Snapshot(analysis))) is first
    analysis.replace(FLATTENED.replace("[1, 8]", "[3, 8]"))
    assert [c.expression for c in finish(proof_of(Snapshot(analysis.settle()))).conditions] == ["batch == 3"]


def test_a_static_graph_loads_no_prover():
    code = "import sys, shapelens; shapelens.analyze(text=sys.argv[1]); assert 'shapelens.sizes' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, FLATTENED.replace("batch", "1")], check=True)
