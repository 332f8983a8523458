import pytest

from tests.dialects.caffe.nets import net, said, top_shapes
from tests.drawn import check

IMAGE = (2, 4, 9, 9)


def conv(settings):
    return net("Convolution", f"convolution_param {{ num_output: 8 {settings} }}", IMAGE)


def pool(settings):
    return net("Pooling", f"pooling_param {{ {settings} }}", IMAGE)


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
