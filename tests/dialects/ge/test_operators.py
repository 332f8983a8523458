import random

import pytest

from shapelens.dialects.ge.ops import rule
from shapelens.dialects.ge.prototypes import operators, prototype
from tests.dialects.ge.graphs import Desc, data, findings, ints, op, outcome, weights, write
from tests.drawn import analyse

SOURCES = [
    data("x", 2, 3, 4),
    data("image", 2, 3, 4, 5, layout="NCHW"),
    data("open", -1, 3, 4),
    data("any", -2),
    data("m", 4, 5),
    weights("three", 3),
    weights("five", 5),
    weights("fc", 7, 60),
    ints("one", 1),
    ints("last", -1),
    ints("rows", [-1, 4]),
    ints("copy", [0, -1]),
    ints("order", [2, 0, 1]),
    ints("ones", [1, 1, 1]),
    ints("ends", [2, 3, 3]),
    ints("none", []),
    ints("pairs", [0, 0, 1, 1, 2, 0], (3, 2)),
    op("shape", "Shape", "open"),
]


@pytest.mark.parametrize("form", ["model", "onnx"])
@pytest.mark.parametrize(
    ("call", "attrs", "expected"),
    [
        ("Relu x", {}, "float32[2, 3, 4]"),
        ("Relu", {}, "error: wrong-arity"),
        ("Relu x x", {}, "warning: wrong-arity"),
        ("relu x", {}, "warning: unknown-operator"),
        ("Mystery x", {}, "information: unknown-operator"),
        ("Add image five", {}, "float32[2, 3, 4, 5]"),
        ("Add x five", {}, "error: shape-mismatch"),
        ("Less x any", {}, "bool[...]"),
        ("Eltwise x open", {}, "float32[2, 3, 4]"),
        ("Eltwise x m", {}, "error: rank-mismatch"),
        ("BiasAdd image three", {"data_format": "NCHW"}, "float32[2, 3, 4, 5]"),
        ("BiasAdd image three", {"data_format": "NHWC"}, "error: shape-mismatch"),
        ("BNInfer image three three five three", {}, "error: shape-mismatch"),
        ("BatchNorm image five five", {"data_format": "NHWC"}, "float32[2, 3, 4, 5]"),
        ("SoftmaxV2 x", {"axes": [3]}, "error: invalid-attribute"),
        ("Cast x", {"dst_type": 3}, "int32[2, 3, 4]"),
        ("Cast x", {"dst_type": 27}, "bfloat16[2, 3, 4]"),
        ("AscendQuant x", {}, "int8[2, 3, 4]"),
        ("MatMul m m", {"transpose_x2": True}, "float32[4, 4]"),
        ("MatMulV2 m m", {}, "error: shape-mismatch"),
        ("MatMulV2 m m three", {"transpose_x1": True}, "error: shape-mismatch"),
        ("BatchMatMul x m", {}, "float32[2, 3, 5]"),
        ("FullyConnection image fc", {"num_output": 7}, "float32[2, 7, 1, 1]"),
        ("FullyConnection x fc", {"num_output": 7}, "error: shape-mismatch"),
        ("Shape any", {"dtype": 9}, "int64[?]"),
        ("Fill shape one", {}, "int32[open_0, 3, 4]"),
        ("Fill rows one", {}, "error: invalid-input"),
        ("Reshape open rows", {}, "float32[3 * open_0, 4]"),
        ("Reshape x copy", {}, "float32[2, 12]"),
        ("Reshape image rows", {"axis": 1, "num_axes": 2}, "float32[2, 3, 4, 5]"),
        ("Reshape x ends", {}, "error: shape-mismatch"),
        ("Flatten image", {"axis": 2}, "float32[6, 20]"),
        ("FlattenV2 image", {"end_axis": 2}, "float32[2, 12, 5]"),
        ("ExpandDims x last", {}, "float32[2, 3, 4, 1]"),
        ("Transpose x order", {}, "float32[4, 2, 3]"),
        ("TransposeD x", {"perm": [0, 1]}, "error: rank-mismatch"),
        ("Tile m ends", {}, "float32[2, 12, 15]"),
        ("MirrorPad x pairs", {}, "float32[2, 5, 6]"),
        ("ConcatV2 x x last", {}, "float32[2, 3, 8]"),
        ("Concat one x x x", {}, "float32[2, 9, 4]"),
        ("ConcatD three five", {"concat_dim": 0}, "float32[8]"),
        ("ConcatD x m", {"concat_dim": 0}, "error: rank-mismatch"),
        ("Pack x x", {"axis": 1}, "float32[2, 2, 3, 4]"),
        ("Split last x", {"num_split": 2}, "float32[2, 3, 2]"),
        ("SplitVD x", {"size_splits": [-1, 1], "split_dim": 1, "num_split": 2}, "float32[2, 2, 4]"),
        ("Slice x ones ones", {}, "float32[1, 1, 1]"),
        ("StridedSlice x ones ends ones", {"shrink_axis_mask": 1}, "float32[2, 2]"),
        ("GatherV2 x rows one", {}, "float32[2, 2, 4]"),
        ("Unique five", {}, "float32[?]"),
        ("ReduceMean x last", {"keep_dims": True}, "float32[2, 3, 1]"),
        ("ReduceMean x none", {}, "float32[2, 3, 4]"),
        ("ReduceMeanD x", {"axes": []}, "float32[]"),
        ("ReduceSum m order", {}, "error: invalid-input"),
    ],
)
def test_operator(call, attrs, expected, form):
    assert outcome([*SOURCES, op("y", *call.split(), **attrs)], form) == expected


def test_a_size_worked_out_in_mixed_integer_types_stays_known():
    steps = [
        op("wide", "Cast", "one", dst_type=9),
        op("less", "Sub", "ends", "wide"),
        op("dims", "Mul", "less", "ends"),
    ]
    assert outcome([*SOURCES, *steps, op("y", "Fill", "dims", "one")]) == "int32[2, 6, 6]"


def test_every_prototype_has_a_rule():
    assert rule.names() == operators()


def test_no_rule_breaks_on_absurd_nodes():
    rng = random.Random(0)
    names = [source.name for source in SOURCES] + ["", "image", "image"]
    values = [0, 1, -1, 2, 2**62, True, "", "SAME", "NCHW", [], [1, 1], [1] * 4, [0, -3, 2**62, 1], [[1, 1]], ["a"]]
    ops = []
    for type in operators():
        known = prototype(type)
        for _ in range(12 if known.attributes else 3):
            attrs = {key: rng.choice(values) for key in known.attributes if key in known.required or rng.random() < 0.3}
            inputs = rng.choices(names, k=len(known.inputs) + rng.choice([0, 0, 0, 0, 1, -1]))
            descs = [Desc((), rng.choice(["NCHW", "NHWC", "ND"])) for _ in inputs]
            ops.append(op(f"n{len(ops)}", type, *inputs, ins=descs, **attrs))
    for start in range(0, len(ops), 300):
        analysis = analyse(write(SOURCES + ops[start : start + 300]))
        assert ("information", "internal-error") not in findings(analysis)
