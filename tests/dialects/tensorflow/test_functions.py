import pytest

from tests.dialects.tensorflow.graphs import (
    VERSIONS,
    const,
    func,
    function,
    ints,
    library,
    node,
    op,
    placeholder,
    shape_list,
    sound,
    types,
    verdicts,
)
from tests.incremental import assert_incremental

FLOAT = types("DT_FLOAT")
X = placeholder("x", -1, 4) + placeholder("flag", dtype="DT_BOOL")


def unary(name, result, *nodes):
    return function(name, {"a": "DT_FLOAT"}, [("DT_FLOAT", result)], *nodes)


def call(name):
    return node("y", "PartitionedCall", "x", Tin=FLOAT, Tout=FLOAT, f=func(name))


def loop(body, **attrs):
    return node("y", "While", "x", T=FLOAT, cond=func("goes_on"), body=func(body), **attrs)


def branch(condition, **attrs):
    branches = {"then_branch": func("same"), "else_branch": func("wider")}
    return node("y", "If", condition, "x", Tcond="DT_BOOL", Tin=FLOAT, Tout=FLOAT, **branches, **attrs)


SAME = unary("same", "r:activations:0", op("r", "Relu", "a"))
WIDER = unary("wider", "c:output:0", ints("axis", 1), op("c", "ConcatV2", "a", "a", "axis:output:0", N=2))
HALF = unary("half", "s:output:1", ints("axis", 1), op("s", "Split", "axis:output:0", "a", num_split=2))
GOES_ON = function("goes_on", {"a": "DT_FLOAT"}, [("DT_BOOL", "t:output:0")], const("t", (), dtype="DT_BOOL"))
LIBRARY = library(SAME, WIDER, HALF, GOES_ON)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (call("half"), "[x_0, 2]"),
        (node("y", "wider", "x"), "[x_0, 8]"),
        (branch("flag"), "[x_0, ?]"),
        (branch("flag", output_shapes=shape_list((-1, 4))), "[x_0, 4]"),
        (const("no", (), "bool_val: false", "DT_BOOL") + branch("no"), "[x_0, 8]"),
        (loop("same"), "[x_0, 4]"),
        (loop("wider", output_shapes=shape_list((-1, -1))), "[x_0, ?]"),
    ],
)
def test_shapes_flow_through_functions(text, expected):
    assert sound(X + text + LIBRARY)["y"] == f"float32{expected}"


def test_a_fault_in_a_function_is_an_error_only_if_it_is_called():
    faulty = library(unary("f", "r:activations:0", node("r", "Relu", "a")))
    assert verdicts(X + faulty) == [("warning", "missing-attribute", "r")]
    assert verdicts(X + call("f") + faulty) == [("error", "missing-attribute", "r")]


def test_a_body_is_checked_with_its_callers_shapes():
    product = library(unary("f", "p:product:0", const("w", (5, 2)), op("p", "MatMul", "a", "w:output:0")))
    assert verdicts(X + product) == []
    assert verdicts(X + call("f") + product) == [("error", "shape-mismatch", "p")]


def test_an_output_is_named_as_its_operator_names_it():
    misnamed = library(unary("f", "r:output:0", op("r", "Relu", "a")))
    assert verdicts(X + call("f") + misnamed) == [("error", "undefined-name", "out0")]


def test_missing_and_recursive_functions_are_no_errors():
    assert verdicts(X + call("f")) == [("warning", "invalid-attribute", "y")]
    recursive = library(unary("f", "g:out0:0", node("g", "f", "a")))
    assert verdicts(X + call("f") + recursive) == [("information", "cycle", "g")]


TF1_LOOP = (
    op("enter", "Enter", "x", frame_name="loop")
    + op("merge", "Merge", "enter", "next", N=2)
    + op("switch", "Switch", "merge", "flag")
    + op("next", "NextIteration", "switch:1")
    + op("exit", "Exit", "switch", "^next")
)


def test_a_cycle_through_next_iteration_is_legal():
    assert sound(X + TF1_LOOP)["exit"] == "float32[...]"


@pytest.mark.parametrize(
    "wrapper",
    ["%s", "graph_def {\n%s}\n", "saved_model_schema_version: 1\nmeta_graphs {\ngraph_def {\n%s}\n}\n"],
)
def test_incremental(wrapper):
    window = {"strides": [1, 2, 2, 1], "padding": "SAME", "_output_shapes": shape_list((1, 4, 4, 3))}
    conv = placeholder("image", 1, 8, 8, 2) + const("w", (3, 3, 2, 3)) + op("c", "Conv2D", "image", "w", **window)
    text = X + conv + TF1_LOOP + loop("same") + node("z", "half", "y") + LIBRARY + VERSIONS
    assert_incremental(wrapper % text, steps=80, seed=len(wrapper))
