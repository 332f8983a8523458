"""TensorFlow's rules state what they need of symbolic dims."""

import random

import pytest

from shapelens.dialects.tensorflow.ops import rule
from tests.dialects.tensorflow.graphs import (
    VERSIONS,
    const,
    func,
    function,
    ints,
    library,
    node,
    op,
    placeholder,
    types,
    verdicts,
)
from tests.dialects.tensorflow.test_cases import CASES, graph
from tests.sizes.agreement import conditions, proved
from tests.sizes.chains import IMAGE_STEPS, complete_share, one_of_each_rule


def test_the_table_agrees_with_sampling():
    cases = one_of_each_rule(CASES, rule)
    assert complete_share(((case, graph(case)) for case in cases), count=6) > 0.6


def chain(rng):
    """Every tensor keeps 4 channels."""
    parts, made = [placeholder("x", -1, -1, -1, 4)], ["x"]
    for i, step in enumerate(rng.choices(IMAGE_STEPS, k=rng.randint(2, 6))):
        x, other, kernel, stride = made[-1], rng.choice(made), rng.randint(1, 4), rng.randint(1, 3)
        y, c = f"t{i}", f"c{i}"
        window = {"strides": [1, stride, stride, 1], "padding": rng.choice(["SAME", "VALID"])}
        match step:
            case "conv":
                parts += const(c, (kernel, kernel, 4, 4)), op(y, "Conv2D", x, c, **window)
            case "pool":
                parts.append(op(y, rng.choice(["MaxPool", "AvgPool"]), x, ksize=[1, kernel, kernel, 1], **window))
            case "pad":
                parts += ints(c, [0, 0, kernel, 0, 1, stride, 0, 0], (4, 2)), op(y, "Pad", x, c)
            case "crop":
                parts += ints(c, [0, kernel, 0, 0]), ints(f"{c}n", [-1] * 4)
                parts.append(op(y, "Slice", x, c, f"{c}n", Index="DT_INT32"))
            case "enlarge":
                parts += ints(c, [1, 2, stride, 1]), op(y, "Tile", x, c)
            case "blocks":
                parts += op(c, "SpaceToDepth", x, block_size=2), op(y, "DepthToSpace", c, block_size=2)
            case "add":
                parts.append(op(y, "AddV2", x, other))
            case "concat":
                parts += ints(c, rng.choice([1, 2])), op(y, "ConcatV2", x, other, c, N=2)
            case _:
                parts += ints(c, [-1, kernel, stride, 4]), op(y, "Reshape", x, c)
        made.append(y)
    return "".join(parts) + VERSIONS


def test_chains_agree_with_sampling():
    assert complete_share((seed, chain(random.Random(seed))) for seed in range(60)) > 0.85


BRANCHES = {"Tcond": "DT_BOOL", "then_branch": func("f"), "else_branch": func("f")}


@pytest.mark.parametrize(
    ("call", "required"),
    [
        (node("y", "f", "x"), True),
        (node("y", "PartitionedCall", "x", f=func("f"), Tin=types("DT_FLOAT"), Tout=types("DT_FLOAT")), True),
        (node("y", "If", "known", "x", Tin=types("DT_FLOAT"), Tout=types("DT_FLOAT"), **BRANCHES), True),
        (node("y", "If", "fed", "x", Tin=types("DT_FLOAT"), Tout=types("DT_FLOAT"), **BRANCHES), False),
    ],
)
def test_only_a_function_that_always_runs_requires(call, required):
    body = ints("to", [-1, 3]), op("r", "Reshape", "a", "to:output:0")
    flags = const("known", (), "bool_val: true", "DT_BOOL") + placeholder("fed", dtype="DT_BOOL")
    called = library(function("f", {"a": "DT_FLOAT"}, [("DT_FLOAT", "r:output:0")], *body))
    proof = proved(placeholder("x", -1) + flags + call + called + VERSIONS)
    assert (len(proof.conditions), proof.complete) == (int(required), required)


def test_what_only_the_kernel_checks_is_no_requirement():
    crop = ints("from", [0]) + ints("size", [5]) + op("y", "Slice", "x", "from", "size", Index="DT_INT32")
    assert conditions(placeholder("x", -1) + crop + VERSIONS) == []


@pytest.mark.parametrize(("count", "expected"), [(1024, []), (1025, [("warning", "invalid-input", "y")])])
def test_positions_past_a_long_table(count, expected):
    positions = ints("zero", 0) + ints("count", count) + ints("one", 1) + node("p", "Range", "zero", "count", "one")
    lookup = node("y", "Gather", "table", "p", Tparams="DT_FLOAT", Tindices="DT_INT32")
    assert verdicts(const("table", (1024, 2)) + positions + lookup) == expected
