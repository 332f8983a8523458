"""Edited text in either syntax changes what it says, and nothing else."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from shapelens.engine.analysis import Analysis
from shapelens.engine.listing import tensors
from shapelens.reports.result import plain_json
from shapelens.sources.onnx.source import OnnxSource
from shapelens.sources.source import SaveError
from tests.sources.onnx.models import odd, rich

SYNTAXES = pytest.mark.parametrize("syntax", ["protobuf", "readable"])


def saved(model, syntax, **changes):
    """Each change is the old and the new text for one syntax."""
    source = OnnxSource(model.SerializeToString())
    text, (old, new) = getattr(source, syntax).text, changes[syntax]
    assert old in text
    return onnx.load_from_string(source.to_bytes(text.replace(old, new)))


def findings(text):
    analysis = Analysis(text).settle()
    said = [(found["code"], found["message"]) for found in plain_json(analysis, "")["diagnostics"]]
    return sorted(said), sorted((each.id, str(each.tensor)) for each in tensors(analysis))


@SYNTAXES
@pytest.mark.parametrize("make", [rich, odd])
@pytest.mark.parametrize("before", ["", "\ufeff# a comment\r\n"])
def test_a_dump_packs_to_the_same_bytes(make, syntax, before):
    data = make().SerializeToString()
    source = OnnxSource(data)
    assert source.to_bytes(before + getattr(source, syntax).text + "\n") == data


@pytest.mark.parametrize("make", [rich, odd])
def test_both_dumps_say_the_same(make):
    model = make()
    model.graph.initializer.add(name="short", data_type=1, dims=[100], raw_data=bytes(396))
    source = OnnxSource(model.SerializeToString())
    said, shapes = findings(source.readable.text)
    assert (said, shapes) == findings(source.text)
    assert any("needs 400 bytes, but has 396" in message for _, message in said)


def test_onnx_reads_the_readable_dump():
    text = OnnxSource(rich().SerializeToString()).readable.text
    assert "  [leak] r = LeakyRelu <alpha = 0.1> (c)\n" in text
    assert "int64[2] to = {0, -1}" in text
    assert [node.op_type for node in onnx.parser.parse_model(text).graph.node][:2] == ["Conv", "LeakyRelu"]


@SYNTAXES
def test_an_edited_node_keeps_all_else(syntax):
    expected = rich()
    expected.graph.node[0].attribute[0].ints[:] = [1, 1, 2, 0]
    change = "[1, 1, 1, 1]", "[1, 1, 2, 0]"
    assert saved(rich(), syntax, protobuf=change, readable=change) == expected


@SYNTAXES
def test_a_renamed_node_keeps_its_notes(syntax):
    node = saved(rich(), syntax, protobuf=('"conv"', '"first"'), readable=("[conv]", "[first]")).graph.node[0]
    assert (node.name, node.doc_string, node.metadata_props[0].value) == ("first", "words", "net.py:17")


@SYNTAXES
def test_a_pinned_dim_keeps_its_denotation(syntax):
    expected = rich()
    for info in (expected.graph.input[0], expected.graph.output[0]):
        info.type.tensor_type.shape.dim[0].dim_value = 2
    assert saved(rich(), syntax, protobuf=('dim_param: "n"', "dim_value: 2"), readable=("[n,", "[2,")) == expected


@SYNTAXES
def test_a_small_constant_comes_from_the_text(syntax):
    model = rich()
    model.graph.initializer[0].CopyFrom(numpy_helper.from_array(np.array([0, -1]), "to"))
    edited = saved(model, syntax, protobuf=(r'raw_data: "\000', r'raw_data: "\007'), readable=("{0, -1}", "{7, -1}"))
    assert numpy_helper.to_array(edited.graph.initializer[0]).tolist() == [7, -1]


@SYNTAXES
def test_a_cut_string_and_a_sparse_weight_survive_edits_beside_them(syntax):
    expected = odd()
    expected.graph.node[-2].attribute[0].floats[3] = 4
    assert saved(odd(), syntax, protobuf=("3.0,", "4,"), readable=("3.0,", "4.0,")) == expected


@SYNTAXES
def test_a_deleted_weight_is_dropped(syntax):
    expected = rich()
    del expected.graph.initializer[2]
    fields = 'dims: [50, 100]\n    data_type: 1\n    name: "spare"\n    doc_string: "20000 bytes left out"'
    block, line = f"initializer {{\n    {fields}\n  }}", ',\n  float[50, 100] spare = ["length": "20000"]'
    assert saved(rich(), syntax, protobuf=(block, ""), readable=(line, "")) == expected


@SYNTAXES
@pytest.mark.parametrize(
    ("protobuf", "readable", "message"),
    [
        (("[50, 100]", "[100, 50]"), None, r"'spare' is float32\[50, 100\] in the model, but float32\[100, 50\]"),
        (("100]\n    data_type: 1", "100]\n    data_type: 6"), ("float[50", "int32[50"), "'spare' is .* but int32"),
        (("spare", "other"), None, "'other' has no data in the text, and the model has no weight"),
        (("[256, 40]", "[40, 256]"), None, "the weight 'm' is"),
        (("dims: [2]", "dims: [3]"), ("int64[2]", "int64[3]"), "'to' .* needs 3 entries, but has 2"),
        (("op_type", "optype"), ("= Conv", "Conv"), r"line \d+ of the text"),
    ],
)
def test_what_cannot_be_saved_is_refused_by_name(syntax, protobuf, readable, message):
    with pytest.raises(SaveError, match=message):
        saved(rich(), syntax, protobuf=protobuf, readable=readable or protobuf)


@SYNTAXES
def test_a_cut_string_never_reaches_the_model(syntax):
    with pytest.raises(SaveError, match="a string that the dump cut"):
        saved(odd(), syntax, protobuf=('"long"', '"other"'), readable=("long =", "other ="))


def test_a_place_in_one_dump_is_found_in_the_other():
    source = OnnxSource(rich().SerializeToString())
    protobuf, readable = source.protobuf, source.readable
    for word, expected in [('"Reshape"', "[flat] f = Reshape (r, to)"), ('"Relu"', "t = Relu (p)")]:
        start, end = protobuf.counterpart(source.text.index(word), readable)
        assert readable.text[start:end] == expected
        assert word in source.text[slice(*readable.counterpart(start, protobuf))]
    assert source.node_metadata(source.text.index('"pads"')) == {"trace": "net.py:17"}
    assert source.node_metadata(source.text.index('"Reshape"')) == {}
