import pytest

from shapelens.engine.listing import tensors
from shapelens.graph.uses import DimsUse, NumberUse, PadUse, WindowUse
from tests.drawn import analyse, check, edited, errors, rewritten_text
from tests.onnx_text import model

IMAGE = "float[1, 3, 8, 8] x"
PADS = {"padding": "explicit", "pads": ((1, 2), (3, 4))}


def rewritten(text, name, kind, change):
    analysis = analyse(text)
    site = analysis.site(next(listed.cell for listed in tensors(analysis) if listed.name == name))
    new = rewritten_text(analysis, site, kind, change)
    check(new)
    return new


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("Conv(x, w)", PADS, "Conv<pads = [1, 3, 2, 4]>(x, w)"),
        ("Conv (x, w) <strides = [0 , 2]>", {"stride": (2, 2)}, "Conv (x, w) <strides = [2 , 2]>"),
        ("Conv <strides = [2]> (x, w)", {}, "Conv <strides = [2, 2]> (x, w)"),
        ("Conv <strides: ints = [1,1]> (x, w)", PADS, "Conv <strides: ints = [1,1], pads: ints = [1,3,2,4]> (x, w)"),
        ("Conv <\n    group = 1\n  > (x, w)", PADS, "Conv <\n    group = 1,\n    pads = [1, 3, 2, 4]\n  > (x, w)"),
        ('Conv <auto_pad = "VALID"> (x, w)', PADS, "Conv <pads = [1, 3, 2, 4]> (x, w)"),
        ('Conv <auto_pad = "VALID"> (x, w)', {"padding": "explicit"}, "Conv (x, w)"),
        ('Conv <auto_pad = "VALID", group = 1> (x, w)', PADS, "Conv <group = 1, pads = [1, 3, 2, 4]> (x, w)"),
        ('Conv <group = 1, auto_pad = "VALID"> (x, w)', PADS, "Conv <group = 1, pads = [1, 3, 2, 4]> (x, w)"),
    ],
)
def test_window(before, change, after):
    def conv(call):
        return model(f"{IMAGE}, float[4, 3, 3, 3] w", f"y = {call}")

    assert rewritten(conv(before), "y", WindowUse, change) == conv(after)


@pytest.mark.parametrize(
    ("info", "nodes", "kind", "change", "expected"),
    [
        ("float[4,3,3,3] w = {}", "y = Conv(x, w)", WindowUse, {"kernel": (5, 5)}, "[4,3,5,5] w"),
        ("int64[2] s = {1,  -1}", "y = Reshape(x, s)", DimsUse, (3, -1), "int64[2] s = {3,  -1}"),
        ("int64[2] s = {1,-1}", "y = Reshape(x, s)", DimsUse, (1, 3, -1), "int64[3] s = {1,3,-1}"),
        ("", "s = Constant<value = int64[1] {5}>() y = Reshape(x, s)", DimsUse, (3, 64), "int64[2] {3, 64}"),
        ("", "s = Constant<value_ints = [5]>() y = Reshape(x, s)", DimsUse, (3, 64), "value_ints = [3, 64]"),
        ("float[4] s = {1, 1, 2, 2}", "y = Resize(x, , s)", NumberUse, 3, "{1, 1, 3, 3}"),
        ("int64[8] p = {0,0,0,0,0,0,0,0}", "y = Pad(x, p)", PadUse, ((0, 0),) * 3 + ((1, 2),), "{0,0,0,1,0,0,0,2}"),
        ("", "y = Concat<axis = 7>(x, x)", NumberUse, 1, "<axis = 1>"),
        ("", "y = Transpose (x)", DimsUse, (0, 2, 3, 1), "Transpose <perm = [0, 2, 3, 1]> (x)"),
    ],
)
def test_other_uses(info, nodes, kind, change, expected):
    assert expected in rewritten(model(IMAGE, nodes, infos=info), "y", kind, change)


def test_an_input_keeps_its_other_dims_as_written():
    text = model("float[N, ?, 8] x", "y = Relu(x)")
    assert "float[N, ?, 9] x" in rewritten(text, "x", DimsUse, (None, None, 9))


@pytest.mark.parametrize(
    ("node", "before", "after"),
    [
        ("y = Relu(x)", "float[?, 4]", "float[N, 3]"),
        ("y = Relu(x)", "int64", "float[N, 3]"),
        ("y = ReduceSum<keepdims = 0>(x)", "float[1]", "float"),
        ("y = Concat<axis = 0>(x, x)", "float[6]", 'float["2 * N", 3]'),
        ("y = SequenceConstruct(x)", "seq(float[N, 4])", "seq(float[N, 3])"),
        ("y = SequenceConstruct(x)", "float[N, 3]", "seq(float[N, 3])"),
    ],
)
def test_a_stale_record_is_refreshed(node, before, after):
    analysis = analyse(model("float[N, 3] x", node, outputs=f"{before} y"))
    (error,) = errors(analysis)
    mended = [edited(analysis, fix.edits) for fix in error.fixes]
    assert model("float[N, 3] x", node, outputs=f"{after} y") in mended
