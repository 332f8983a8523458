import pytest

from shapelens.graph.uses import DimsUse, LayoutUse, NumberUse, PadUse, WindowUse
from tests.dialects.ge.graphs import FORMS, Desc, conv, data, ints, op, site, verdict, write
from tests.drawn import analyse, edited, errors, rewritten_text, total_cost

X, W = (1, 4, 9, 12), (6, 4, 3, 3)
ONES = ((1, 1), (1, 1))
pytestmark = pytest.mark.parametrize("form", FORMS)


def pool(type, **attrs):
    return [data("x", *X), op("y", type, "x", **attrs)]


def rewritten(ops, form, kind, value, name="y"):
    """The verdict on `y` after a use is written; None if it cannot be."""
    analysis = analyse(write(ops, form))
    text = rewritten_text(analysis, site(analysis, name), kind, value)
    return text and verdict(analyse(text, ignore_declared=True))


MAX = pool("MaxPool", ksize=[1, 1, 3, 3], strides=[1, 1, 1, 1], padding="VALID", data_format="NCHW")
V3 = pool("MaxPoolV3", ksize=[1, 1, 3, 3], strides=[1, 1, 2, 2], padding_mode="CALCULATED")
CAFFE = pool("Pooling", window=[3, 3], stride=[2, 2])
VOLUME = conv((1, 2, 5, 7, 9), (3, 3, 3, 2, 4), "NCDHW", "DHWCN", "Conv3D", strides=[1] * 5, pads=[0] * 6)
ARGMAX = [
    data("x", *X, layout="NCHW"),
    op("y", "MaxPoolWithArgmaxV1", "x", ksize=[1, 3, 3, 1], strides=[1, 2, 2, 1], pads=[1, 0, 0, 1]),
]


@pytest.mark.parametrize(
    ("ops", "change", "expected"),
    [
        (conv(X, W), {"pads": ((1, 0), (2, 2))}, "float32[1, 6, 8, 14]"),
        (conv(X, W), {"stride": (2, 3), "dilation": (2, 1)}, "float32[1, 6, 3, 4]"),
        (conv(X, W), {"kernel": (1, 5)}, "float32[1, 6, 9, 8]"),
        (conv(X, W), {"padding": "same"}, "float32[1, 6, 9, 12]"),
        (conv(X, W), {"rounding": "ceil"}, None),
        (conv(X, W, auto_pad="VALID"), {"padding": "same"}, "float32[1, 6, 9, 12]"),
        (conv(X, W, padding="VALID"), {"padding": "explicit", "pads": ONES}, "float32[1, 6, 9, 12]"),
        (conv(X, W, strides=[2, 2], pads=[1, 1]), {}, "float32[1, 6, 5, 6]"),
        (conv(X, W, strides=[1, 1, 0, 1]), {"stride": (1, 1)}, "float32[1, 6, 7, 10]"),
        (conv((1, 9, 12, 4), W, "NHWC"), {"stride": (2, 1)}, "float32[1, 4, 10, 6]"),
        (MAX, {"padding": "same"}, "float32[1, 4, 9, 12]"),
        (MAX, {"padding": "explicit", "pads": ONES}, None),
        (MAX, {"kernel": (2, 2)}, "float32[1, 4, 8, 11]"),
        (V3, {"rounding": "ceil"}, "float32[1, 4, 4, 6]"),
        (V3, {"pads": ONES}, "float32[1, 4, 5, 6]"),
        (CAFFE, {"rounding": "floor"}, "float32[1, 4, 4, 5]"),
        (CAFFE, {"pads": ((0, 1), (0, 1))}, None),
        (CAFFE, {"padding": "same"}, None),
        (VOLUME, {"stride": (2, 1, 3), "pads": ((0, 0), (1, 2), (0, 0))}, "float32[1, 4, 2, 8, 3]"),
        (VOLUME, {"kernel": (1, 3, 5)}, "float32[1, 4, 5, 5, 5]"),
        (VOLUME, {"padding": "same"}, "float32[1, 4, 5, 7, 9]"),
        (ARGMAX, {"kernel": (2, 3), "stride": (1, 3)}, "float32[1, 4, 8, 4]"),
        (ARGMAX, {"pads": ((1, 1), (0, 0))}, "float32[1, 4, 5, 5]"),
        (ARGMAX, {"rounding": "ceil"}, "float32[1, 4, 4, 6]"),
        (ARGMAX, {"pads": ((0, 1), (0, 1))}, None),
    ],
)
def test_windows(ops, change, expected, form):
    assert rewritten(ops, form, WindowUse, change) == expected


def test_one_number_is_one_character(form):
    analysis = analyse(write(conv(X, W), form))
    use = site(analysis).uses[0]
    (edit,), words = analysis.dialect.write(site(analysis), use, use.window._replace(stride=(1, 2)))
    assert (edit.place.end - edit.place.start, edit.text, words) == (1, "2", "strides: [1, 1, 1, 2]")


def test_dims(form):
    ops = [data("x", 2, 6), ints("s", [5, 2]), op("y", "Reshape", "x", "s")]
    assert rewritten(ops, form, DimsUse, (3, 2, -1)) == "float32[3, 2, 2]"
    assert rewritten(ops, form, DimsUse, (10,), "x") == "float32[5, 2]"
    assert rewritten(ops, form, DimsUse, (3,), "s") is None
    assert rewritten(conv(X, (6, 3, 3, 3)), form, DimsUse, W, "w") == "float32[1, 6, 7, 10]"


def test_numbers_and_pads(form):
    join = [data("x", 2, 6), ints("a", 1), op("y", "ConcatV2", "x", "x", "a")]
    assert rewritten(join, form, NumberUse, 0) == "float32[4, 6]"
    assert rewritten(conv(X, (6, 2, 3, 3), groups=3), form, NumberUse, 2) == "float32[1, 6, 7, 10]"
    pad = [data("x", 2, 6), ints("p", [0, 0, 1, 1], (2, 2)), op("y", "Pad", "x", "p")]
    assert rewritten(pad, form, PadUse, ((1, 0), (2, 2))) == "float32[3, 10]"


def test_layout(form):
    ops = conv((1, 9, 12, 4), W, strides=[1, 1, 2, 1])
    assert rewritten(ops, form, LayoutUse, "NHWC") == "float32[1, 4, 10, 6]"


def test_a_volume_gets_a_window_fix(form):
    x, w, y = (1, 2, 5, 7, 9), (4, 2, 3, 3, 3), (1, 4, 3, 5, 7)
    ops = conv(x, w, "NCDHW", "NCDHW", "Conv3D", y, strides=[1, 1, 0, 1, 1], pads=[0] * 6)
    analysis = analyse(write(ops, form))
    assert verdict(analyse(edited(analysis, errors(analysis)[0].fixes[0].edits))) == "float32[1, 4, 3, 5, 7]"


@pytest.mark.parametrize("change", [{}, {"strides": None}, {"fusion_scope": 1}])
def test_multiply_adds_are_counted_from_a_record_that_is_kept(change, form):
    ops = conv(X, W, out=(1, 6, 7, 10), **change)
    assert total_cost(analyse(write(ops, form))).multiply_adds == 6 * 7 * 10 * 4 * 3 * 3


def refreshed(ops, form):
    analysis = analyse(write(ops, form))
    y = site(analysis)
    return edited(analysis, analysis.dialect.refresh(y.record(0), y.outputs[0], y.text(y.node.at.block)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (Desc(), Desc((-1, 20, 3, 3))),
        (Desc((5,), dtype="DT_INT8", origin=((5,), "ND")), Desc((-1, 20, 3, 3), origin=((-1, 20, 3, 3), "ND"))),
        (
            Desc((1, 1, 3, 3, 16), "NC1HWC0", origin=((1, 8, 3, 3), "NCHW")),
            Desc((-1, 2, 3, 3, 16), "NC1HWC0", origin=((-1, 20, 3, 3), "NCHW")),
        ),
    ],
)
def test_refresh(old, new, form):
    def ops(desc):
        return [data("x", -1, 20, 3, 3), op("y", "Relu", "x", outs=[desc])]

    assert refreshed(ops(old), form).split() == write(ops(new), form).split()
