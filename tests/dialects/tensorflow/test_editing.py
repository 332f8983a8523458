import pytest

from shapelens.graph.uses import Contraction, DimsUse, LayoutUse, NumberUse, PadUse, WindowUse
from shapelens.ide.index import Index
from shapelens.ide.rename import RenameError, rename
from shapelens.shapes.dims import product
from shapelens.shapes.tensor import Tensor
from shapelens.text.edits import apply
from tests.dialects.tensorflow.graphs import const, function, ints, library, node, op, placeholder, shape_list, sound
from tests.dialects.tensorflow.test_windows import conv, deconv, pool
from tests.drawn import analyse, edited, rewritten_text


def site(analysis, name="y"):
    return analysis.site(next(cell for cell in analysis.scope.cells.values() if cell.node.name == name))


def written(text, kind, change, name="y"):
    """The text after one of a node's uses is changed; None if that cannot be said."""
    analysis = analyse(text)
    return rewritten_text(analysis, site(analysis, name), kind, change)


PADDED = {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 2, 2, 2, 2, 0, 0]}
BY_INPUTS = placeholder("x", 1, 8, 8, 1) + ints("k", [1, 2, 2, 1]) + ints("s", [1, 2, 2, 1])


@pytest.mark.parametrize(
    ("text", "change", "expected"),
    [
        (conv(), {"stride": (2, 3)}, "[1, 4, 3, 8]"),
        (conv(x=(1, 4, 9, 9), data_format="NCHW"), {"stride": (2, 3)}, "[1, 8, 4, 3]"),
        (conv(), {"dilation": (2, 1)}, "[1, 5, 7, 8]"),
        (conv(), {"kernel": (1, 5)}, "[1, 9, 5, 8]"),
        (conv(), {"padding": "same"}, "[1, 9, 9, 8]"),
        (conv(), {"padding": "explicit", "pads": ((0, 1), (2, 2))}, "[1, 8, 11, 8]"),
        (conv(**PADDED), {"padding": "same"}, "[1, 9, 9, 8]"),
        (conv(strides=[1, 0, 0, 1]), {"stride": (1, 1)}, "[1, 7, 7, 8]"),
        (conv(strides=[2, 2]), {}, "[1, 4, 4, 8]"),
        (conv(explicit_paddings=[0] * 8), {}, "[1, 7, 7, 8]"),
        (pool("MaxPool", [1, 3, 3, 1]), {"kernel": (6, 6)}, "[1, 2, 2, 4]"),
        (BY_INPUTS + op("y", "MaxPoolV2", "x", "k", "s", padding="VALID"), {"stride": (1, 1)}, "[1, 7, 7, 1]"),
        (deconv([1, 15, 15, 2]), {"stride": (3, 3)}, "[1, 15, 15, 2]"),
    ],
)
def test_windows(text, change, expected):
    assert sound(written(text, WindowUse, change))["y"] == f"float32{expected}"


def test_a_computed_target_is_noted_but_not_written():
    text = placeholder("x", 2, 6) + op("s", "Shape", "x") + op("y", "Reshape", "x", "s")
    assert DimsUse("reshape", (2, 6), 1) in site(analyse(text)).uses
    assert written(text, DimsUse, (3, 4)) is None


def test_a_write_changes_only_what_differs():
    assert written(conv(), WindowUse, {}) == conv()
    assert written(conv(), WindowUse, {"stride": (2, 1)}) == conv(strides=[1, 2, 1, 1])


def test_what_tensorflow_cannot_say():
    assert written(conv(), WindowUse, {"rounding": "ceil"}) is None
    pads = {"padding": "explicit", "pads": ((1, 1), (1, 1))}
    assert written(pool("AvgPool", [1, 3, 3, 1]), WindowUse, pads) is None
    assert written(const("y", (2,), "float_val: [1, 2]"), DimsUse, (3,)) is None


@pytest.mark.parametrize("strides", [[1, 2, 2, 1], [1, 1, 2, 2]])
def test_the_lists_follow_the_layout(strides):
    text = written(conv(x=(1, 4, 9, 9), strides=strides), LayoutUse, "NCHW")
    assert sound(text)["y"] == "float32[1, 8, 4, 4]"


def test_pads_inside_tensor_content():
    def padded(content):
        amounts = const("p", (1, 2), f'tensor_content: "{content}"', "DT_INT32")
        return placeholder("x", 4) + amounts + op("y", "Pad", "x", "p")

    before, after = r"\001\000\000\000\001\000\000\000", r"\000\000\000\000\"\000\000\000"
    assert written(padded(before), PadUse, ((0, 34),)) == padded(after)


X = placeholder("x", 2, 6)
PACKED = ints("a", 2) + ints("b", 5) + op("s", "Pack", "a", "b", T="DT_INT32", N=2)


@pytest.mark.parametrize(
    ("text", "kind", "change", "expected"),
    [
        (X + ints("s", [5, 5]) + op("y", "Reshape", "x", "s"), DimsUse, (2, -1, 2), "[2, 3, 2]"),
        (X + PACKED + op("y", "Reshape", "x", "s"), DimsUse, (2, 6), "[2, 6]"),
        (X + ints("s", [0, 1]) + op("y", "Transpose", "x", "s"), DimsUse, (1, 0), "[6, 2]"),
        (placeholder("y", -1, 3), DimsUse, (None, 4), "[y_0, 4]"),
        (X + ints("s", 0) + op("y", "ConcatV2", "x", "x", "s", N=2), NumberUse, 1, "[2, 12]"),
        (X + op("y", "Pack", "x", N=1), NumberUse, 2, "[2, 6, 1]"),
    ],
)
def test_dims_and_numbers(text, kind, change, expected):
    assert sound(written(text, kind, change))["y"] == f"float32{expected}"


@pytest.mark.parametrize("shape", [(2, 3), (-1, 3, 1), None])
def test_refresh(shape):
    def recorded(second):
        return X + ints("s", 1) + op("y", "Split", "s", "x", num_split=2, _output_shapes=shape_list((2, 3), second))

    analysis = analyse(recorded((2, 9)))
    record = site(analysis).record(1)
    tensor = Tensor(None, shape and tuple(None if size < 0 else size for size in shape))
    edits = analysis.dialect.refresh(record, tensor, analysis.document.text(record.at.block))
    assert edited(analysis, edits) == recorded(shape)


def renamed(text, at, new):
    return apply(text, rename(Index(analyse(text)), text.index(at) + 1, new))


def test_rename_rewrites_ports_controls_colocations_and_signatures():
    def graph(x):
        near = f'{{ list {{ s: "loc:@{x}" }} }}'
        nodes = placeholder(x, 2) + op("y", "Relu", f"{x}:0", _class=near) + node("n", "NoOp", f"^{x}")
        signature = f'signature_def {{ key: "k" value {{ inputs {{ key: "in" value {{ name: "{x}:0" }} }} }} }}\n'
        collection = f'collection_def {{ key: "c" value {{ node_list {{ value: "{x}:0" }} }} }}\n'
        return f"graph_def {{\n{nodes}}}\n{signature}{collection}"

    assert renamed(graph("x"), '"x"', "image/raw") == graph("image/raw")
    with pytest.raises(RenameError):
        renamed(graph("x"), '"x"', "two words")


def test_rename_inside_a_function():
    def graph(a, r):
        nodes = op(r, "Relu", a), op("s", "Tanh", f"{r}:activations:0", f"^{r}")
        return placeholder("r", 2) + library(
            function("f", {a: "DT_FLOAT"}, [("DT_FLOAT", f"{r}:activations:0")], *nodes)
        )

    assert renamed(graph("a", "r"), '"r:activations', "relu") == graph("a", "relu")
    assert renamed(graph("a", "r"), '"a"', "features") == graph("features", "r")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (conv(), 7 * 7 * 8 * 3 * 3 * 4),
        (conv("DepthwiseConv2dNative", w=(3, 3, 4, 2)), 7 * 7 * 8 * 3 * 3),
        (deconv([1, 10, 10, 2]), 5 * 5 * 4 * 3 * 3 * 2),
        (deconv([1, 10, 10, 2]).replace("Conv2D", "DepthwiseConv2dNative"), 5 * 5 * 4 * 3 * 3),
        (X + op("y", "MatMul", "x", "x", transpose_a=True), 6 * 6 * 2),
        (X + op("y", "Einsum", "x", "x", equation="ab,cb->ac", N=2), 2 * 2 * 6),
    ],
)
def test_multiply_adds(text, count):
    analysis = analyse(text)
    assert [product(use.factors) for use in site(analysis).uses if isinstance(use, Contraction)] == [count]


def test_words_for_operators_and_attributes():
    analysis = analyse(conv())
    dialect, facts = analysis.dialect, analysis.environment
    assert dialect.document("ConcatV2", facts).detail == "(values: N * T, axis: Tidx) -> (output: T)"
    words = {word.text: word for word in dialect.attributes(site(analysis).node, facts)}
    assert words["dilations"].detail.endswith("= [1, 1, 1, 1]")
    assert '"EXPLICIT"' in words["padding"].doc
