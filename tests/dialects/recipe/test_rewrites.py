import pytest

from shapelens.graph.uses import DimsUse, NumberUse, PadUse, WindowUse
from shapelens.shapes.dims import symbol
from shapelens.shapes.tensor import Tensor
from tests.dialects.recipe.support import FILE, number, operand, results, rows, single, vector
from tests.drawn import analyse, edited, errors, rewritten_text

IMAGE = [1, 9, 8, 4]
CONV = single("Conv2D", [IMAGE, [6, 3, 3, 4], [6]], "stride_w: 1")


def rewritten(text, kind, value, label="y0"):
    analysis = analyse(text, FILE)
    cell = next(cell for cell in analysis.scope.cells.values() if cell.node.label == label)
    return rewritten_text(analysis, analysis.site(cell), kind, value)


def with_window(text, **changes):
    return rewritten(text, WindowUse, changes)


@pytest.mark.parametrize(
    ("text", "changes", "expected"),
    [
        (CONV, {"padding": "same"}, "[1, 9, 8, 6]"),
        (CONV, {"stride": (3, 2)}, "[1, 3, 3, 6]"),
        (CONV, {"dilation": (2, 1)}, "[1, 5, 6, 6]"),
        (CONV, {"kernel": (1, 5)}, "[1, 9, 4, 6]"),
        (single("MaxPool2D", [IMAGE]), {"kernel": (2, 3), "stride": (2, 1)}, "[1, 4, 6, 4]"),
        (single("MaxPool2D", [IMAGE], "stride_h: 0"), {"stride": (1, 1)}, "[1, 9, 8, 4]"),
        (
            single("TransposeConv", [vector(1, 4, 4, 2), [2, 3, 3, 5], [1, 4, 4, 5]]),
            {"padding": "same"},
            "[1, 4, 4, 2]",
        ),
    ],
)
def test_windows(text, changes, expected):
    assert results(with_window(text, **changes)) == expected


def test_a_window_changes_only_what_differs():
    assert with_window(CONV, stride=(1, 2)) == CONV.replace("stride_w: 1", "stride_w: 2")
    assert with_window(CONV, padding="explicit", pads=((0, 0), (0, 0))) == CONV


def test_what_a_recipe_cannot_say():
    assert with_window(CONV, padding="explicit", pads=((1, 1), (1, 1))) is None
    assert with_window(CONV, rounding="ceil") is None
    assert with_window(single("MaxPool2D", [IMAGE]), dilation=(2, 2)) is None


@pytest.mark.parametrize(
    ("text", "kind", "label", "value", "expected"),
    [
        (single("Pad", [[2, 3], rows((0, -1), (0, 0))]), PadUse, "y0", ((1, 1), (0, 2)), "[4, 5]"),
        (single("Reshape", [[2, 6], vector(5, 2)]), DimsUse, "y0", (2, 3, -1), "[2, 3, 2]"),
        (single("Reshape", [[2, 6]], "new_shape: [5, 2]"), DimsUse, "y0", (6, None), "[6, 2]"),
        (single("Transpose", [[2, 6], vector(0, 1)]), DimsUse, "y0", (1, 0), "[6, 2]"),
        (single("ResizeBilinear", [IMAGE, vector(3, 3)]), DimsUse, "y0", (5, 6), "[1, 5, 6, 4]"),
        (single("Abs", [[2, 6]]), DimsUse, "x0", (None, 7), "[2, 7]"),
        (single("Abs", [vector(1, 2)]), DimsUse, "x0", (2, 1), "[2, 1]"),
        (single("Concatenation", [[2, 3], [2, 4]]), NumberUse, "y0", 1, "[2, 7]"),
        (single("ArgMax", [[2, 3], number(0)]), NumberUse, "y0", 1, "[2]"),
        (CONV, NumberUse, "y0", 10, "[1, 7, 6, 10]"),
        (single("DepthwiseConv2D", [IMAGE, [1, 3, 3, 4], [4]]), NumberUse, "y0", 8, "[1, 7, 6, 8]"),
    ],
)
def test_other_uses(text, kind, label, value, expected):
    assert results(rewritten(text, kind, value, label)) == expected


def test_a_reshape_keeps_its_two_targets_equal():
    text = single("Reshape", [[2, 6], vector(5, 2)], "new_shape: 5 new_shape: 2")
    expected = single("Reshape", [[2, 6], vector(6, 2)], "new_shape: 6 new_shape: 2")
    assert rewritten(text, DimsUse, (6, 2)) == expected


@pytest.mark.parametrize(
    ("before", "shape", "after"),
    [
        (operand("y", [2, 3]), (2, 4), operand("y", [2, 4])),
        (operand("y"), (), operand("y", [])),
        (operand("y", []), (5,), operand("y", [5])),
        (operand("y"), (symbol("n"), 4), operand("y", [1, 4], more="shape_signature { dim: -1 dim: 4 } ")),
        (
            operand("y", [0, 3], more="shape_signature { dim: -1 dim: 3 } "),
            (None, 4),
            operand("y", [0, 4], more="shape_signature { dim: -1 dim: 4 } "),
        ),
        (
            'operand {\r\n\tname: "y"\r\n\ttype: INT8\r\n\tquant { }\r\n}',
            (2,),
            'operand {\r\n\tname: "y"\r\n\ttype: INT8\r\n\tshape { dim: 2 }\r\n\tquant { }\r\n}',
        ),
    ],
)
def test_refresh(before, shape, after):
    analysis = analyse(before, FILE)
    (record,) = analysis.scope.records("y")
    edits = analysis.dialect.refresh(record, Tensor("float32", shape), analysis.document.text(record.at.block))
    assert edited(analysis, edits) == after


def test_a_later_window_that_lacks_its_input_does_not_cost_the_fix():
    text = (
        operand("x", [1, 8, 8, 4])
        + operand("w", [4, 1, 1, 4])
        + operand("b", [4])
        + operand("y", [1, 4, 4, 4])
        + operand("z")
        + 'operation { type: "Conv2D" input: "x" input: "w" input: "b" output: "y"\n'
        + "  conv2d_options { padding: VALID stride_w: 2 stride_h: 3 } }\n"
        + 'operation { type: "TransposeConv" input: "b" input: "y" output: "z" }\n'
        + 'input: "x" input: "w" input: "b" output: "z"\n'
    )
    analysis = analyse(text, FILE)
    assert edited(analysis, errors(analysis)[0].fixes[0].edits) == text.replace("stride_h: 3", "stride_h: 2")
