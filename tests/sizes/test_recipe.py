"""The rules of recipes state what they need of sizes."""

import pytest

from shapelens.dialects.recipe.ops import rule
from tests.dialects.recipe.support import FILE, operand, single, vector
from tests.dialects.recipe.test_cases import CASES, Operand, graph, operation, source
from tests.sizes.agreement import assert_agrees
from tests.sizes.chains import complete_share, one_of_each_rule
from tests.sizes.steps import chains


def cases():
    valid = (case._replace(refusal="", warning="") for case in CASES if not case.refusal)
    return [(case, graph(case)) for case in one_of_each_rule(valid, rule)]


def link(i, step):
    window = f"padding: {'SAME' if step.pad else 'VALID'} stride_h: {step.stride} stride_w: {step.stride}"
    type, other, options = {
        "conv": ("Conv2D", [f"w{i}", f"b{i}"], window),
        "pool": ("MaxPool2D", [], f"{window} filter_height: {step.kernel} filter_width: {step.kernel}"),
        "add": ("Add", [f"t{step.other}"], ""),
        "concat": ("Concatenation", [f"t{step.other}"], "axis: 3"),
        "reshape": ("Reshape", [], f"new_shape: [-1, {2 * step.kernel}]"),
    }[step.kind]
    filler = 'filler { tag: "gaussian" arg: "0" arg: "1" } '
    weights = operand(f"w{i}", (4, step.kernel, step.kernel, 4), more=filler) + operand(f"b{i}", (4,), more=filler)
    return weights + operation(type, [f"t{i}", *other], {f"t{i + 1}": "float32"}, options)


def chain(steps):
    return source("t0", Operand("float32", (1, 12, 12, 4))) + "".join(link(*pair) for pair in enumerate(steps))


def test_the_table_of_cases():
    assert complete_share(cases(), filename=FILE, count=6) > 0.7


def test_chains():
    assert complete_share(((steps, chain(steps)) for steps in chains(20)), filename=FILE) > 0.6


POOL = "padding: VALID stride_h: 1 stride_w: 1 filter_height: 3 filter_width: 3"


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(
    ("op", "inputs", "options", "shape"),
    [
        ("MaxPool2D", [[1, 4, 4, 1]], POOL, (1, 2, 2, 1)),
        ("FullyConnected", [[2, 4], [3, 4], None], "", (2, 3)),
        ("StridedSlice", [[4, 2], vector(3), vector(4), vector(1)], "shrink_axis_mask: 1", (2,)),
    ],
)
def test_only_a_declared_output_makes_a_tolerated_mistake_a_need(op, inputs, options, shape, declared):
    proof = assert_agrees(single(op, inputs, options, declared=shape if declared else None), FILE, count=40)
    assert bool(proof.conditions or proof.gaps) == declared
