"""A weight's data is absent, there but uncounted, or counted; its dims follow from that."""

import onnx
import pytest

from shapelens.dialects.recipe.binary import dump as dump_tflite
from shapelens.graph.uses import DimsUse, WindowUse
from shapelens.sources.onnx.source import OnnxSource
from shapelens.syntax.proto.literals import Bytes, quote_bytes
from tests import onnx_text
from tests.dialects.onnx.support import model, node, said
from tests.dialects.recipe import support as recipe
from tests.dialects.recipe.test_binary import network
from tests.dialects.tensorflow import graphs as tf
from tests.dialects.test_shared_constants import rewritten


def raw(count, field="raw_data"):
    return f"{field}: {quote_bytes(bytes(n % 256 for n in range(count)))}"


def external(length):
    return f'data_location: EXTERNAL external_data {{ key: "length" value: "{length}" }}'


def stored(payload, dtype=1):
    return model(f'initializer {{ name: "w" dims: [3, 1001] data_type: {dtype} {payload} }}', node("Shape", "w"))


def textual(payload):
    return onnx_text.model("float x", "y = Shape(w)", infos=f"float[3, 1001] w = {payload}")


def binary(**payload):
    weights = onnx.TensorProto(name="w", dims=[3, 1001], data_type=1, **payload)
    graph = onnx.helper.make_graph([], "g", [], [], [weights])
    return OnnxSource(onnx.helper.make_model(graph).SerializeToString()).text


COUNTED = {
    "raw": (lambda more: stored(raw(12012 + more)), "12012 bytes, but has 12013"),
    "raw int4": (lambda more: stored(raw(1502 + more), 22), "1502 bytes, but has 1503"),
    "list": (lambda more: stored(f"float_data: {[0] * (3003 + more)}"), "3003 elements, but has 3004"),
    "list int4": (lambda more: stored(f"int32_data: {[0] * (1502 + more)}", 22), "1502 numbers, but has 1503"),
    "complex": (lambda more: stored(f"float_data: {[0] * (6006 + more)}", 14), "6006 numbers, but has 6007"),
    "external": (lambda more: stored(external(12012 + more)), "12012 bytes, but has 12013"),
    "textual": (lambda more: textual(f'["location": "w", "length": "{12012 + more}"]'), "12012 bytes, but has 12013"),
    "dumped raw": (lambda more: binary(raw_data=bytes(12012 + more)), "12012 bytes, but has 12013"),
    "dumped list": (lambda more: binary(float_data=[0] * (3003 + more)), "3003 elements, but has 3004"),
}


@pytest.mark.parametrize(("make", "message"), COUNTED.values(), ids=COUNTED)
def test_counted_data_ties_the_dims(make, message):
    assert said(make(0)) == []
    (error,) = said(make(1))
    assert error.severity == "error"
    assert error.message.endswith(f"[3, 1001] needs {message}")
    assert rewritten(make(0), DimsUse, (4, 1001), "w") is None
    assert said(rewritten(make(0), DimsUse, (1001, 3), "w")) == []


@pytest.mark.parametrize("text", [stored("data_location: EXTERNAL"), stored(external(0)), textual('["location": "w"]')])
def test_uncounted_data_is_no_error_and_keeps_its_dims(text):
    assert said(text) == []
    assert rewritten(text, DimsUse, (1001, 3), "w") is None


@pytest.mark.parametrize("text", [stored(""), stored('raw_data: ""'), textual("{}"), binary()], ids=range(4))
def test_dims_without_data_are_free(text):
    assert said(text) == []
    assert "1002" in rewritten(text, DimsUse, (3, 1002), "w")


def test_elements_that_lie_elsewhere_are_not_overwritten():
    shape = f'initializer {{ name: "s" dims: 2 data_type: 7 {external(16)} }}'
    assert rewritten(model(shape, node("Reshape", "x s"), x="[6]"), DimsUse, (2, 3)) is None


@pytest.mark.parametrize("end", [r"\?", r"\x1", r"\X41", r"\u00e9", r"\777", "é", '" "a', r'\\" "', "\" 'a' \"", r"\""])
def test_bytes_are_counted_in_any_spelling(end):
    value = Bytes('"' + r"\000a\n" * 20 + end + '"')
    assert value.size == len(value.data)


def test_long_tensor_content_is_counted():
    sound, short = (tf.const("w", (3, 1001), raw(count, "tensor_content")) for count in (12012, 12008))
    assert said(sound) == []
    assert ["12012 bytes" in found.message for found in said(short)] == [True]
    assert rewritten(sound, DimsUse, (4, 1001), "w") is None
    assert said(rewritten(short, DimsUse, (2, 1501), "w")) == []


def test_stripped_tensor_content_keeps_its_dims():
    note = "<stripped 400 bytes>"
    assert rewritten(tf.const("w", (100,), f'tensor_content: "{note}"'), DimsUse, (len(note) // 4,), "w") is None


def test_a_recipe_keeps_the_number_of_listed_elements():
    text = recipe.single("Abs", [recipe.vector(1, 2)])
    assert rewritten(text, DimsUse, (3,), "x0", recipe.FILE) is None


def test_the_weights_of_a_tflite_model_are_not_a_filler():
    text, change = dump_tflite(network()), {"kernel": (5, 5)}
    assert rewritten(text, WindowUse, change, "same_2_", recipe.FILE) is None
    assert rewritten(text.replace("# the weights", "#"), WindowUse, change, "same_2_", recipe.FILE)
