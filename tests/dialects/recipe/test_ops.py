import random

import pytest

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.dialects.recipe.ops import rule
from shapelens.shapes.dims import product
from tests.dialects.recipe.support import FILE, Constant, number, results, rows, said, single, vector
from tests.drawn import analyse

IMAGE = [1, 9, 8, 4]
GATES = [*[[5, 3]] * 4, *[[5, 5]] * 4, None, None, None, *[[5]] * 4, None, None]
STATES = [[2, 5], [2, 5]]

SOUND = {
    "windows": [
        ("Conv2D", [IMAGE, [6, 3, 2, 4], [6]], "", "[1, 7, 7, 6]"),
        ("Conv2D", [IMAGE, [6, 3, 3, 2], None], "padding: SAME stride_h: 2", "[1, 5, 8, 6]"),
        ("Conv2D", [IMAGE, [6, 3, 3, 4]], "dilation_w_factor: 3", "[1, 7, 2, 6]"),
        ("DepthwiseConv2D", [IMAGE, [1, 3, 3, 8], [8]], "depth_multiplier: 5", "[1, 7, 6, 8]"),
        ("MaxPool2D", [IMAGE], "filter_width: 2 filter_height: 3 stride_w: 2", "[1, 7, 4, 4]"),
        ("MaxPoolWithArgmax", [IMAGE], "stride_h: 3", "[1, 3, 8, 4] [1, 3, 8, 4]"),
        (
            "TransposeConv",
            [vector(1, 9, 10, 2), [2, 3, 3, 5], [1, 4, 4, 5]],
            "stride_w: 2 stride_h: 2",
            "[1, 9, 10, 2]",
        ),
    ],
    "elementwise": [
        ("Add", [[2, 1, 3], [4, 1]], "", "[2, 4, 3]"),
        ("Select", [[2], [2, 3], [2, 3]], "", "[2, 3]"),
        ("SelectV2", [[3], [2, 1], []], "", "[2, 3]"),
        ("CumSum", [[2, 3], number(-1)], "", "[2, 3]"),
    ],
    "arranging": [
        ("Reshape", [[2, 6], vector(3, -1)], "new_shape: 12", "[3, 4]"),
        ("Reshape", [[2, 6], Constant([1, 2], [3, 4])], "new_shape: 12", "[12]"),
        ("Reshape", [[2, 6], [3]], "", "[?, ?, ?]"),
        ("Squeeze", [[1, 2, 1]], "squeeze_dim: -1", "[1, 2]"),
        ("ExpandDims", [[2, 3], vector(-1)], "", "[2, 3, 1]"),
        ("Transpose", [[2, 3, 4], vector(2, 0, 1)], "", "[4, 2, 3]"),
        ("Tile", [[2, 3], vector(2, 1)], "", "[4, 3]"),
        ("BroadcastTo", [[3], vector(2, 3)], "", "[2, 3]"),
        ("Concatenation", [[2, 3], [2, 4]], "axis: -1", "[2, 7]"),
        ("Pack", [[3], [3]], "values_count: 2 axis: 1", "[3, 2]"),
        ("Unpack", [[3, 2]], "num: 2 axis: 1", "[3] [3]"),
        ("Split", [number(1), [3, 4]], "num_splits: 2", "[3, 2] [3, 2]"),
        ("SplitV", [[5], vector(-1, 2), number(0)], "num_splits: 2", "[3] [2]"),
        ("MirrorPad", [[2, 3], rows((0, 2), (1, 1))], "mode: SYMMETRIC", "[4, 5]"),
        ("ResizeBilinear", [IMAGE, vector(3, 5)], "", "[1, 3, 5, 4]"),
        ("DepthToSpace", [IMAGE], "block_size: 2", "[1, 18, 16, 1]"),
        ("SpaceToBatchND", [IMAGE, vector(2, 2), rows((0, 1), (0, 0))], "", "[4, 5, 4, 4]"),
        ("BatchToSpaceND", [[4, 5, 4, 4], vector(2, 2), rows((0, 1), (0, 0))], "", "[1, 9, 8, 4]"),
    ],
    "products": [
        ("FullyConnected", [[2, 3, 4], [5, 6], None], "", "[4, 5]"),
        ("FullyConnected", [[2, 3, 4], [5, 4], [5]], "keep_num_dims: true", "[2, 3, 5]"),
        ("BatchMatMul", [[7, 3, 2], [3, 5]], "adj_x: true", "[7, 2, 5]"),
        ("BatchMatMul", [[7, 2, 3], [5, 3]], "adjoint_rhs: true", "[7, 2, 5]"),
        ("BCQFullyConnected", [[32, 2], [9], [9, 1], None, rows((1, 4), (1, 5))], "", "[9, 2]"),
        ("BCQGather", [[9], [9, 2], [3], rows((1, 9))], "", "[3, 64]"),
    ],
    "reductions": [
        ("Mean", [IMAGE, vector(1, 2, -2)], "keep_dims: true", "[1, 1, 1, 4]"),
        ("ArgMax", [[2, 3], number(0)], "", "[3]"),
        ("TopKV2", [[2, 5], number(3)], "", "[2, 3] [2, 3]"),
        ("NonMaxSuppressionV4", [[9, 4], [9], number(3), [], []], "", "[3] []"),
        ("Unique", [[5]], "", "[?] [5]"),
        ("Where", [[2, 3]], "", "[?, 2]"),
        ("SegmentSum", [[3, 7], vector(0, 0, 1)], "", "[2, 7]"),
    ],
    "indexing": [
        ("Slice", [[4, 5], vector(1, 2), vector(2, -1)], "", "[2, 3]"),
        ("StridedSlice", [[4, 5], vector(1, 0), vector(2, 0), vector(1, 2)], "end_mask: 2 shrink_axis_mask: 1", "[3]"),
        ("Gather", [[4, 5], [2, 3]], "axis: 1", "[4, 2, 3]"),
        ("GatherNd", [[4, 5, 6], [3, 2]], "", "[3, 6]"),
        ("ScatterNd", [[2, 1], [2, 3], vector(4, 3)], "", "[4, 3]"),
        ("OneHot", [[4], number(3), [], []], "", "[4, 3]"),
        ("MatrixDiag", [[2, 3]], "", "[2, 3, 3]"),
        ("Fill", [vector(2, 3), []], "", "[2, 3]"),
        ("Range", [number(1), number(8), number(3)], "", "[3]"),
    ],
    "recurrent": [
        ("UnidirectionalSequenceLSTM", [[2, 7, 3], *GATES, *STATES], "", "[2, 7, 5]"),
        ("BidirectionalSequenceLSTM", [[7, 2, 3], *GATES * 2, *STATES * 2], "merge_outputs: true", "[7, 2, 10]"),
        ("SVDF", [[2, 3], [8, 3], [8, 5], [4], [2, 40]], "rank: 2", "[2, 4]"),
        ("GRU", [[3, 1, 2], [12, 4], None, [12, 2], None, [1, 4]], "", "[1, 1, 4]"),
    ],
}

FAULTY = [
    ("Conv2D", [IMAGE, [6, 3, 3, 3]], "", "error: shape-mismatch"),
    ("Conv2D", [IMAGE, [5, 3, 3, 2]], "", "error: shape-mismatch"),
    ("Conv2D", [IMAGE, [6, 3, 3, 4], [5]], "", "error: shape-mismatch"),
    ("Conv2D", [IMAGE, [6, 11, 3, 4]], "", "error: window-too-large"),
    ("Conv2D", [IMAGE, [6, 10, 3, 4]], "", "warning: window-too-large"),
    ("Conv2D", [IMAGE, None], "", "error: invalid-input"),
    ("Conv2D", [IMAGE], "", "error: wrong-arity"),
    ("DepthwiseConv2D", [IMAGE, [2, 3, 3, 4]], "", "error: shape-mismatch"),
    ("DepthwiseConv2D", [IMAGE, [1, 3, 3, 6]], "", "error: shape-mismatch"),
    ("MaxPool2D", [[9, 8, 4]], "", "error: rank-mismatch"),
    (
        "TransposeConv",
        [vector(1, 11, 9, 2), [2, 3, 3, 5], [1, 4, 4, 5]],
        "stride_w: 2 stride_h: 2",
        "error: shape-mismatch",
    ),
    ("Add", [[2], vector(1, 2)], "", "warning: type-mismatch"),
    ("Reshape", [[1, 6]], "new_shape: 0 new_shape: 6", "error: shape-mismatch"),
    ("Pack", [[3], [3]], "values_count: 3", "error: invalid-attribute"),
    ("Pad", [[2, 3], rows((0, -1), (0, 0))], "", "error: invalid-input"),
    ("MirrorPad", [[2, 3], rows((0, 2), (1, 1))], "", "error: shape-mismatch"),
    ("FullyConnected", [[2, 5], [7, 4]], "", "warning: shape-mismatch"),
    ("FullyConnected", [[2, 8], [7, 4]], "keep_num_dims: true", "error: shape-mismatch"),
    ("TopKV2", [[2], number(3)], "", "error: shape-mismatch"),
    ("StridedSlice", [[4], vector(9), vector(10), vector(1)], "shrink_axis_mask: 1", "warning: invalid-input"),
    ("ScatterNd", [[2, 1], [2, 2], vector(4, 3)], "", "error: shape-mismatch"),
    ("Range", [number(1), number(8), number(-1)], "", "error: invalid-input"),
    ("UnidirectionalSequenceLSTM", [[3, 7, 3], *GATES, *STATES], "", "error: shape-mismatch"),
]


@pytest.mark.parametrize(("op", "inputs", "options", "expected"), [case for cases in SOUND.values() for case in cases])
def test_shapes(op, inputs, options, expected):
    assert results(single(op, inputs, options, expected.count("["))) == expected


@pytest.mark.parametrize(("op", "inputs", "options", "expected"), FAULTY)
def test_refusals(op, inputs, options, expected):
    assert said(single(op, inputs, options, OPERATORS[op].outputs.start)) == [expected]


def test_an_empty_output_is_an_error_where_the_operand_expects_more():
    assert said(single("MaxPool2D", [IMAGE], "filter_height: 10", declared=[1, 1, 8, 4])) == ["error: window-too-large"]


@pytest.mark.parametrize(
    ("op", "inputs", "options", "count"),
    [
        ("Conv2D", [IMAGE, [6, 3, 2, 2]], "", 7 * 7 * 6 * 3 * 2 * 2),
        ("DepthwiseConv2D", [IMAGE, [1, 3, 3, 8]], "", 7 * 6 * 8 * 9),
        ("TransposeConv", [vector(1, 6, 6, 2), [2, 3, 3, 5], [1, 4, 4, 5]], "", 4 * 4 * 5 * 2 * 9),
        ("FullyConnected", [[2, 4], [5, 4]], "", 40),
        ("BatchMatMul", [[7, 3, 2], [3, 5]], "adj_x: true", 7 * 2 * 5 * 3),
        ("UnidirectionalSequenceLSTM", [[2, 7, 3], *GATES, *STATES], "", 14 * 4 * (15 + 25)),
    ],
)
def test_multiply_adds(op, inputs, options, count):
    analysis = analyse(single(op, inputs, options), FILE)
    (cell,) = (cell for cell in analysis.scope.cells.values() if cell.node.op == op)
    assert product(analysis.dialect.multiply_adds(analysis.site(cell))) == count


def test_every_operator_has_a_rule():
    assert rule.names() == sorted(OPERATORS)


def absurd_input(rng):
    dims = [rng.choice([0, 1, 2, 2, 4, 2**32 - 1]) for _ in range(rng.choice([0, 1, 1, 2, 3, 4, 4]))]
    elements = [rng.choice([-(2**31), -2, -1, 0, 1, 2, 2**31 - 1]) for _ in range(8)]
    return rng.choice([dims, dims, Constant(dims, elements), vector(*elements[: rng.choice([1, 2, 4])]), [7]])


@pytest.mark.parametrize("op", OPERATORS)
def test_no_rule_breaks_on_absurd_inputs(op):
    rng, operator = random.Random(op), OPERATORS[op]
    for _ in range(8):
        inputs = [absurd_input(rng) for _ in range(operator.inputs.start + (len(operator.inputs) > 1))]
        numbers = [name for name, field in operator.fields.items() if field.type == "int32" and rng.random() < 0.5]
        options = " ".join(f"{name}: {rng.choice([-(2**31), -1, 0, 1, 1, 2, 2**31 - 1])}" for name in numbers)
        text = single(op, inputs, options, operator.outputs.start or 1).replace("shape { dim: 7 }", "")
        text = text.replace("shape { dim: 2 dim: 2 }", "shape { dim: 1 dim: 1 } shape_signature { dim: -1 dim: -1 }")
        analysis = analyse(text, FILE)
        assert "internal-error" not in [finding.diagnostic.code for finding in analysis.findings()], text
        for cell in analysis.scope.cells.values():
            analysis.dialect.multiply_adds(analysis.site(cell))
            list(analysis.dialect.settings(analysis.site(cell)))
