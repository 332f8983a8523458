import pytest

from shapelens.dialects.onnx.ops import rule
from tests.dialects.onnx.support import assert_gives, inferred, model, node, single
from tests.drawn import analyse

IMAGE, FILTERS = "[1, 4, 8, 8]", "[6, 4, 3, 3]"
BOTH_WAYS = {"direction": "bidirectional", "hidden_size": 5}
POOL = {"kernel_shape": [3, 3], "strides": [2, 2]}

WINDOWS = [
    ("Conv", [IMAGE, FILTERS], {"pads": [1, 2, 3, 4]}, "[1, 6, 10, 12]"),
    ("Conv", ["[n, 4, h, 9]", FILTERS], {"auto_pad": "SAME_LOWER", "strides": [2, 2]}, "[n, 6, (h + 1) // 2, 5]"),
    ("Conv", [IMAGE, "[6, 2, 3, 3]", "[6]"], {"group": 2, "dilations": [2, 1]}, "[1, 6, 4, 6]"),
    ("Conv", ["[...]", FILTERS], {}, "[?, 6, ?, ?]"),
    ("Conv", [IMAGE, "[6, 3, 3, 3]"], {}, "shape-mismatch"),
    ("Conv", [IMAGE, FILTERS, "[5]"], {}, "shape-mismatch"),
    ("Conv", [IMAGE, FILTERS], {"kernel_shape": [5, 5]}, "shape-mismatch"),
    ("Conv", [IMAGE, "[6, 4, 3]"], {}, "rank-mismatch"),
    ("Conv", [IMAGE, "[6, 4, 9, 9]"], {"strides": [2, 2]}, "window-too-large"),
    ("Conv", [IMAGE, FILTERS], {"strides": [0, 1]}, "invalid-attribute"),
    ("Conv", [IMAGE, FILTERS], {"pads": [1, 1]}, "invalid-attribute"),
    ("Conv", [IMAGE, FILTERS], {"auto_pad": "SAME"}, "invalid-attribute"),
    ("Conv", [IMAGE, FILTERS], {"auto_pad": "VALID", "pads": [0, 0, 0, 0]}, "invalid-attribute"),
    ("ConvTranspose", [IMAGE, "[4, 3, 2, 2]"], {"strides": [2, 2], "group": 2}, "[1, 6, 16, 16]"),
    ("ConvTranspose", [IMAGE, "[4, 3, 3, 3]"], {"strides": [2, 2], "output_shape": [18, 17]}, "[1, 3, 18, 17]"),
    ("ConvTranspose", [IMAGE, "[4, 3, 3, 3]"], {"strides": [2, 2], "output_padding": [2, 0]}, "invalid-attribute"),
    ("ConvTranspose", [IMAGE, FILTERS], {}, "shape-mismatch"),
    ("ConvTranspose", [IMAGE, "[4, 3, 3, 3]"], {"strides": [2, 2], "output_shape": [19, 17]}, "shape-mismatch"),
    ("MaxPool", [IMAGE], {**POOL, "ceil_mode": 1}, "[1, 4, 4, 4]; int64[1, 4, 4, 4]"),
    ("MaxPool", [IMAGE], {"kernel_shape": [9, 9], "strides": [2, 2]}, "[1, 4, 1, 1]"),
    ("AveragePool", [IMAGE], {**POOL, "pads": [3, 0, 0, 0]}, "invalid-attribute"),
    ("GlobalAveragePool", [IMAGE], {}, "[1, 4, 1, 1]"),
    ("MaxUnpool", [IMAGE, "int64[1, 4, 8, 8]"], POOL, "[1, 4, 17, 17]"),
    ("Col2Im", ["[1, 12, 9]", [4, 4], [2, 2]], {}, "[1, 3, 4, 4]"),
]
ELEMENTS = [
    ("Add", ["[n, 1, 3]", "[4, 1]"], {}, "[n, 4, 3]"),
    ("Add", ["[n]", "[m]"], {}, "[max(m, n)]"),
    ("Add", ["[2, 3]", "[2]"], {}, "shape-mismatch"),
    ("Less", ["[2, 3]", "[3]"], {}, "bool[2, 3]"),
    ("IsNaN", ["[2]"], {}, "bool[2]"),
    ("Where", ["bool[2, 1]", "int32[3]", "int32[]"], {}, "int32[2, 3]"),
    ("Cast", ["[2]"], {"to": 10}, "float16[2]"),
    ("Cast", ["[2]"], {"to": 99}, "invalid-attribute"),
    ("Clip", ["[2]", None, "[2]"], {}, "shape-mismatch"),
    ("Softmax", ["[2, 3]"], {"axis": 2}, "invalid-attribute"),
    ("Dropout", ["[2]"], {}, "[2]; bool[2]"),
    ("Expand", ["[3, 1]", [2, 1, 4]], {}, "[2, 3, 4]"),
    ("Expand", ["[1]", [-1]], {}, "invalid-input"),
]
LAYOUT = [
    ("Reshape", ["[n, 3, 4]", [0, -1]], {}, "[n, 12]"),
    ("Reshape", ["[8, 4, 6]", [1, 24]], {}, "shape-mismatch"),
    ("Reshape", ["[0, 3]", [3, 0]], {"allowzero": 1}, "[3, 0]"),
    ("Flatten", ["[n, s, 4]"], {"axis": 2}, "[n * s, 4]"),
    ("Squeeze", ["[1, 3, 1]", [-1]], {}, "[1, 3]"),
    ("Unsqueeze", ["[3]", "int64[2]"], {}, "[?, ?, ?]"),
    ("Transpose", ["[2, 3, 4]"], {"perm": [0, 2, 1]}, "[2, 4, 3]"),
    ("Concat", ["[n, 2]", "[n, m]"], {"axis": -1}, "[n, m + 2]"),
    ("Split", ["[7]"], {"num_outputs": 3}, "[3]; [3]; [1]"),
    ("Split", ["[7]", [3, 3]], {}, "shape-mismatch; "),
    ("Pad", ["[2, 3]", [1, 2], None, [-1]], {}, "[2, 6]"),
    ("Pad", ["[2, 3]", [1, 2]], {}, "invalid-input"),
    ("Pad", ["[3]", [3, 0]], {"mode": "reflect"}, "shape-mismatch"),
    ("Tile", ["[2, n]", [3, 2]], {}, "[6, 2 * n]"),
    ("DepthToSpace", [IMAGE], {"blocksize": 2}, "[1, 1, 16, 16]"),
    ("DepthToSpace", [IMAGE], {"blocksize": 3}, "shape-mismatch"),
    ("Resize", ["[1, 3, h, 7]", None, [1.0, 1.0, 2.0, 0.5]], {}, "[1, 3, 2 * h, 3]"),
    ("Resize", ["[10, 20]", None, None, [5, 5]], {"keep_aspect_ratio_policy": "not_larger"}, "[3, 5]"),
    ("Resize", [IMAGE, None, [2.0, 2.0]], {}, "invalid-input"),
    ("GridSample", [IMAGE, "[1, 5, 6, 2]"], {}, "[1, 4, 5, 6]"),
    ("RoiAlign", [IMAGE, "[r, 4]", "int64[r]"], {"output_height": 2}, "[r, 4, 2, 1]"),
]
INDEXING = [
    ("Slice", ["[n, 10]", [-3], [99], [1]], {}, "[n, 3]"),
    ("Slice", ["[n, 10]", "int64[1]", "int64[1]", [1]], {}, "[n, ?]"),
    ("Gather", ["[5, 8]", "int64[b, s]"], {}, "[b, s, 8]"),
    ("Gather", ["[5, 8]", [5]], {}, "invalid-input"),
    ("GatherElements", ["[5, 8]", "int64[2, 9]"], {}, "shape-mismatch"),
    ("ScatterND", ["[4, 3]", "int64[2, 1]", "[2, 4]"], {}, "shape-mismatch"),
    ("TopK", ["[2, 9]", [4]], {}, "[2, 4]; int64[2, 4]"),
    ("TopK", ["[2, 3]", [4]], {}, "shape-mismatch; "),
    ("NonZero", ["[2, 3]"], {}, "int64[2, ?]"),
    ("Unique", ["[2, 3]"], {}, "[?]; int64[?]; int64[6]"),
    ("OneHot", ["int64[2]", 5, "int32[2]"], {"axis": 0}, "int32[5, 2]"),
    ("Range", [10, 3, -2], {}, "int64[4]"),
    ("ConstantOfShape", [[2, 3]], {}, "[2, 3]"),
    ("Constant", [], {"value_ints": [4, 5]}, "int64[2]"),
]
LAYERS = [
    ("MatMul", ["[b, 1, 2, 3]", "[5, 3, 4]"], {}, "[b, 5, 2, 4]"),
    ("Gemm", ["[2, 3]", "[4, 3]", "[4]"], {"transB": 1}, "[2, 4]"),
    ("Gemm", ["[2, 3]", "[3, 4]", "[3]"], {}, "shape-mismatch"),
    ("Einsum", ["[b, 2, 3]", "[b, 3]"], {"equation": "bij,bj->ib"}, "[2, b]"),
    ("QuantizeLinear", ["[2, 3]", "[3]", "int8[3]"], {}, "int8[2, 3]"),
    ("DynamicQuantizeLinear", ["[2]"], {}, "uint8[2]; []; uint8[]"),
    ("ReduceMean", ["[2, 3, 4]", [-1]], {"keepdims": 0}, "[2, 3]"),
    ("ReduceSum", ["[2, 3]"], {"noop_with_empty_axes": 1}, "[2, 3]"),
    ("ArgMax", ["[2, 3]"], {}, "int64[1, 3]"),
    ("BatchNormalization", [IMAGE, "[4]", "[4]", "[4]", "[3]"], {}, "shape-mismatch"),
    ("LayerNormalization", ["float16[b, 8]", "float16[8]"], {}, "float16[b, 8]; [b, 1]"),
    ("LayerNormalization", ["[b, 8]", "[6]"], {}, "shape-mismatch"),
    ("SoftmaxCrossEntropyLoss", ["[n, 5, 2]", "int64[n, 2]"], {"reduction": "none"}, "[n, 2]"),
    ("LSTM", ["[t, b, 3]", "[2, 20, 3]", "[2, 20, 5]"], BOTH_WAYS, "[t, 2, b, 5]; [2, b, 5]"),
    ("GRU", ["[t, b, 3]", "[1, 20, 3]", "[1, 15, 5]"], {"hidden_size": 5}, "shape-mismatch"),
    ("DFT", ["[1, 10, 1]"], {"onesided": 1}, "[1, 6, 2]"),
    ("STFT", ["[1, 128, 1]", 8, None, 16], {}, "[1, 15, 9, 2]"),
]
OTHER_DOMAINS = [
    (
        "ai.onnx.ml.LinearClassifier",
        ["[n, 2]"],
        {"coefficients": [1.0], "classlabels_ints": [0, 1]},
        "int64[n]; [n, 2]",
    ),
    ("ai.onnx.ml.OneHotEncoder", ["int64[n]"], {"cats_int64s": [1, 2, 3]}, "[n, 3]"),
]
BY_OPSET = [
    ("Unsqueeze", ["[3]"], {"axes": [0]}, "[1, 3]", 11),
    ("Unsqueeze", ["[3]", [0]], {"axes": [0]}, "unknown-attribute", 13),
    ("Split", ["[7]"], {}, "shape-mismatch; ", 13),
    ("Add", ["[2, 3, 4]", "[3]"], {"broadcast": 1, "axis": 1}, "[2, 3, 4]", 6),
    ("Upsample", [IMAGE], {"scales": [1.0, 1.0, 2.0, 2.0]}, "[1, 4, 16, 16]", 7),
    ("Gemm", ["[2, 5, 3]", "[3, 4]"], {}, "[2, 5, 4]", 29),
    ("Attention", ["[b, s, 32]", "[b, t, 16]", "[b, t, 8]"], {"q_num_heads": 4, "kv_num_heads": 2}, "[b, s, 16]", 23),
]


@pytest.mark.parametrize("case", WINDOWS + ELEMENTS + LAYOUT + INDEXING + LAYERS + OTHER_DOMAINS + BY_OPSET, ids=str)
def test_rule(case):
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
