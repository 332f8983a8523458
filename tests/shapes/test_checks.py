from shapelens.shapes.checks import normalise_axes, normalise_axis, require_dim, require_rank, same_dtype, same_shape
from shapelens.shapes.compare import contradicts, merge_tensors, relax
from shapelens.shapes.dims import symbol
from shapelens.shapes.failure import Side
from shapelens.shapes.tensor import UNKNOWN
from tests.shapes.support import n, refusal, s, tensor, vector


def test_axes():
    assert [normalise_axis(-1, 3), normalise_axis(2, 3), normalise_axis(-1, None)] == [2, 2, -1]
    assert refusal(normalise_axis, 3, 3, source="axis").text == "Op needs an axis from -3 to 2, but it is 3"
    assert refusal(normalise_axes, [1, -2], 3, source=1).code == "invalid-input"


def test_rank_and_dim():
    assert require_rank(UNKNOWN, 2).shape == (None, None)
    assert refusal(require_rank, tensor(2), min=2, input=1).text == "Op needs rank 2 or more, but 'b' has rank 1: [2]"
    assert require_dim(tensor(n), 0, 4) == 4
    failure = refusal(require_dim, tensor(1, 3, layout="NC"), -1, 4, other=Side(1, 0))
    assert failure.text == "Op needs 4 channels to match 'b', but 'a' has 3"
    assert failure.sides == (Side(1, 0), Side(0, 1))


def test_same_shape_blames_the_input_that_gave_the_dim():
    assert same_shape([UNKNOWN, tensor(n, None), tensor(2, s)]).shape == (2, s)
    failure = refusal(same_shape, [tensor(None, 2), tensor(3, 2), tensor(4, 2)], [1, 2, 3])
    assert failure.text == "Op needs equal sizes on axis 0, but 'c' has 3 and 'd' has 4"
    assert refusal(same_shape, [tensor(2), tensor(2, 1)]).code == "rank-mismatch"


def test_same_dtype():
    assert same_dtype([UNKNOWN, tensor()]) == "float32"
    failure = refusal(same_dtype, [UNKNOWN, tensor(), vector(1)])
    assert failure.text == "Op needs equal types, but 'b' is float32 and 'c' is int64"


def test_a_record_fills_in_only_what_is_unknown():
    inferred = tensor(n, None, symbol("count", hidden=True), 3, dtype=None)
    assert merge_tensors(inferred, tensor(1, 2, s, 4)) == tensor(n, 2, s, 3)
    assert merge_tensors(UNKNOWN, tensor(2)) == tensor(2)
    assert merge_tensors(vector(7), tensor(1, 1)) == vector(7)


def test_contradiction_needs_proof():
    assert not contradicts(tensor(n, None), tensor(s, 2)) and not contradicts(UNKNOWN, tensor(1))
    assert all(contradicts(tensor(2), other) for other in (tensor(3), tensor(2, 1), vector(1, 2)))


def test_relax_keeps_what_branches_share():
    assert relax(tensor(n, 2), tensor(n, 3)) == tensor(n, None)
    assert relax(tensor(2), tensor(2, 2, dtype="bool")) == UNKNOWN
    assert relax(vector(1, 2), vector(1, 3)) == vector(1, None)
