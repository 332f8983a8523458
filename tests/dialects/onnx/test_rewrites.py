import pytest

from shapelens.engine.listing import tensors
from shapelens.graph.uses import Contraction, DimsUse, NumberUse, PadUse, WindowUse
from shapelens.shapes.dims import product
from tests.dialects.onnx.support import Raw, declare, inferred, model, node, single, weights
from tests.drawn import analyse, edited, rewritten_text, total_cost

IMAGE = "[1, 3, 8, 8]"


def site_of(analysis, name):
    return analysis.site(next(listed.cell for listed in tensors(analysis) if listed.name == name))


def rewritten(text, name, kind, change):
    analysis = analyse(text)
    return rewritten_text(analysis, site_of(analysis, name), kind, change)


def conv(**attributes):
    return model(weights("w", 4, 3, 3, 3), node("Conv", "x w", **attributes), x=IMAGE)


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ({}, {"pads": ((1, 2), (3, 4))}, {"pads": [1, 3, 2, 4]}),
        ({"strides": [1, 1]}, {"stride": (2, 2)}, {"strides": [2, 2]}),
        ({"strides": [0, 2]}, {"stride": (2, 2)}, {"strides": [2, 2]}),
        ({"strides": [2]}, {}, {"strides": [2, 2]}),
        ({"pads": [1, 1]}, {}, {"pads": [1, 1, 1, 1]}),
        ({"kernel_shape": [5, 3]}, {}, {"kernel_shape": [3, 3]}),
        ({"pads": [0, 0, 0, 0]}, {"padding": "same"}, {"auto_pad": "SAME_UPPER"}),
        ({"auto_pad": "VALID"}, {"padding": "explicit", "pads": ((1, 1), (1, 1))}, {"pads": [1, 1, 1, 1]}),
    ],
)
def test_window(before, change, after):
    def plain(text):
        return " ".join(text.replace("ints:", "").translate(str.maketrans("[],", "   ")).split())

    assert plain(rewritten(conv(**before), "y", WindowUse, change)) == plain(conv(**after))


def test_a_new_kernel_goes_into_the_weights_and_their_declaration():
    text = model(weights("w", 4, 3, 3, 3), node("Conv", "x w", kernel_shape=[3, 3]), x=IMAGE, w="[4, 3, 3, 3]")
    new = rewritten(text, "y", WindowUse, {"kernel": (5, 5)})
    assert str(inferred(new)["y"]) == "float32[1, 4, 4, 4]"
    assert declare("input", "w", "[4, 3, 5, 5]") in new


def test_rounding_is_written_only_where_the_operator_has_it():
    pool = ("MaxPool", [IMAGE], {"kernel_shape": [3, 3], "strides": [2, 2]})
    new = rewritten(single(*pool), "y0", WindowUse, {"rounding": "ceil"})
    assert str(inferred(new)["y0"]) == "float32[1, 3, 4, 4]"
    assert rewritten(single(*pool, opset=8), "y0", WindowUse, {"rounding": "ceil"}) is None


RAW_TARGET = Raw(r't { dims: 1 data_type: 7 raw_data: "\007\0\0\0\0\0\0\0" } type: TENSOR')


@pytest.mark.parametrize(
    ("text", "name", "kind", "value", "shape"),
    [
        (single("Pad", ["[2, 3]", [0, 0, 0, 0]]), "y0", PadUse, ((1, 0), (2, 2)), "[3, 7]"),
        (single("Pad", ["[2, 3]"], {"pads": [1, 1]}, 9), "y0", PadUse, ((1, 0), (2, 2)), "[3, 7]"),
        (single("Reshape", ["[8, 24]", [1, 24]]), "y0", DimsUse, (-1, 24), "[8, 24]"),
        (single("Transpose", ["[2, 3, 4]"]), "y0", DimsUse, (0, 2, 1), "[2, 4, 3]"),
        (single("Relu", ["[?, 3]"]), "x0", DimsUse, (None, 5), "[?, 5]"),
        (single("Concat", ["[2, 3]", "[2, 4]"], {"axis": 0}), "y0", NumberUse, 1, "[2, 7]"),
        (single("Resize", [IMAGE, None, [1.0, 1.0, 2.0, 2.0]]), "y0", NumberUse, 4, "[1, 3, 32, 32]"),
        (model(node("ConstantOfShape", "s", "y0"), s=[2, 3]), "y0", DimsUse, (2, 5), "[2, 5]"),
        (
            model(node("Constant", "", "s", value=RAW_TARGET), node("Reshape", "x s", "y0"), x="[6]"),
            *("y0", DimsUse, (2, 3), "[2, 3]"),
        ),
    ],
    ids=range(9),
)
def test_other_uses(text, name, kind, value, shape):
    assert str(inferred(rewritten(text, name, kind, value))["y0"]) == f"float32{shape}"


def test_written_elements_are_never_given_other_dims():
    assert rewritten(model(node("Relu", "k"), k=[1.0, 2.0]), "k", DimsUse, (3,)) is None


@pytest.mark.parametrize("recorded", ["[n, 9]", "[3]", "int32[5, m]", "[...]", ""])
def test_refresh(recorded):
    analysis = analyse(model(node("Relu", "x"), declare("output", "y", recorded), x="[n, 3]"))
    site = site_of(analysis, "y")
    record = site.record(0)
    edits = analysis.dialect.refresh(record, site.inputs[0], site.text(record.at.block))
    assert site_of(analyse(edited(analysis, edits)), "y").record(0).tensor == site.inputs[0]


@pytest.mark.parametrize(
    ("op", "inputs", "count"),
    [
        ("Conv", [IMAGE, "[4, 3, 3, 3]"], 4 * 6 * 6 * 27),
        ("ConvTranspose", [IMAGE, "[3, 4, 2, 2]"], 3 * 64 * 16),
        ("MatMul", ["[5, 2, 3]", "[3, 4]"], 120),
        ("RNN", ["[7, 2, 3]", "[1, 5, 3]", "[1, 5, 5]"], 14 * 40),
    ],
)
def test_multiply_adds(op, inputs, count):
    analysis = analyse(single(op, inputs))
    assert [product(use.factors) for use in site_of(analysis, "y0").uses if isinstance(use, Contraction)] == [count]


@pytest.mark.parametrize(
    ("strides", "mended"), [(2, [1, 1]), (Raw("ints: [2, 2] type: INTS f: 1"), [2, 2])], ids=["kind", "fault"]
)
def test_a_badly_written_attribute_leaves_the_window_noted(strides, mended):
    analysis = analyse(conv(strides=strides, pads=[1, 1, 1, 1]))
    assert [finding.diagnostic.code for finding in analysis.findings()] == ["invalid-attribute"]
    (window,) = (use.window for use in site_of(analysis, "y").uses if isinstance(use, WindowUse))
    assert (list(window.stride), window.pads) == (mended, ((1, 1), (1, 1)))


def test_a_pool_with_its_channels_last_notes_the_axes_of_the_file():
    attributes = {"kernel_shape": [2, 2], "channels_last": 1}
    analysis = analyse(single("com.microsoft.QLinearAveragePool", ["uint8[1, 8, 8, 3]"], attributes))
    assert [use.axes for use in site_of(analysis, "y0").uses] == [(1, 2)]


def test_a_fused_convolution_counts_like_a_plain_one():
    analysis = analyse(single("com.microsoft.FusedConv", [IMAGE, "[4, 3, 3, 3]"]))
    assert total_cost(analysis) == total_cost(analyse(single("Conv", [IMAGE, "[4, 3, 3, 3]"])))
