import pytest

from shapelens.dialects.detect import classify, detect
from shapelens.text.buffer import Buffer

KINDS = [
    ('name: "n" layer { name: "a" }', ("caffe", "net")),
    ('input: "data" input_dim: 1', ("caffe", "net")),
    ("layers: [{}, <type: RELU>]", ("caffe", "net")),
    ('node { name: "a" op: "Const" } node { }', ("tensorflow", "graph")),
    ("meta_info_def { }", ("tensorflow", "meta_graph")),
    ("saved_model_schema_version: 1", ("tensorflow", "saved_model")),
    ('ir_version: 8 graph { node { input: "x" op_type: "Relu" } }', ("onnx", "model")),
    ("ir_version: 8", ("onnx", "model")),
    ('node { op_type: "Relu" }', ("onnx", "graph")),
    ("<ir_version: 8> main (float[2] x) => (float[2] y) { }", ("onnx", "syntax")),
    ("// why\nmain (float[2] x) => (float[2] y) { }", ("onnx", "syntax")),
    ('graph { op { name: "a" } }', ("ge", "model")),
    ('op { type: "Data" }', ("ge", "graph")),
    ("ir_version: 3 producer_name: 'GE' graph { }", ("ge", "onnx")),
    ('graph { node { op_type: "ge:Data" } }', ("ge", "onnx")),
    ('node { op: "Data" attr { key: "[o]y" } }', ("ge", "torchair")),
    ('operand { name: "x" }', ("recipe", "recipe")),
    ("x = @param:x -> float_type, {2}, {1}", ("migraphx", "program")),
    ('module: "main"\n@0 = @literal{1} -> float_type, {1}, {0}', ("migraphx", "program")),
    ('net: "train.prototxt" base_lr: 0.1', None),
    ("item { name: 'layer { name: \"a\" }' } # operand { }", None),
    ("", None),
]


@pytest.mark.parametrize("lead", ["", "\ufeff", "# caf\udce9 layer { top:\r\n\r\n"])
@pytest.mark.parametrize(("text", "kind"), KINDS)
def test_the_text_tells_whatever_the_name(text, kind, lead):
    assert classify(lead + text, "model.txt")[0] == kind


@pytest.mark.parametrize(("text", "kind"), KINDS)
def test_text_past_the_reach_cannot_change_the_verdict(text, kind):
    text += "\n" * 600 + 'layer { name: "a" }\nx = @param:x'
    verdict, reach = classify(text, "")
    assert classify(text[: reach + 1], "")[0] == verdict


def test_the_name_decides_only_where_the_text_does_not():
    assert classify("", "folder/test.recipe")[0] == ("recipe", "recipe")
    assert classify('layer { name: "a" }', "test.recipe")[0] == ("caffe", "net")


def test_a_forced_dialect_keeps_the_form_that_the_text_shows():
    buffer = Buffer('op { type: "Data" }')
    assert detect(buffer, "", "ge").dialect is detect(buffer, "").dialect
    assert detect(buffer, "", "caffe").dialect.name == "caffe"
