import pytest

from tests.dialects.tensorflow.graphs import const, ints, node, op, placeholder, shape_list, sound, types, verdicts

GIVEN = (
    placeholder("tall", -1, 5, 3)
    + placeholder("square", 5, 5)
    + placeholder("sound", 1600, 2)
    + placeholder("text", dtype="DT_STRING")
    + placeholder("places", 3, dtype="DT_INT32")
    + placeholder("indices", -1, 2, dtype="DT_INT64")
    + placeholder("values", -1)
    + const("dense_shape", (2,), "int64_val: [7, 5]", "DT_INT64")
    + ints("length", [20])
    + ints("bins", 6)
)
SPARSE = ("indices", "values", "dense_shape")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (op("y", "Svd", "tall"), "[tall_0, 3] [tall_0, 5, 3] [tall_0, 3, 3]"),
        (op("y", "Svd", "tall", compute_uv=False), "[tall_0, 3] [0] [0]"),
        (op("y", "Qr", "tall", full_matrices=True), "[tall_0, 5, 5] [tall_0, 5, 3]"),
        (op("y", "SelfAdjointEigV2", "square"), "[5] [5, 5]"),
        (op("y", "MatrixTriangularSolve", "square", "tall"), "[tall_0, 5, 3]"),
        (op("y", "SparseTensorDenseMatMul", *SPARSE, "square"), "[7, 5]"),
        (op("y", "Einsum", "sound", equation="ij->jji", N=1), "[2, 2, 1600]"),
        (node("y", "RFFT", "tall", "length"), "[tall_0, 5, 11]"),
        (node("y", "DecodeWav", "text", desired_channels=1), "[?, 1] []"),
        (node("y", "AudioSpectrogram", "sound", window_size=480, stride=160), "[2, 8, 257]"),
        (op("y", "Substr", "text", "places", "places", T="DT_INT32"), "[3]"),
        (op("y", "DenseBincount", "places", "bins", "values", Tidx="DT_INT32"), "[6]"),
        (
            node("y", "UniformCandidateSampler", "indices", num_true=2, num_sampled=4, unique=True, range_max=9),
            "[4] [indices_0, 2] [4]",
        ),
    ],
)
def test_shapes(text, expected):
    found = [shape for name, shape in sound(GIVEN + text).items() if name.partition(":")[0] == "y"]
    assert " ".join(shape[shape.index("[") :] for shape in found) == expected


@pytest.mark.parametrize(
    "text",
    [
        op("y", "MatrixTriangularSolve", "square", "sound"),
        op("y", "SelfAdjointEigV2", "tall"),
        op("y", "SparseTensorDenseMatMul", *SPARSE, "sound"),
    ],
)
def test_refusals(text):
    assert verdicts(GIVEN + text) == [("error", "shape-mismatch", "y")]


def test_an_argument_of_a_dumped_graph_tells_what_it_holds():
    notes = {"_handle_dtypes": types("DT_FLOAT"), "_handle_shapes": shape_list((3, 4))}
    text = node("h", "_Arg", T="DT_RESOURCE", index=0, **notes) + node("y", "ReadVariableOp", "h", dtype="DT_FLOAT")
    assert sound(text)["y"] == "float32[3, 4]"
