import pytest

from shapelens.ide.completion import MAX_TENSORS, complete
from tests.dialects.tensorflow.graphs import function, library, op
from tests.ide.samples import BRANCHES, CAFFE, ONNX, TENSORFLOW, indexed

AFTER = '\nlayer { name: "z" type: "ReLU" bottom: "out" top: "later" }\n'


def completed(text):
    return complete(indexed(text.replace("|", "")), text.index("|"))


def inserts(text):
    return [choice.insert for choice in completed(text).choices]


@pytest.mark.parametrize("after", ["", AFTER], ids=["at the end", "before a layer"])
@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("lay|", "layer"),
        ("layer {\n  |", "bottom"),
        ("layer { pooling_param { ker| } }", "kernel_size"),
        ("layer {\n  pooling_param {\n    pool: |", "AVE"),
        ("layer { convolution_param { bias_term: f| } }", "false"),
        ('layer { type: "Poo|" }', "Pooling"),
        ("layer { type: | }", '"Pooling"'),
        ('layer {\n  bottom: "|"', "out"),
        ('layer {\n  bottom: "co|', '"conv"'),
        ('layer { bottom: "co| top: "a" }', '"conv"'),
        ('layer { bottom: ["data", "|"] }', "conv"),
    ],
)
def test_half_typed_text(typed, wanted, after):
    assert wanted in inserts(CAFFE + typed + after)


def test_the_span_is_the_word_or_else_takes_in_a_lone_quote():
    for typed, replaced in (('layer { bottom: "co|nv" }', "conv"), ('layer { bottom: "co| top: "a" }', '"co')):
        start, end = completed(CAFFE + typed).span
        assert (CAFFE + typed).replace("|", "")[start:end] == replaced


def test_the_nearest_blob_comes_first_and_later_ones_not_at_all():
    assert inserts(CAFFE + 'layer { bottom: "|" }' + AFTER) == ["out", "conv", "data"]


def test_a_field_that_is_set_is_not_offered_again():
    offered = inserts(CAFFE + 'layer { name: "a" top: "a" | }')
    assert "name" not in offered
    assert "top" in offered


def test_a_snippet_only_where_the_name_stands_alone():
    def snippet(text):
        return next(choice.word.snippet for choice in completed(CAFFE + text).choices if choice.insert == "top")

    assert snippet("layer { to| }") == 'top: "$1"'
    assert snippet('layer { to|: "a" }') is None


def test_attributes_are_those_of_the_operator():
    assert "strides" in inserts(ONNX.replace('output: "conv" }', 'output: "conv" attribute { name: "|" } }'))
    assert "dilations" in inserts(TENSORFLOW.replace('"padding"', '"|"'))


def test_a_branch_sees_the_outer_names_but_not_those_of_its_twin():
    offered = inserts(BRANCHES.replace('"Neg" input: "x" output: "t"', '"Neg" input: "|" output: "u"'))
    assert {"x", "c"} <= set(offered)
    assert "t" not in offered


def test_a_large_graph_offers_what_is_near_or_matches():
    text = CAFFE + "".join(f'layer {{ name: "n{n}" type: "ReLU" bottom: "out" top: "t{n}" }}\n' for n in range(500))
    found = completed(text + 'layer { bottom: "|" }')
    assert found.partial
    assert len(found.choices) <= MAX_TENSORS
    assert found.choices[0].insert == "t499"
    assert inserts(text + 'layer { bottom: "dat|" }') == ["data"]


def test_nothing_in_a_comment_or_a_number():
    assert completed(CAFFE + "layer { # to|\n}") is None
    assert completed(CAFFE.replace("num_output: 4", "num_output: 4|")) is None


@pytest.mark.parametrize(
    ("typed", "offered"), [("|", {"a", "r:activations:0", "u:y:0", "u:idx:0"}), ("^|", {"a", "r", "u"})]
)
def test_a_function_names_each_output(typed, offered):
    nodes = op("r", "Relu", "a"), op("u", "Unique", "a"), op("last", "Neg", typed)
    assert set(inserts(library(function("f", {"a": "DT_FLOAT"}, [], *nodes)))) == offered
