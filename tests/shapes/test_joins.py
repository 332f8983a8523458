import random

import numpy as np

from shapelens.shapes.joins import concat, split_even, split_sizes, stack, unstack
from shapelens.shapes.tensor import UNKNOWN
from tests.shapes.support import agree, counting, n, of, random_shape, refusal, s, tensor, vector


def test_joins_against_numpy():
    rng = random.Random(4)
    for _ in range(500):
        rank = rng.randint(0, 2)
        arrays = [counting(*random_shape(rng, rank, rank, (0, 1, 2, 2, 2)), start=10 * i) for i in range(3)]
        for ours, reference in ((concat, np.concatenate), (stack, np.stack)):
            result = agree(lambda xs, axis, f=ours: f([*map(of, xs)], axis), reference, arrays, rng.randint(-3, 2))
            assert result is None or result.value is not None


def test_splits_carry_values():
    x = counting(2, 6)
    assert split_even(of(x), -1, 3) == [*map(of, np.split(x, 3, -1))]
    assert split_sizes(of(x), 1, (1, -1, 2), infer=True) == [*map(of, np.split(x, [1, 4], 1))]
    assert unstack(of(x), 1, 6) == [*map(of, x.T)]


def test_open_dims_and_partly_known_values():
    assert concat([tensor(n, 2), tensor(s, None)], 0).shape == (n + s, 2)
    assert concat([tensor(n, 2), UNKNOWN], 0).shape == (None, 2)
    assert concat([vector(n), tensor(1, dtype="int64"), vector(-1)], 0) == vector(n, None, -1)
    assert split_even(tensor("2*n"), 0, 2) == [tensor(n)] * 2
    assert [part.shape for part in split_even(tensor(7), 0, 3, last_smaller=True)] == [(3,), (3,), (1,)]


def test_a_failed_concat_goes_on_with_its_first_input():
    failure = refusal(concat, [tensor(1, 8, 56, 5, layout="NCHW"), tensor(1, 4, 54, 5)], 1)
    assert failure.text == "Op needs equal heights, but 'a' has 56 and 'b' has 54"
    assert (failure.input, failure.likely[0].shape, failure.certain[0].shape) == (1, (1, 12, 56, 5), (1, 12, None, 5))


def test_splits_that_do_not_fit():
    assert refusal(split_even, tensor(7), 0, 2).certain == (tensor(None),) * 2
    assert refusal(split_even, tensor(7), 0, 10**9).code == "limit-exceeded"
    assert refusal(split_sizes, tensor(7), 0, (3, 3)).likely == (tensor(3),) * 2
    assert refusal(split_sizes, tensor(7), 0, (8, -1), infer=True).code == "shape-mismatch"
    assert refusal(split_sizes, tensor(7), 0, (8, -1), source=1).code == "invalid-input"
    assert refusal(unstack, tensor(3, 2), 0, 2).likely == (tensor(2),) * 2
