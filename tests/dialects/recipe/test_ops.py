import random

import pytest

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.dialects.recipe.ops import rule
from tests.dialects.recipe.support import FILE, Constant, said, single, vector
from tests.drawn import analyse, total_cost

IMAGE = [1, 9, 8, 4]
GATES = [*[[5, 3]] * 4, *[[5, 5]] * 4, None, None, None, *[[5]] * 4, None, None]
STATES = [[2, 5], [2, 5]]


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
    assert total_cost(analysis).multiply_adds == count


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
        total_cost(analysis)
