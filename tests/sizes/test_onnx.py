"""ONNX's rules state what they need of symbolic dims."""

import random

import pytest

from shapelens.dialects.onnx.ops import rule
from shapelens.engine.snapshot import Snapshot
from shapelens.repair.trial import finish
from shapelens.sizes.examples import examples
from tests.dialects.onnx.support import declare, model, node, weights
from tests.dialects.onnx.test_cases import CASES, graph
from tests.drawn import analyse, diagnostics_of
from tests.sizes.agreement import conditions, proved
from tests.sizes.chains import IMAGE_STEPS, complete_share, one_of_each_rule


def test_the_table_agrees_with_sampling():
    cases = one_of_each_rule(CASES, rule)
    assert complete_share(((case, graph(case)) for case in cases), count=8) > 0.7


def chain(rng):
    """Every tensor keeps 4 channels."""
    parts, constants = [], {}

    def add(op, *inputs, **attributes):
        names = [x if isinstance(x, str) else f"c{len(parts)}at{i}" for i, x in enumerate(inputs)]
        constants.update({name: x for name, x in zip(names, inputs, strict=True) if name != x})
        parts.append(node(op, " ".join(names), y := f"t{len(parts)}", **attributes))
        return y

    made = ["x"]
    for step in rng.choices(IMAGE_STEPS, k=rng.randint(2, 6)):
        x, other, kernel, stride = made[-1], rng.choice(made), rng.randint(1, 4), rng.randint(1, 3)
        window = {"strides": [stride] * 2, "pads": [rng.randrange(kernel)] * 4}
        match step:
            case "conv":
                y = add(rng.choice(["Conv", "ConvTranspose"]), x, f"w{kernel}", **window)
            case "pool":
                y = add("MaxPool", x, kernel_shape=[kernel] * 2, **window)
            case "pad":
                y = add("Pad", x, [0, 0, kernel, 0, 0, 0, 1, stride], mode=rng.choice(["constant", "reflect"]))
            case "crop":
                y = add("Slice", x, [rng.randint(-3, 3)], [rng.choice([-1, 9, 2**63 - 1])], [2], [stride])
            case "enlarge":
                y = add("Tile", x, [1, 1, 2, stride])
            case "blocks":
                y = add("DepthToSpace", add("SpaceToDepth", x, blocksize=stride), blocksize=stride)
            case "add":
                y = add("Add", x, other)
            case "concat":
                y = add("Concat", x, other, axis=rng.choice([2, 3]))
            case _:
                y = add("Reshape", x, rng.choice([[0, 4, -1, kernel], [-1, 4, kernel, stride]]))
        made.append(y)
    filters = (weights(f"w{size}", 4, 4, size, size) for size in range(1, 5))
    return model(*filters, *parts, declare("output", made[-1], ""), x="[batch,4,height,width]", **constants)


def test_chains_agree_with_sampling():
    assert complete_share((seed, chain(random.Random(seed))) for seed in range(60)) > 0.85


def test_a_learned_state_fixes_the_batch():
    learned = weights("w", 1, 6, 4), weights("r", 1, 6, 2), weights("h", 1, 1, 2)
    assert conditions(model(*learned, node("GRU", "x w r _ _ h", hidden_size=2), x="[steps,n,4]")) == ["n == 1"]


@pytest.mark.parametrize(("mode", "expected"), [("linear", ["n == 1"]), ("nearest", [])])
def test_only_nearest_resizes_the_batch(mode, expected):
    assert conditions(model(node("Resize", "x _ _ to", mode=mode), x="[n,3,h,w]", to=[1, 3, 8, 8])) == expected


def test_a_future_opset_requires_nothing_and_is_not_proven():
    proof = proved(model(node("Reshape", "x to"), x="[n]", to=[4], opset=999))
    assert (proof.conditions, proof.complete) == ([], False)


def test_reshapes_with_an_open_dim_keep_the_count():
    text = model(
        node("Shape", "x", "n", end=1),
        node("Shape", "x", "size", start=1),
        node("Div", "size three", "third"),
        node("Concat", "rest third three", "split", axis=0),
        node("Reshape", "x split", "parts"),
        node("Transpose", "parts", "turned", perm=[0, 2, 1]),
        node("Concat", "n three third", "whole", axis=0),
        node("Reshape", "turned whole", allowzero=1),
        x="[n,size]",
        three=[3],
        rest=[-1],
    )
    assert conditions(text) == ["size % 3 == 0"]


def positions(*steps, rows, lookup="Gather"):
    """Looks `q` up in a table. The steps make it from `p`, which counts the tokens, in a row for each sample."""
    return model(
        weights("table", rows, 2),
        node("Shape", "x", "dims"),
        node("Gather", "dims one", "count"),
        node("Range", "zero count one", "range"),
        node("Cast", "range", "narrow", to=6),
        node("Cast", "narrow", "wide", to=7),
        node("Unsqueeze", "wide axis0", "row"),
        node("Expand", "row dims", "p"),
        *steps,
        node(lookup, "table q"),
        x="[n,tokens]",
        **{"zero": 0, "one": 1, "last": -1, "axis0": [0], "axis1": [1], "two": [2], "back": [-2], "end": [2**63 - 1]},
    )


def errors(text, n, tokens):
    found = diagnostics_of(analyse(text, inputs=[f"x={n},{tokens}"]), hints=False)
    return [diagnostic.code for diagnostic in found]


@pytest.mark.parametrize("rows", [100, 1024])
@pytest.mark.parametrize(
    ("steps", "spare"),
    [
        ([node("Identity", "p", "q")], 0),
        ([node("Add", "p two", "q")], -2),
        ([node("Sub", "last p", "q")], 0),
        ([node("Transpose", "p", "t"), node("Slice", "t axis0 back axis0", "q")], 2),
        ([node("Slice", "p two end axis1", "q")], 0),
        ([node("Slice", "p axis0 axis1 axis0", "q")], 0),
        ([node("Gather", "p zero", "q")], 0),
        ([node("Gather", "p last", "q", axis=1)], 0),
        ([node("Gather", "range p", "q")], 0),
    ],
)
def test_positions_past_a_table(steps, spare, rows):
    text, most = positions(*steps, rows=rows), rows + spare
    proof = proved(text)
    assert proof.broken_by({"n": 4, "tokens": most}) is None
    assert proof.broken_by({"n": 4, "tokens": most + 1})
    assert (errors(text, 4, most), errors(text, 4, most + 1)) == ([], ["invalid-input"])


@pytest.mark.parametrize(
    "step",
    [
        *(node(op, "p two", "q") for op in ("Mod", "Div", "Min", "BitwiseAnd")),
        *(node(op, "p", "q") for op in ("Sign", "ReduceMin", "ArgMin", "Trilu")),
        node("Sub", "p p", "q"),
        node("Mul", "p zero", "q"),
        node("Clip", "p zero one", "q"),
        node("Slice", "p axis0 two axis1", "q"),
        node("Gather", "p one", "q", axis=1),
    ],
)
def test_other_elements_do_not_keep_the_bounds(step):
    text = positions(step, rows=8)
    assert errors(text, 2, 1000) == []
    assert proved(text).broken_by({"n": 2, "tokens": 1000}) is None


def test_coordinates_past_a_table():
    column = node("Unsqueeze", "p two", "q")
    text = positions(column, rows=448, lookup="GatherND")
    assert conditions(text) == ["tokens <= 448"]
    assert (errors(text, 2, 448), errors(text, 2, 449)) == ([], ["invalid-input"])
    pairs = node("Unsqueeze", "p two", "column"), node("Concat", "column column", "q", axis=2)
    assert [gap.kind for gap in proved(positions(*pairs, rows=448, lookup="GatherND")).gaps] == ["table"]


COUNTED = [node("Cast", "x", "mask", to=7), node("CumSum", "mask one", "sums"), node("Mul", "sums mask", "kept")]


@pytest.mark.parametrize(
    "steps",
    [
        [*COUNTED, node("Add", "kept one", "q")],
        [node("Unsqueeze", "range axis1", "column"), node("Sub", "row column", "q")],
        [node("Cast", "p", "real", to=1), node("Sqrt", "real", "root"), node("Cast", "root", "q", to=7)],
        [
            *(node("Cast", name, f"real_{name}", to=1) for name in ("zero", "count", "one")),
            node("Range", "real_zero real_count real_one", "real"),
            node("Cast", "real", "q", to=7),
        ],
        [node("Div", "p two", "half"), node("Cast", "half", "q", to=6)],
    ],
)
def test_positions_that_are_not_followed_leave_the_proof_open(steps):
    text = positions(*steps, rows=40)
    proof = proved(text)
    assert [gap.message for gap in proof.gaps] == [
        "Gather at 'y' looks up positions, which at a large size may pass its table of 40"
    ]
    shown = finish(examples(Snapshot(analyse(text)), proof, {}))
    assert [sizes["tokens"] for sizes in shown] == [10, 20]


@pytest.mark.parametrize(
    "steps",
    [
        [node("Cast", "x", "q", to=7)],
        [weights("w", 40), node("Cast", "w", "types", to=7), node("Gather", "types p", "q")],
        [node("Cast", "p", "real", to=1), node("Add", "x real", "features"), node("ArgMax", "features", "q")],
        [*COUNTED, node("Equal", "kept one", "first"), node("Cast", "first", "q", to=7)],
    ],
)
def test_indices_that_are_data_leave_it_complete(steps):
    assert proved(positions(*steps, rows=40)).complete


def test_an_even_division_is_multiplied_out():
    steps = node("Reshape", "x frames", "framed"), node("MatMul", "w framed")
    assert conditions(model(weights("w", 2, 4), *steps, x="[n,samples]", frames=[-1, 12])) == ["n * samples == 48"]


def test_a_limit_on_a_sum_decides_later_slices():
    text = model(
        weights("table", 64),
        node("Concat", "past new", "all", axis=0),
        node("Shape", "all", "count"),
        node("TopK", "table count", "top at"),
        node("Slice", "table zero count", "cut"),
        node("Add", "all cut"),
        past="[p]",
        new="[n]",
        zero=[0],
    )
    assert conditions(text) == ["n + p <= 64"]


def test_a_square_outgrows_its_root():
    text = model(
        node("Mul", "row column", "square"),
        node("Flatten", "square", "flat", axis=0),
        node("Shape", "row", "count", start=1),
        node("TopK", "flat count", "top at"),
        row="[1,n]",
        column="[n,1]",
    )
    assert conditions(text) == []
