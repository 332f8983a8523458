import pytest

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.ops import rules
from tests.dialects.tensorflow.graphs import const, ints, node, op, placeholder, shape_list, sound, types, verdicts

INT = "DT_INT32"
GIVEN = (
    placeholder("x", 2, 3, 4)
    + placeholder("open", -1, 4, 6)
    + placeholder("image", 1, 4, 6, 8)
    + placeholder("m", 3, 4)
    + placeholder("v", 4)
    + placeholder("ids", 5, dtype=INT)
    + const("zero", ())
    + ints("0", 0)
    + ints("1", 1)
    + ints("5", 5)
    + node("ref", "VariableV2", dtype="DT_FLOAT", shape=(3, 4))
    + node("handle", "VarHandleOp", dtype="DT_FLOAT", shape=(3, 4))
)


def with_ints(kind, *inputs, **attrs):
    """Lists among the inputs become constants."""
    text, names = "", []
    for index, given in enumerate(inputs):
        names.append(given if isinstance(given, str) else f"c{index}")
        if isinstance(given, list):
            rows = given and isinstance(given[0], list)
            flat = [number for row in given for number in row] if rows else given
            text += ints(names[-1], flat, (len(given), 2) if rows else None)
    has_type = "T" in opdefs.lookup(kind).attrs
    return text + (op if has_type else node)("y", kind, *names, **attrs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (with_ints("AddV2", "x", "v"), "float32[2, 3, 4]"),
        (with_ints("Less", "m", "zero"), "bool[3, 4]"),
        (with_ints("Bitcast", "v", type="DT_UINT8"), "uint8[4, 4]"),
        (with_ints("MatMul", "m", "m", transpose_b=True), "float32[3, 3]"),
        (with_ints("BatchMatMulV2", "x", "m", adj_x=True), "float32[2, 4, 4]"),
        (with_ints("Einsum", "x", "m", equation="abc,bc->ca", N=2), "float32[4, 2]"),
        (with_ints("BiasAdd", "open", "v", data_format="NCHW"), "float32[open_0, 4, 6]"),
        (with_ints("Reshape", "open", [-1, 8]), "float32[3 * open_0, 8]"),
        (with_ints("Squeeze", "open"), "float32[...]"),
        (with_ints("Transpose", "x", [2, 0, 1]), "float32[4, 2, 3]"),
        (with_ints("ConcatV2", "x", "x", "1", N=2), "float32[2, 6, 4]"),
        (with_ints("SplitV", "x", [1, -1], "1", num_split=2, Tlen=INT), "float32[2, 1, 4]"),
        (with_ints("Pad", "m", [[1, 2], [0, 1]]), "float32[6, 5]"),
        (with_ints("Tile", "m", [2, 1]), "float32[6, 4]"),
        (with_ints("SpaceToDepth", "image", block_size=2), "float32[1, 2, 3, 32]"),
        (with_ints("SpaceToBatchND", "image", [2, 4], [[0, 0], [1, 1]]), "float32[8, 2, 2, 8]"),
        (with_ints("OneHot", "ids", "5", "zero", "zero", TI=INT), "float32[5, 5]"),
        (with_ints("Mean", "x", [0, -1], keep_dims=True), "float32[1, 3, 1]"),
        (with_ints("ArgMax", "x", "1"), "int64[2, 4]"),
        (with_ints("TopKV2", "x", "1"), "float32[2, 3, 1]"),
        (with_ints("Where", "x"), "int64[?, 3]"),
        (with_ints("ListDiff", [0, 1, 2], [1], T=INT), "int32[2]"),
        (with_ints("Unique", [4, 4, 1, 4], T=INT), "int32[2]"),
        (with_ints("Slice", "x", [0, 1, 0], [1, -1, 2], Index=INT), "float32[1, 2, 2]"),
        (with_ints("StridedSlice", "x", [1], [2], [1], shrink_axis_mask=1, Index=INT), "float32[3, 4]"),
        (with_ints("GatherV2", "x", "ids", "1", Tparams="DT_FLOAT", Tindices=INT, Taxis=INT), "float32[2, 5, 4]"),
        (with_ints("ResizeBilinear", "image", [7, 9]), "float32[1, 7, 9, 8]"),
        (with_ints("Range", "0", "5", "1"), "int32[5]"),
        (with_ints("MatrixDiag", "m"), "float32[3, 4, 4]"),
        (with_ints("ReadVariableOp", "handle", dtype="DT_FLOAT"), "float32[3, 4]"),
        (with_ints("ResourceGather", "handle", "ids", dtype="DT_FLOAT", Tindices=INT), "float32[5, 4]"),
        (with_ints("ApplyMomentum", "ref", "ref", "zero", "m", "zero"), "float32[3, 4]"),
        (with_ints("Merge", "x", "open", N=2), "float32[?, ?, ?]"),
        (with_ints("Enter", "x", frame_name="f"), "float32[...]"),
        (with_ints("Enter", "x", frame_name="f", is_constant=True), "float32[2, 3, 4]"),
    ],
)
def test_shapes(text, expected):
    assert sound(GIVEN + text)["y"] == expected


@pytest.mark.parametrize(
    ("text", "severity", "code"),
    [
        (with_ints("AddN", "x", "m", N=2), "error", "rank-mismatch"),
        (with_ints("MatMul", "m", "m"), "error", "shape-mismatch"),
        (with_ints("BatchMatMul", "x", "m", adj_x=True), "error", "rank-mismatch"),
        (with_ints("BiasAdd", "image", "v"), "error", "shape-mismatch"),
        (with_ints("FusedBatchNormV3", "image", *"vvvv", U="DT_FLOAT"), "error", "shape-mismatch"),
        (with_ints("Reshape", "x", [0, 12]), "error", "shape-mismatch"),
        (with_ints("Reshape", "open", [5, 7]), "error", "shape-mismatch"),
        (with_ints("Fill", [2, -1], "zero"), "error", "invalid-input"),
        (with_ints("Pad", "m", [[0, -1], [0, 0]]), "error", "invalid-input"),
        (with_ints("Range", "5", "0", "1"), "error", "invalid-input"),
        (with_ints("Sum", "m", [2]), "error", "invalid-input"),
        (with_ints("TopKV2", "x", "5"), "error", "shape-mismatch"),
        (with_ints("MatrixInverse", "m"), "error", "shape-mismatch"),
        (with_ints("ReadVariableOp", "handle", dtype=INT), "error", "type-mismatch"),
        (with_ints("ApplyGradientDescent", "ref", "zero", "x"), "error", "rank-mismatch"),
        (with_ints("Transpose", "m", [0, 0]), "warning", "invalid-input"),
        (with_ints("Cumsum", "m", "5"), "warning", "invalid-input"),
        (with_ints("Slice", "v", [2], [3], Index=INT), "warning", "shape-mismatch"),
    ],
)
def test_refusals_at_import_and_when_run(text, severity, code):
    assert verdicts(GIVEN + text) == [(severity, code, "y")]


def test_what_only_symbols_disprove_is_a_warning():
    text = GIVEN + op("twice", "ConcatV2", "open", "open", "0", N=2) + placeholder("odd", 3, 4, 6)
    assert verdicts(text + op("y", "AddN", "twice", "odd", N=2)) == [("warning", "shape-mismatch", "y")]


def test_an_open_batch_flows_through_shape_values():
    text = (
        GIVEN
        + op("shape", "Shape", "open")
        + ints("begin", [0])
        + ints("end", [1])
        + op("batch", "StridedSlice", "shape", "begin", "end", "end", T=INT, Index=INT, shrink_axis_mask=1)
        + op("dims", "Pack", "batch", "5", T=INT, N=2)
    )
    assert sound(text + op("y", "Fill", "dims", "zero"))["y"] == "float32[open_0, 5]"


def test_a_default_does_not_fold():
    text = GIVEN + ints("sizes", [2, 3]) + node("fed", "PlaceholderWithDefault", "sizes", dtype=INT, shape=(2,))
    assert sound(text + op("y", "Fill", "fed", "zero"))["y"] == "float32[?, ?]"


def test_lists_arrays_and_queues_carry_their_elements():
    found = sound(
        GIVEN
        + ints("row", [3, 4])
        + node("list", "TensorListReserve", "row", "5", element_dtype="DT_FLOAT", shape_type=INT)
        + node("set", "TensorListSetItem", "list", "0", "m", element_dtype="DT_FLOAT")
        + ints("any", -1)
        + node("stack", "TensorListStack", "set", "any", element_dtype="DT_FLOAT", num_elements=5)
        + node("array", "TensorArrayV3", "5", dtype="DT_FLOAT", element_shape=(4,))
        + node("gather", "TensorArrayGatherV3", "array", "ids", "array:1", dtype="DT_FLOAT")
        + node("queue", "FIFOQueueV2", component_types=types("DT_FLOAT"), shapes=shape_list((7,)))
        + node("many", "QueueDequeueManyV2", "queue", "5", component_types=types("DT_FLOAT"))
        + const("prefix", (), dtype="DT_STRING")
        + const("spec", (1,), 'string_val: "100 8 0,50:-"', "DT_STRING")
        + node("restore", "RestoreV2", "prefix", "spec", "spec", dtypes=types("DT_FLOAT"))
    )
    expected = ["float32[5, 3, 4]", "float32[5, 4]", "float32[5, 7]", "float32[50, 8]"]
    assert [found[name] for name in ("stack", "gather", "many", "restore")] == expected


def test_every_rule_is_for_a_registered_operator():
    assert len(rules.names()) > 300
    assert [name for name in rules.names() if opdefs.lookup(name) is None] == []
