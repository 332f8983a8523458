import pytest

from tests.dialects.tensorflow.graphs import const, ints, op, placeholder, said, sound, verdicts


def conv(kind="Conv2D", x=(1, 9, 9, 4), w=(3, 3, 4, 8), **attrs):
    attrs = {"strides": [1] * len(x), "padding": "VALID", **attrs}
    return placeholder("x", *x) + const("w", w) + op("y", kind, "x", "w", **attrs)


def pool(kind, ksize, x=(1, 9, 9, 4), **attrs):
    return placeholder("x", *x) + op("y", kind, "x", **{"ksize": ksize, "strides": ksize, "padding": "VALID", **attrs})


def deconv(sizes, **attrs):
    attrs = {"strides": [1, 2, 2, 1], "padding": "SAME", **attrs}
    text = ints("s", sizes) + const("w", (3, 3, 2, 4)) + placeholder("x", 1, 5, 5, 4)
    return text + op("y", "Conv2DBackpropInput", "s", "w", "x", **attrs)


NCHW = {"x": (1, 4, 9, 9), "data_format": "NCHW"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (conv(), "[1, 7, 7, 8]"),
        (conv(padding="SAME", strides=[1, 2, 3, 1]), "[1, 5, 3, 8]"),
        (conv(dilations=[1, 2, 1, 1]), "[1, 5, 7, 8]"),
        (conv(w=(3, 3, 2, 8)), "[1, 7, 7, 8]"),
        (conv(x=(-1, -1, 9, 4), strides=[1, 2, 2, 1], padding="SAME"), "[x_0, (x_1 + 1) // 2, 5, 8]"),
        (conv(**NCHW, padding="EXPLICIT", explicit_paddings=[0, 0, 0, 0, 1, 2, 0, 1]), "[1, 8, 10, 8]"),
        (conv("DepthwiseConv2dNative", w=(3, 3, 4, 2)), "[1, 7, 7, 8]"),
        (conv("Conv3D", x=(1, 5, 6, 7, 4), w=(1, 2, 3, 4, 8)), "[1, 5, 5, 5, 8]"),
        (conv("Dilation2D", w=(3, 3, 4), rates=[1, 2, 2, 1]), "[1, 5, 5, 4]"),
        (pool("MaxPool", [1, 2, 2, 1], padding="SAME"), "[1, 5, 5, 4]"),
        (pool("MaxPool", [1, 1, 1, 2]), "[1, 9, 9, 2]"),
        (pool("AvgPool", [1, 1, 3, 3], **NCHW), "[1, 4, 3, 3]"),
        (deconv([1, 10, 9, 2]), "[1, 10, 9, 2]"),
        (deconv([10, 10]), "[1, 10, 10, 2]"),
    ],
)
def test_shapes(text, expected):
    assert sound(text)["y"] == f"float32{expected}"


@pytest.mark.parametrize(
    ("text", "severity", "code"),
    [
        (conv(w=(10, 3, 4, 8), strides=[1, 2, 2, 1]), "error", "window-too-large"),
        (conv(w=(3, 3, 3, 8)), "error", "shape-mismatch"),
        (conv(w=(3, 3, 2, 7)), "error", "shape-mismatch"),
        (conv(x=(9, 9, 4), strides=[1] * 4), "error", "rank-mismatch"),
        (conv(strides=[1, 0, 1, 1]), "error", "invalid-attribute"),
        (conv(strides=[1, 1]), "error", "invalid-attribute"),
        (conv(padding="same"), "error", "invalid-attribute"),
        (conv(padding="EXPLICIT"), "error", "invalid-attribute"),
        (conv(explicit_paddings=[0] * 8), "error", "invalid-attribute"),
        (conv(padding="EXPLICIT", explicit_paddings=[1] * 8), "error", "invalid-attribute"),
        (conv("DepthwiseConv2dNative", w=(3, 3, 2, 2)), "error", "shape-mismatch"),
        (deconv([2, 10, 10, 2]), "error", "shape-mismatch"),
        (conv(strides=[2, 1, 1, 1]), "warning", "invalid-attribute"),
        (pool("AvgPool", [1, 1, 1, 2]), "warning", "invalid-attribute"),
        (deconv([1, 12, 10, 2]), "warning", "shape-mismatch"),
    ],
)
def test_refusals_at_import_and_when_run(text, severity, code):
    assert verdicts(text) == [(severity, code, "y")]


def test_an_input_that_fits_the_other_layout():
    [diagnostic] = said(conv(x=(1, 1, 28, 28), w=(3, 3, 1, 16)))
    assert "would fit as NCHW" in diagnostic.message
