import random

import numpy as np
import pytest

from shapelens.shapes.blocks import depth_to_space, space_to_depth
from shapelens.shapes.reduce import reduce, reduce_unknown
from shapelens.shapes.reshape import flatten, pad, reshape, squeeze, tile, to_matrix, transpose, unsqueeze
from shapelens.shapes.tensor import UNKNOWN
from tests.shapes.support import agree, counting, h, n, of, random_shape, refusal, s, tensor


@pytest.mark.parametrize(
    ("ours", "reference", "settings"),
    [
        (reshape, np.reshape, (-1, 0, 1, 2, 3, 6)),
        (transpose, np.transpose, (0, 1, 2, -1)),
        (unsqueeze, np.expand_dims, (0, 1, 2, -1)),
        (lambda x, axes: reduce(x, axes, op="add", unique=True), np.sum, (0, 1, 2, -1)),
        (
            lambda x, axes: reduce(x, axes, True, op="mul", unique=True),
            lambda x, axes: np.prod(x, axes, keepdims=True),
            (0, 1, -1),
        ),
    ],
)
def test_against_numpy(ours, reference, settings):
    rng = random.Random(5)
    for _ in range(500):
        x = counting(*random_shape(rng, low=1, sizes=(1, 2, 3)), start=1)
        result = agree(lambda x, setting: ours(of(x), setting), reference, x, random_shape(rng, sizes=settings))
        assert result is None or result.value is not None


@pytest.mark.parametrize(
    ("shape", "target", "result"),
    [
        ((n, 3, 4), (-1, 12), (n, 12)),
        ((n, s, 384), (n, s, -1, 32), (n, s, 12, 32)),
        ((n, h // 2, 8), (-1, h // 2), (8 * n, h // 2)),
        ((None, 3, 4), (0, -1), (None, 12)),
        ((None, 3, 4), (-1, 4), (None, 4)),
        ((2, 3, 4), (None, 4), (6, 4)),
        ((2, 3, 4), (None, -1), (None, None)),
        ((n, 3, 4), (n, 13), (n, 13)),  # an empty batch fits
    ],
)
def test_reshape_with_open_dims(shape, target, result):
    assert reshape(tensor(*shape), target, zero_copies=True).shape == result


def test_reshape_proves_a_wrong_count():
    assert refusal(reshape, tensor(2, 3), (4, 2)).text == "Op needs 8 elements for [4, 2], but 'a' has 6: [2, 3]"
    assert "a multiple of 4 elements" in refusal(reshape, tensor(2, 3), (4, -1)).text
    assert refusal(reshape, tensor(None, 12), (5, 5)).likely == (tensor(5, 5),)
    assert refusal(reshape, tensor(6), (1, 0), zero_copies=True, source=1).code == "invalid-input"
    assert refusal(reshape, UNKNOWN, (1,) * 65).code == "limit-exceeded"


def test_flatten_and_squeeze():
    x = tensor(n, 1, 3, 4)
    assert [flatten(x, 1).shape, flatten(x, 1, 1).shape] == [(n, 12), (n, 1, 1, 3, 4)]
    assert [to_matrix(x, 0).shape, to_matrix(x, -1).shape] == [(1, 12 * n), (3 * n, 4)]
    assert [squeeze(x, [0, 1]).shape, squeeze(x).shape] == [(3, 4), None]
    assert squeeze(of(counting(1, 2, 1))) == of(counting(2))
    assert refusal(squeeze, x, [2]).text == "Op needs size 1 on axis 2, but 'a' has 3"


def test_transpose_moves_the_layout():
    assert transpose(tensor(n, 3, 8, 9, layout="NCHW"), (0, 2, 3, 1)) == tensor(n, 8, 9, 3, layout="NHWC")
    assert transpose(UNKNOWN, (1, 0)).shape == (None, None)


def test_tile_and_pad():
    assert tile(of(counting(2, 2)), (2, 3)) == of(np.tile(counting(2, 2), (2, 3)))
    assert tile(of(counting(2)), (10**12,)) == tensor(2 * 10**12, dtype="int64")._replace(bounds=(0, 1))
    assert pad(tensor(n, 4, 4), [(1, 2), (-1, 0), (None, 0)]).shape == (n + 3, 3, None)
    assert refusal(pad, tensor(4), [(-3, -2)]).code == "shape-mismatch"
    assert refusal(pad, tensor(4), [(-1, 0)], negative=False, source=1).code == "invalid-input"
    assert refusal(tile, tensor(4), (1, 2)).code == "rank-mismatch"


def test_block_moves():
    x = tensor(n, 8, h, 3)
    assert depth_to_space(x, 2, 1, (2, 3)) == tensor(n, 2, 2 * h, 6)
    assert space_to_depth(tensor(n, 2, 2 * h, 6), 2, 1, (2, 3)) == x
    assert refusal(space_to_depth, x, 2, 1, (2, 3)).certain == (tensor(n, 32, h // 2, None),)
    assert refusal(depth_to_space, x, 0, 1, (2, 3), source="blocksize").attribute == "blocksize"


def test_reducing_what_is_not_known():
    assert reduce(UNKNOWN, None).shape == ()
    assert reduce_unknown(tensor(1, 3), None, True).shape == (1, None)
    assert reduce_unknown(tensor(2, 3), 1, False).shape == (None,)
