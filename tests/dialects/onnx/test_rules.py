import pytest

from shapelens.dialects.onnx.ops import rule
from tests.dialects.onnx.support import assert_gives, inferred, model, node, single
from tests.drawn import analyse

IMAGE, FILTERS = "[1, 4, 8, 8]", "[6, 4, 3, 3]"
BOTH_WAYS = {"direction": "bidirectional", "hidden_size": 5}

SYMBOLIC = [
    ("Conv", ["[n, 4, h, 9]", FILTERS], {"auto_pad": "SAME_LOWER", "strides": [2, 2]}, "[n, 6, (h + 1) // 2, 5]"),
    ("Conv", ["[...]", FILTERS], {}, "[?, 6, ?, ?]"),
    ("Add", ["[n, 1, 3]", "[4, 1]"], {}, "[n, 4, 3]"),
    ("Add", ["[n]", "[m]"], {}, "[max(m, n)]"),
    ("Reshape", ["[n, 3, 4]", [0, -1]], {}, "[n, 12]"),
    ("Flatten", ["[n, s, 4]"], {"axis": 2}, "[n * s, 4]"),
    ("Concat", ["[n, 2]", "[n, m]"], {"axis": -1}, "[n, m + 2]"),
    ("Tile", ["[2, n]", [3, 2]], {}, "[6, 2 * n]"),
    ("Resize", ["[1, 3, h, 7]", None, [1.0, 1.0, 2.0, 0.5]], {}, "[1, 3, 2 * h, 3]"),
    ("RoiAlign", [IMAGE, "[r, 4]", "int64[r]"], {"output_height": 2}, "[r, 4, 2, 1]"),
    ("Slice", ["[n, 10]", [-3], [99], [1]], {}, "[n, 3]"),
    ("Slice", ["[n, 10]", "int64[1]", "int64[1]", [1]], {}, "[n, ?]"),
    ("Slice", ["[n]", [-1], [-(2**63)], [0], [-1]], {}, "[n]"),
    ("Gather", ["[5, 8]", "int64[b, s]"], {}, "[b, s, 8]"),
    ("MatMul", ["[b, 1, 2, 3]", "[5, 3, 4]"], {}, "[b, 5, 2, 4]"),
    ("Einsum", ["[b, 2, 3]", "[b, 3]"], {"equation": "bij,bj->ib"}, "[2, b]"),
    ("LayerNormalization", ["float16[b, 8]", "float16[8]"], {}, "float16[b, 8]; [b, 1]"),
    ("SoftmaxCrossEntropyLoss", ["[n, 5, 2]", "int64[n, 2]"], {"reduction": "none"}, "[n, 2]"),
    ("LSTM", ["[t, b, 3]", "[2, 20, 3]", "[2, 20, 5]"], BOTH_WAYS, "[t, 2, b, 5]; [2, b, 5]"),
    (
        "ai.onnx.ml.LinearClassifier",
        ["[n, 2]"],
        {"coefficients": [1.0], "classlabels_ints": [0, 1]},
        "int64[n]; [n, 2]",
    ),
    ("ai.onnx.ml.OneHotEncoder", ["int64[n]"], {"cats_int64s": [1, 2, 3]}, "[n, 3]"),
    ("Attention", ["[b, s, 32]", "[b, t, 16]", "[b, t, 8]"], {"q_num_heads": 4, "kv_num_heads": 2}, "[b, s, 16]", 23),
]


@pytest.mark.parametrize("case", SYMBOLIC, ids=str)
def test_a_rule_carries_symbols_and_unknown_sizes(case):
    assert_gives(*case)


def test_an_operator_without_a_rule_goes_to_onnx():
    assert rule.get("Pack") is None
    assert_gives("Pack", ["uint8[n, 16]"], {"bits": 4}, "uint8[n, 8]", 29)
    assert_gives("Pack", ["uint8[n, 16]"], {"bits": 99}, "invalid-input", 29)


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "numbers"),
    [
        ("MaxPool", ["[1, 1, 8]"], {"kernel_shape": [1], "strides": [2], "ceil_mode": 1}, (5, 4)),
        ("Resize", ["[1, 1, 10]", None, [1.0, 1.0, 0.7]], {}, (6, 7)),
    ],
)
def test_a_size_on_which_onnx_and_onnxruntime_disagree_is_unknown(op, inputs, attributes, numbers):
    text = single(op, inputs, attributes)
    assert str(inferred(text)["y0"]) == "float32[1, 1, ?]"
    remarks = [remark for cell in analyse(text).scope.cells.values() for remark in cell.state.outcome.remarks]
    assert remarks == ["onnx infers axis 2 as {}, but onnxruntime gives {}.".format(*numbers)]


def test_symbols_survive_an_exported_chain_of_shape_arithmetic():
    found = inferred(
        model(
            node("Shape", "x", "shape"),
            node("Gather", "shape zero", "batch"),
            node("Gather", "shape one", "length"),
            node("Mul", "batch length", "rows"),
            node("Concat", "rows any", "target", axis=0),
            node("Reshape", "x target", "flat"),
            node("Equal", "target any", "open"),
            node("Where", "open one target", "wide"),
            node("Expand", "bias wide", "expanded"),
            node("Cast", "length", "real", to=1),
            node("Div", "real two", "half"),
            node("Ceil", "half", "rounded"),
            node("Cast", "rounded", "count", to=7),
            node("ConstantOfShape", "count", "filled"),
            **{"x": "[batch, length, 8]", "bias": "[8]", "zero": [0], "one": [1], "any": [-1], "two": 2.0},
        )
    )
    assert str(found["flat"]) == str(found["expanded"]) == "float32[batch * length, 8]"
    assert str(found["filled"]) == "float32[(length + 1) // 2]"


@pytest.mark.parametrize("x", ["[4, 8, 8]", "[1, 1, 4, 8, 8]"])
def test_an_input_of_the_wrong_rank_is_one_error_at_that_input(x):
    text = model(
        node("Conv", "x w", "a", kernel_shape=[3, 3]),
        node("MaxPool", "a", "b", kernel_shape=[2, 2]),
        node("Conv", "b w", kernel_shape=[3, 3]),
        x=x,
        w="[4, 4, 3, 3]",
    )
    (finding,) = analyse(text).findings()
    assert (finding.diagnostic.code, finding.diagnostic.label) == ("rank-mismatch", f"float32{x}")


def test_an_unnamed_dim_equals_itself():
    found = inferred(model(node("Shape", "x", "shape"), node("Reshape", "x shape"), x="[?, 4]"))
    assert found["y"].shape == found["x"].shape
    assert found["x"].shape[0] is not None


def test_a_window_s_size_that_an_exporter_works_out_again_stays_readable():
    found = inferred(
        model(
            node("Conv", "x w", "small", strides=[4], pads=[0, 0]),
            node("Shape", "x", "length", start=2),
            node("Sub", "length four", "rest"),
            node("Div", "rest four", "steps"),
            node("Add", "steps one", "size"),
            node("ConstantOfShape", "size", "filled"),
            node("Concat", "size any", "target", axis=0),
            node("Reshape", "small target", "rows"),
            **{"x": "[1, 1, n]", "w": "[6, 1, 4]", "one": [1], "four": [4], "any": [-1]},
        )
    )
    assert str(found["filled"]) == "float32[max(n // 4, 1)]"
    assert str(found["rows"]) == "float32[n // 4, 6]"


def test_outputs_that_onnx_stumbles_over_are_unknown():
    text = """<ir_version: 7, opset_import: ["ai.onnx.preview.training" : 1, "" : 13]>
    g (float r, int64 t, float[2] x) => (y) {
        moved = ai.onnx.preview.training.Adam (r, t, x, x, x, x)
        y = Relu (moved)
    }"""
    assert not analyse(text).findings()
    assert inferred(text)["moved"].shape is None
