import pytest

from tests.dialects.caffe.nets import net, refusal, said, top_shapes
from tests.drawn import check

IMAGE = (2, 4, 9, 9)


def conv(settings, dims=IMAGE, op="Convolution"):
    return net(op, f"convolution_param {{ num_output: 8 {settings} }}", dims)


def pool(settings, dims=IMAGE):
    return net("Pooling", f"pooling_param {{ {settings} }}", dims)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (conv("kernel_size: 3 stride: 2 pad: 1"), "[2, 8, 5, 5]"),
        (conv("kernel_size: 3 stride: 1 stride: 2"), "[2, 8, 7, 4]"),
        (conv("kernel_h: 1 kernel_w: 3 pad_w: 1"), "[2, 8, 9, 9]"),
        (conv("kernel_size: 3 dilation: 2 group: 2"), "[2, 8, 5, 5]"),
        (conv("kernel_size: 3", (1, 2, 5, 6, 7)), "[1, 8, 3, 4, 5]"),
        (conv("kernel_size: 3 axis: 2"), "[2, 4, 8, 7]"),
        (conv("kernel_size: 4 stride: 2 pad: 1", op="Deconvolution"), "[2, 8, 18, 18]"),
        (conv("kernel_size: 3", op="Im2col"), "[2, 36, 7, 7]"),
        (conv("kernel_size: 3", op="ConvolutionDepthwise"), "[2, 4, 7, 7]"),
        (pool("kernel_size: 2"), "[2, 4, 8, 8]"),
        (pool("kernel_size: 2 stride: 2"), "[2, 4, 5, 5]"),
        (pool("kernel_size: 2 stride: 2 round_mode: FLOOR"), "[2, 4, 4, 4]"),
        (pool("kernel_size: 2 stride: 2 ceil_mode: false"), "[2, 4, 4, 4]"),
        (pool("kernel_size: 2 stride: 2 pad: 1"), "[2, 4, 5, 5]"),
        (pool("kernel_size: 1 stride: 5"), "[2, 4, 3, 3]"),
        (pool("kernel_h: 3 kernel_w: 1 stride: 5 pad_h: 1 pad_w: 0"), "[2, 4, 2, 2]"),
        (pool("global_pooling: true"), "[2, 4, 1, 1]"),
        (net("SPP", "spp_param { pyramid_height: 3 }", (2, 4, 8, 8)), "[2, 84]"),
    ],
)
def test_shapes(text, expected):
    assert top_shapes(text) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (conv(""), "missing-attribute: Convolution needs kernel_size"),
        (conv("kernel_size: 3 stride: 0"), "a stride of at least 1"),
        (conv("kernel_size: 3 pad: [1, 1, 1]"), "one for each spatial axis (2), but has 3"),
        (conv("kernel_size: 3 pad: 1 pad_h: 1"), "either pad or pad_h and pad_w"),
        (conv("kernel_size: 3 stride_h: 2"), "has only stride_h"),
        (conv("kernel_h: 3 kernel_w: 3", (1, 2, 5, 5, 5)), "2 spatial axes for kernel_h"),
        (conv("kernel_size: 3 group: 8"), "divide into 8 groups, but 'x0' has 4"),
        (conv("kernel_size: 3", (2, 0, 9, 9)), "'x0' is empty"),
        (conv('kernel_size: [2, 3] weight_filler { type: "bilinear" }'), "square"),
        (pool("kernel_size: 2 pad: 2"), "a pad smaller than the kernel"),
        (pool("kernel_size: 3 pad_h: 1"), "has only pad_h"),
        (pool("kernel_size: 3 pad: 1 pool: STOCHASTIC"), "STOCHASTIC"),
        (pool("kernel_size: 3 global_pooling: true"), "either global_pooling or a kernel"),
        (pool("stride: 2 global_pooling: true"), "a stride of 1 with global_pooling"),
        (pool("kernel_size: 3", (2, 4, 9)), "rank-mismatch"),
        (net("SPP", "spp_param { pyramid_height: 3 }", (2, 4, 3, 3)), "room for 4 bins"),
    ],
)
def test_refusals(text, words):
    assert words in refusal(text)


@pytest.mark.parametrize(
    "text", [conv("kernel_size: 10 stride: 2"), conv("kernel_size: 10 bias_term: false"), pool("kernel_size: 10")]
)
def test_an_overhang_that_caffe_takes_is_a_warning(text):
    assert [(d.severity, d.code) for d in said(text)] == [("warning", "window-too-large")]


def test_kernel_larger_than_padded_input():
    check("""
        layer { name: "in" type: "Input" top: "x" input_param { shape { dim: [1, 3, 4, 4] } } }
        layer { name: "c" type: "Convolution" bottom: "x" top: "c"
                convolution_param { num_output: 8 kernel_h: 7 kernel_w: 1 } }
                                                # ^^^^^^^^^^^^^^^^^^^^^^^ error: window-too-large
    """)


def test_open_sizes_give_expressions():
    assert top_shapes(conv("kernel_size: 3"), inputs=["x0=n,4,h,w"]) == "[n, 8, h - 2, w - 2]"
