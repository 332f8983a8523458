import pytest

from tests.dialects.ge.graphs import FORMS, Desc, conv, data, ints, op, outcome, weights, write
from tests.drawn import analyse, check, total_cost

X, W = (1, 4, 9, 12), (6, 4, 3, 3)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("ops", "expected"),
    [
        (conv(X, W), "float32[1, 6, 7, 10]"),
        (conv(X, W, pads=[1, 2, 0, 3], strides=[1, 1, 2, 3]), "float32[1, 6, 5, 5]"),
        (conv((1, 9, 12, 4), (3, 5, 4, 6), "NHWC", "HWCN", strides=[1, 2, 1, 1]), "float32[1, 4, 8, 6]"),
        (conv(X, (6, 3, 5, 4), filter="NHWC", dilations=[1, 1, 2, 1]), "float32[1, 6, 5, 8]"),
        (conv(X, W, data_format="NHWC"), "float32[1, 6, 7, 10]"),
        (conv(X, W, padding="SAME", strides=[1, 1, 2, 2]), "float32[1, 6, 5, 6]"),
        (conv(X, W, auto_pad="VALID", pads=[1, 1, 1, 1]), "float32[1, 6, 7, 10]"),
        (conv(X, W, auto_pad="NOTSET", pads=[1, 1, 1, 1]), "float32[1, 6, 9, 12]"),
        (conv(X, (6, 2, 3, 3), groups=2), "float32[1, 6, 7, 10]"),
        (conv(X, (6, 2, 3, 3)), "float32[1, 6, 7, 10]"),
        (conv((-1, 4, 9, -1), W, pads=[-1, -1, -1, -1]), "float32[x_0, 6, 9, x_3]"),
        (conv((-2,), W), "float32[?, 6, ?, ?]"),
        (conv(X, W, strides=None, out=(1, 6, 4, 5)), "float32[1, 6, 4, 5]"),
        (conv((1, 9, 12, 4), (3, 3, 4, 2), "NHWC", "HWCN", "DepthwiseConv2D"), "float32[1, 7, 10, 8]"),
        (conv(X, (5, 1, 3, 3), type="DepthwiseConv2D"), "error: shape-mismatch"),
        (conv(X, (6, 3, 3, 3)), "error: shape-mismatch"),
        (conv(X, (5, 2, 3, 3), groups=2), "error: invalid-attribute"),
        (conv(X, (6, 4, 10, 3), strides=[1, 1, 2, 2]), "error: window-too-large"),
        (conv(X, W, strides=[1, 1, 0, 1]), "error: invalid-attribute"),
        (conv(X, W, strides=2), "error: invalid-attribute"),
        (conv(X, W, pads=[1, 1]), "error: invalid-attribute"),
        (conv(X, W, pads=[-1, -1, -1, -1]), "error: invalid-attribute"),
        (conv(X, W, padding="same"), "error: invalid-attribute"),
        (conv(X[1:], W), "error: rank-mismatch"),
        (conv(X, W, layout="HWCN"), "error: invalid-input"),
        (conv(X, W, strides=[2, 2, 1, 1]), "warning: invalid-attribute"),
        (conv(X, W, strides=None, stride=[1, 1, 1, 1]), "warning: unknown-attribute"),
    ],
)
def test_convolution(ops, expected, form):
    assert outcome(ops, form) == expected


def test_convolution_types_and_bias():
    def typed(x, w, *bias):
        y = conv(X, W)[2]._replace(inputs=("x:0", "w:0", "b:0"))
        return outcome([data("x", *X, dtype=x), weights("w", *W, dtype=w), weights("b", *bias), y])

    assert typed("DT_INT8", "DT_INT8", 6) == "int32[1, 6, 7, 10]"
    assert typed("DT_FLOAT", "DT_FLOAT16", 6) == "error: type-mismatch"
    assert typed("DT_FLOAT", "DT_FLOAT", 5) == "error: shape-mismatch"


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ([1, 3, 9, 10], "float32[1, 3, 9, 10]"),
        ([0, 0, 0, 0], "float32[1, 3, 9, 9]"),
        ([1, 3, 11, 9], "error: shape-mismatch"),
        ([1, 4, 9, 9], "error: shape-mismatch"),
        ([9, 9], "error: invalid-input"),
    ],
)
def test_transposed_convolution(size, expected):
    descs = [Desc(), Desc((), "NCHW"), Desc((), "NCHW")]
    y = op("y", "Conv2DTranspose", "s", "x", "w", ins=descs, strides=[1, 1, 2, 2], pads=[1, 1, 1, 1])
    assert outcome([ints("s", size), data("x", 1, 4, 5, 5), weights("w", 4, 3, 3, 3), y]) == expected


V3 = {"ksize": [1, 1, 3, 3], "strides": [1, 1, 2, 2]}


@pytest.mark.parametrize("form", ["model", "onnx"])
@pytest.mark.parametrize(
    ("type", "attrs", "expected"),
    [
        ("MaxPool", {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}, "float32[1, 2, 4, 8]"),
        ("AvgPool", V3 | {"padding": "VALID", "data_format": "NCHW"}, "float32[1, 4, 3, 3]"),
        ("MaxPool", V3 | {"padding": "EXPLICIT", "data_format": "NCHW"}, "error: invalid-attribute"),
        ("MaxPoolV3", V3 | {"ceil_mode": True}, "float32[1, 4, 4, 4]"),
        ("MaxPoolV3", V3 | {"padding_mode": "VALID", "pads": [1, 1, 1, 1]}, "float32[1, 4, 3, 3]"),
        ("AvgPoolV2", V3 | {"global_pooling": True}, "float32[1, 4, 1, 1]"),
        ("Pooling", {"window": [3, 3], "stride": [2, 2]}, "float32[1, 4, 4, 4]"),
        ("Pooling", {"window": [3, 3], "stride": [2, 2], "ceil_mode": 1}, "float32[1, 4, 3, 3]"),
        ("Pooling", {"window": [2, 2], "stride": [3, 3], "pad": [1, 1, 1, 1]}, "float32[1, 4, 3, 3]"),
        ("Pooling", {"window": [3, 3], "pad": [0, 1, 0, 1]}, "error: invalid-attribute"),
        ("Pooling", {"window": [12, 3]}, "error: window-too-large"),
    ],
)
def test_pooling(type, attrs, expected, form):
    assert outcome([data("x", 1, 4, 8, 8), op("y", type, "x", **attrs)], form) == expected


def test_a_fault_is_drawn_at_its_attribute():
    check("""
        op { name: "x" type: "Data" output_desc { dtype: DT_FLOAT shape { dim: [1, 3, 8, 8] } layout: "NCHW" } }
        op { name: "y" type: "Pooling" input: "x:0"
             attr { key: "stride" value { list { i: 0 i: 1 val_type: VT_LIST_INT } } } }
                  # ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: invalid-attribute
    """)


@pytest.mark.parametrize(
    ("ops", "expected"),
    [
        (conv(X, (6, 2, 3, 3), groups=2), 6 * 7 * 10 * 2 * 9),
        (conv(X, (4, 1, 3, 3), type="DepthwiseConv2D"), 4 * 7 * 10 * 9),
        ([data("a", 3, 2), data("b", 3, 5), op("y", "MatMul", "a", "b", transpose_x1=True)], 30),
        ([data("x", 2, 3, 4), weights("w", 5, 12), op("y", "FullyConnection", "x", "w", num_output=5)], 2 * 5 * 12),
    ],
)
def test_multiply_adds(ops, expected):
    assert total_cost(analyse(write(ops))).multiply_adds == expected
