from tests.dialects.tensorflow.graphs import const, ints, op, placeholder, said, sound


def conv(kind="Conv2D", x=(1, 9, 9, 4), w=(3, 3, 4, 8), **attrs):
    attrs = {"strides": [1] * len(x), "padding": "VALID", **attrs}
    return placeholder("x", *x) + const("w", w) + op("y", kind, "x", "w", **attrs)


def pool(kind, ksize, x=(1, 9, 9, 4), **attrs):
    return placeholder("x", *x) + op("y", kind, "x", **{"ksize": ksize, "strides": ksize, "padding": "VALID", **attrs})


def deconv(sizes, **attrs):
    attrs = {"strides": [1, 2, 2, 1], "padding": "SAME", **attrs}
    text = ints("s", sizes) + const("w", (3, 3, 2, 4)) + placeholder("x", 1, 5, 5, 4)
    return text + op("y", "Conv2DBackpropInput", "s", "w", "x", **attrs)


def test_an_open_size_slides():
    text = conv(x=(-1, -1, 9, 4), strides=[1, 2, 2, 1], padding="SAME")
    assert sound(text)["y"] == "float32[x_0, (x_1 + 1) // 2, 5, 8]"


def test_an_input_that_fits_the_other_layout():
    [diagnostic] = said(conv(x=(1, 1, 28, 28), w=(3, 3, 1, 16)))
    assert "would fit as NCHW" in diagnostic.message


def test_a_filter_without_channels_imports():
    assert sound(conv("DepthwiseConv2dNative", x=(1, 9, 9, 0), w=(3, 3, 0, 2)))["y"] == "float32[1, 7, 7, 0]"
    assert sound(conv(x=(1, 9, 9, -1), w=(3, 3, 0, 2)))["y"] == "float32[1, 7, 7, 2]"
