import pytest

from shapelens.graph.uses import DimsUse, NumberUse, WindowUse
from shapelens.ide.costs import node_cost, node_costs
from tests.dialects.caffe.nets import net, said
from tests.drawn import analyse, edited, shapes

IMAGE = (1, 4, 9, 9)


def last_site(analysis):
    return analysis.site(max(analysis.scope.cells.values()))


def use_of(text, kind):
    analysis = analyse(text)
    site = last_site(analysis)
    use = next(use for use in site.uses if isinstance(use, kind))
    return analysis, use, lambda value: analysis.dialect.write(site, use, value)


def with_window(text, **changes):
    analysis, use, write = use_of(text, WindowUse)
    rewrite = write(use.window._replace(**changes))
    return rewrite and " ".join(edited(analysis, rewrite.edits).split())


def conv(fields):
    return net("Convolution", f"convolution_param {{ num_output: 2 {fields} }}", IMAGE)


def pool(fields):
    return net("Pooling", f"pooling_param {{ {fields} }}", IMAGE)


@pytest.mark.parametrize(
    ("layer", "before", "changes", "after"),
    [
        (conv, "kernel_size: 3", {"pads": ((1, 1), (1, 1))}, "kernel_size: 3 pad: 1"),
        (conv, "pad: 0 kernel_size: 3", {"pads": ((1, 1), (0, 0))}, "pad_h: 1 pad_w: 0 kernel_size: 3"),
        (conv, "kernel_size: 3 pad_h: 1", {"pads": ((2, 2), (2, 2))}, "kernel_size: 3 pad_h: 2 pad_w: 2"),
        (conv, "kernel_size: [3, 3]", {"kernel": (3, 1)}, "kernel_size: [3, 1]"),
        (conv, "kernel_size: 3", {"dilation": (1, 2)}, "kernel_size: 3 dilation: 1 dilation: 2"),
        (conv, "kernel_size: 3 stride: 0", {"stride": (1, 1)}, "kernel_size: 3 stride: 1"),
        (conv, "kernel_size: 3 pad: [1, 1, 1]", {}, "kernel_size: 3 pad: [1]"),
        (conv, "kernel_size: 3 pad: 1 pad_h: 1", {}, "kernel_size: 3 pad: 1"),
        (conv, "kernel_h: 3", {}, "kernel_h: 3 kernel_w: 3"),
        (pool, "kernel_size: 3", {"kernel": (3, 2), "stride": (2, 2)}, "kernel_h: 3 kernel_w: 2 stride: 2"),
        (pool, "kernel_size: 2", {"rounding": "floor"}, "kernel_size: 2 round_mode: FLOOR"),
        (pool, "kernel_size: 2 ceil_mode: false", {"rounding": "ceil"}, "kernel_size: 2 ceil_mode: true"),
    ],
)
def test_a_window_keeps_its_spelling(layer, before, changes, after):
    result = with_window(layer(before), **changes)
    assert result == " ".join(layer(after).split())
    assert not said(result)


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (conv("kernel_size: 3"), {"pads": ((0, 1), (0, 1))}),
        (conv("kernel_size: 3"), {"padding": "same"}),
        (conv("kernel_size: 3"), {"rounding": "ceil"}),
        (pool("kernel_size: 3"), {"dilation": (2, 2)}),
    ],
)
def test_what_caffe_cannot_say(text, changes):
    assert with_window(text, **changes) is None


def test_rounding_follows_the_rest_of_the_file():
    other = 'layer { type: "Pooling" bottom: "y0" top: "z" pooling_param { kernel_size: 2 } }'
    result = with_window(pool("kernel_size: 2 ceil_mode: false") + other, rounding="floor")
    assert result.count("ceil_mode: false") == 2


def test_the_oldest_spelling():
    text = 'input: "x" input_dim: [1, 4, 9, 9] layers { layer { type: "pool" kernelsize: 2 } bottom: "x" top: "y" }'
    assert with_window(text, kernel=(3, 3)) == text.replace("kernelsize: 2", "kernelsize: 3")


@pytest.mark.parametrize(
    ("text", "dims", "expected"),
    [
        ('input: "y0"\ninput_dim: 1\ninput_dim: 3\ninput_dim: 8\ninput_dim: 8\n', (None, 3, 9, 7), "[1, 3, 9, 7]"),
        ('input: ["x", "y0"] input_shape { dim: 1 } input_shape { dim: 2 }', (4, 5), "[4, 5]"),
        (net("Input", "input_param { shape { dim: [1, 2] } }"), (3,), "[3]"),
        (net("Reshape", "reshape_param { shape { dim: 5 dim: 5 } }", IMAGE), (0, -1), "[1, 324]"),
        (net("Permute", "permute_param { order: 0 }", IMAGE), (0, 2, 3, 1), "[1, 9, 9, 4]"),
        (net("Interp", "interp_param { height: 2 width: 2 }", IMAGE), (5, 6), "[1, 4, 5, 6]"),
    ],
)
def test_dims(text, dims, expected):
    analysis, _, write = use_of(text, DimsUse)
    assert shapes(edited(analysis, write(dims).edits))["y0"] == f"float32{expected}"


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        (conv("kernel_size: 1"), "width", "[1, 3, 9, 9]"),
        (net("Concat", "", IMAGE, IMAGE), "axis", "[1, 4, 9, 18]"),
        (net("Upsample", "upsample_param { scale: 2 }", IMAGE), "scale", "[1, 4, 27, 27]"),
    ],
)
def test_numbers(text, kind, expected):
    analysis, use, write = use_of(text, NumberUse)
    assert use.kind == kind
    assert shapes(edited(analysis, write(3).edits))["y0"] == f"float32{expected}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (conv("kernel_size: 3 group: 2"), 2 * 7 * 7 * 2 * 9),
        (conv("kernel_size: 3").replace('"Convolution"', '"Deconvolution"'), 4 * 9 * 9 * 2 * 9),
        (net("Convolution", "convolution_param { num_output: 2 kernel_size: 9 }", IMAGE, IMAGE, tops=2), 2 * 2 * 324),
        (conv("kernel_size: 3").replace('"Convolution"', '"ConvolutionDepthwise"'), 4 * 7 * 7 * 9),
        (conv("kernel_size: 3 hole: 2"), None),
        (pool("kernel_size: 3"), 0),
        (net("InnerProduct", "inner_product_param { num_output: 5 }", IMAGE), 324 * 5),
        (net("LSTM", "recurrent_param { num_output: 7 }", (5, 2, 3), (5, 2)), 10 * 28 * (3 + 7)),
    ],
)
def test_multiply_adds(text, expected):
    analysis = analyse(text)
    assert node_cost(last_site(analysis)).multiply_adds == expected


@pytest.mark.parametrize(
    ("specs", "expected"),
    [("", 8 + 2), ('param { name: "w" }', 2), ('param { } param { name: "b" }', 8), ('param { name: "v" }', 8 + 2)],
)
def test_a_shared_weight_counts_once(specs, expected):
    block = "convolution_param { num_output: 2 kernel_size: 1 }"
    first = net("Convolution", f'{block} param {{ name: "w" }} param {{ name: "b" }}', IMAGE)
    second = f'layer {{ name: "z" type: "Convolution" bottom: "x0" top: "z" {block} {specs} }}'
    assert [cost.parameters for _, cost in node_costs(analyse(first + second))] == [0, 8 + 2, expected]
