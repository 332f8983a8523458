"""Broadcasting, matmul and einsum."""

import random

import numpy as np
import pytest

from shapelens.shapes.broadcast import broadcast, broadcast_to
from shapelens.shapes.einsum import einsum
from shapelens.shapes.failure import Side
from shapelens.shapes.matmul import matmul
from shapelens.shapes.tensor import UNKNOWN, Tensor
from tests.shapes.support import agree, counting, n, of, random_shape, refusal, s, tensor


@pytest.mark.parametrize(
    ("ours", "reference"),
    [
        (lambda a, b: broadcast([a, b]), np.add),
        (lambda a, b: broadcast_to(a, b.shape), lambda a, b: np.broadcast_to(a, b.shape)),
        (matmul, np.matmul),
        (lambda a, b: einsum("...ij,...j->...i", [a, b]), lambda a, b: np.einsum("...ij,...j->...i", a, b)),
        (lambda a, b: einsum("ba, aA", [a, b]), lambda a, b: np.einsum("ba, aA", a, b)),
        (lambda a, b: einsum("i...i,...", [a, b]), lambda a, b: np.einsum("i...i,...", a, b)),
    ],
)
def test_against_numpy(ours, reference):
    rng = random.Random(3)
    for _ in range(400):
        pair = [counting(*random_shape(rng, high=4)) for _ in range(2)]
        agree(lambda a, b: ours(of(a), of(b)), reference, *pair)


@pytest.mark.parametrize(
    ("a", "b", "result"),
    [
        ("n", 1, "n"),
        ("n", 4, 4),
        (None, 5, 5),
        (None, 1, None),
        ("n", None, None),
        ("s", "n", "max(n, s)"),
        ("n", "2*s", "2*s"),
        ("n", "n+1", "n+1"),
        (0, "n", 0),
    ],
)
def test_open_dims(a, b, result):
    assert broadcast([tensor(a), tensor(b)]) == broadcast([tensor(b), tensor(a)]) == tensor(result)


def test_a_clash_names_both_sides_and_goes_on():
    failure = refusal(broadcast, [tensor(1, 8, 56, 56, layout="NCHW"), tensor(1, 8, 54, 54)])
    assert failure.text == "Op needs heights that are equal or 1, but 'a' has 56 and 'b' has 54"
    assert failure.sides == (Side(0, 2), Side(1, 2), Side(0, 3), Side(1, 3))
    assert (failure.likely[0].shape, failure.certain[0].shape) == ((1, 8, 56, 56), (1, 8, None, None))


def test_unknown_rank_gives_unknown_rank():
    x = tensor(2, 3)
    assert broadcast([x, UNKNOWN]) == matmul(x, UNKNOWN) == einsum("...,...", [x, UNKNOWN]) == Tensor("float32")
    assert einsum("ij,jk->ik", [x, UNKNOWN]).shape == (2, None)


def test_matmul_options():
    assert matmul(tensor(n, 4, s), tensor(5, 4), transpose_a=True, transpose_b=True).shape == (n, s, 5)
    assert refusal(matmul, tensor(1, 2, 3), tensor(4, 3, 2), broadcast=False).sides == (Side(0, 0), Side(1, 0))
    failure = refusal(matmul, tensor(2, 3), tensor(4, 5))
    assert failure.text == "Op needs equal inner sizes, but 'a' has 3 and 'b' has 4 ([2, 3] by [4, 5])"
    assert failure.certain == (tensor(2, 5),)


@pytest.mark.parametrize("equation", ["i,j", "i.j", "ij->k", "ij->ii", "i1", "ij->i->j"])
def test_bad_equations(equation):
    assert refusal(einsum, equation, [tensor(2, 2)]).attribute == "equation"
