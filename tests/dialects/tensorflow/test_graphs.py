from pathlib import Path

import pytest

from tests.dialects.tensorflow.graphs import (
    VERSIONS,
    const,
    ints,
    node,
    op,
    placeholder,
    said,
    shape_list,
    sound,
    verdicts,
)
from tests.drawn import analyse, check, errors, shapes

EXAMPLES = Path(__file__).parents[3] / "examples" / "tensorflow"
RELU = op("y", "Relu", "x:0") + placeholder("x", -1, 3)


@pytest.mark.parametrize(
    "wrapper",
    ["%s", "graph_def {\n%s}", "saved_model_schema_version: 1\nmeta_graphs {\ngraph_def {\n%s}\n}"],
)
def test_every_container_with_nodes_in_any_order(wrapper):
    assert shapes(wrapper % RELU) == {"y": "float32[x_0, 3]", "x": "float32[x_0, 3]"}


@pytest.mark.parametrize(
    ("versions", "expected"),
    [("", "float32[...]"), ("versions { producer: 21 }", "float32[...]"), ("versions { producer: 22 }", "float32[]")],
)
def test_the_producer_decides_what_an_empty_shape_is(versions, expected):
    assert shapes(placeholder("x") + versions)["x"] == expected


def test_rare_spellings_and_the_last_of_a_repeated_key():
    text = """
        node: < name: 'x' op: "Place" "holder"; attr: { key: "dtype" value: { type: DT_BOOL } }
                attr { key: "dtype" value { type: 1 } }
                attr { key: "shape" value { shape { dim: [{ size: 0x10 }, { size: 010 }, {}] } } } >
    """
    assert shapes(text)["x"] == "float32[16, 8, 0]"


def test_wiring_faults():
    check("""
        node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
        node { name: "a" op: "Relu" input: "x:1" attr { key: "T" value { type: DT_FLOAT } } }
                                  # ^^^^^^^^^^^^ error: undefined-name
        node { name: "b" op: "NoOp" input: "^nowhere" }
                                  # ^^^^^^^^^^^^^^^^^ error: undefined-name
        node { name: "b" op: "NoOp" }
             # ^^^^^^^^^ error: duplicate-name
    """)


@pytest.mark.parametrize(
    ("text", "severity", "code"),
    [
        (op("y", "Relu", "^x", "x"), "error", "invalid-input"),
        (op("y", "Relu", "y"), "error", "cycle"),
        (op("y z", "Relu", "x"), "error", "invalid-graph"),
        (op("_y", "Relu", "x"), "warning", "invalid-graph"),
        ('node { name: "y" }', "error", "invalid-graph"),
        (ints("x", 1), "error", "duplicate-name"),
        (op("y", "Relu", "x", "x"), "error", "wrong-arity"),
        (op("y", "AddN", "x", N=10**12), "error", "wrong-arity"),
        (op("y", "Unpack", "x", num=10**12), "error", "limit-exceeded"),
        (node("y", "Relu", "x"), "error", "missing-attribute"),
        (op("y", "Relu", "x", T="DT_DOUBLE"), "error", "type-mismatch"),
        (op("y", "Relu", "x", T="DT_STRING"), "error", "invalid-attribute"),
        (op("y", "Relu", "x", T="DT_FLOAT_REF"), "error", "invalid-attribute"),
        (op("y", "Relu", "x", T=1), "error", "invalid-attribute"),
        (op("y", "Squeeze", "x", squeeze_dims=1), "error", "invalid-attribute"),
        (op("y", "Assign", "x", "x"), "error", "type-mismatch"),
        (op("y", "TopK", "x", k=1), "error", "invalid-graph"),
        (op("y", "LeakyRelu", "x", alfa="{ f: 0.1 }"), "warning", "unknown-attribute"),
        (op("y", "relu", "x"), "warning", "unknown-operator"),
        (op("y", "MyOwnKernel", "x"), "information", "unknown-operator"),
        (op("y", "IsotonicRegression", "x"), "information", "unknown-operator"),
        (op("y", "IsotonicRegression", "x", T="DT_DOUBLE"), "error", "type-mismatch"),
        (placeholder("y", -2), "error", "invalid-attribute"),
        (const("y", (2,), r'tensor_content: "\0\0\0\0"'), "warning", "invalid-attribute"),
    ],
)
def test_one_mistake_gives_one_diagnostic(text, severity, code):
    assert [found[:2] for found in verdicts(placeholder("x", 2, 2) + text)] == [(severity, code)]


def test_an_index_type_has_a_default():
    text = placeholder("x", 4) + const("s", (1,), "int64_val: 4", "DT_INT64")
    assert "as 'Tshape' says by default" in said(text + op("y", "Reshape", "x", "s"))[0].message
    assert sound(text + op("y", "Reshape", "x", "s", Tshape="DT_INT64"))["y"] == "float32[4]"


@pytest.mark.parametrize(
    ("attrs", "named"), [({}, "DT_FLOAT"), ({"T": "DT_FLOT"}, "DT_FLOT"), ({"T": "DT_INVALID"}, "DT_INVALID")]
)
def test_a_bad_type_of_fill_names_the_node_and_the_type(attrs, named):
    [diagnostic] = said(ints("dims", [2]) + const("zero", ()) + node("state", "Fill", "dims", "zero", **attrs))
    assert diagnostic.severity == "error"
    assert "'state'" in diagnostic.message
    assert named in diagnostic.message


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("int_val: 2 int_val: 5", "[2, 5, 5]"),
        ("", "[0, 0, 0]"),
        (r'tensor_content: "#\0\0\0\x02\000\000\000\n\0\0\0"', "[35, 2, 10]"),
    ],
)
def test_spellings_of_a_constant(content, expected):
    text = const("dims", (3,), content, "DT_INT32") + const("zero", ()) + op("y", "Fill", "dims", "zero")
    assert sound(text)["y"] == f"float32{expected}"


def test_records_fill_in_and_are_checked():
    x = placeholder("x", -1, 4)
    assert sound(x + op("y", "Relu", "x", _output_shapes=shape_list((2, 4))))["y"] == "float32[2, 4]"
    stale = x + op("y", "Relu", "x", _output_shapes=shape_list((-1, 5)))
    assert verdicts(stale) == [("error", "recorded-shape", "y")]
    assert sound(stale, ignore_declared=True)["y"] == "float32[x_0, 4]"


def test_an_opencv_graph_gets_shapes_and_one_note_that_it_is_not_checked():
    text = (
        placeholder("x", 1, 32, 32, 3)
        + node("conv", "Conv2D", "x", "absent/weights", padding="SAME", strides=[1, 2, 2, 1])
        + node("flat", "Flatten", "x")
    )
    proved = text + node("boxes", "PriorBox", "conv", "x") + node("all", "DetectionOutput", "boxes")
    assert verdicts(proved) == [("information", "opencv-graph", "boxes")]
    assert "opencv-graph" not in [code for _, code, _ in verdicts(text)]
    found = shapes(proved)
    assert (found["conv"], found["flat"]) == ("float32[1, 16, 16, ?]", "float32[1, 3072]")
    assert ("error", "undefined-name", "conv") in verdicts(text)


def test_only_the_first_graph_of_a_saved_model_is_inferred():
    graph = "meta_graphs {\ngraph_def {\n" + RELU + VERSIONS + "}\n}\n"
    [finding] = analyse(graph * 2).findings()
    assert (finding.diagnostic.severity, finding.diagnostic.code) == ("information", "limit-exceeded")


def test_examples():
    assert not analyse((EXAMPLES / "lstm-state.pbtxt").read_text()).findings()
    assert shapes((EXAMPLES / "lstm-state.pbtxt").read_text())["zero_state"] == "float32[tokens_0, 256]"
    [error] = errors(analyse((EXAMPLES / "residual-broken.pbtxt").read_text()))
    assert error.node == "sum"
    assert 'padding: "SAME"' in error.fixes[0].title
