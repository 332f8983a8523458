"""Short ways to write tensors, and NumPy as the reference."""

import numpy as np
import pytest

from shapelens.shapes.dims import parse_dim, symbol
from shapelens.shapes.failure import Failure, with_names
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import constant

n, s, h = symbol("n"), symbol("s"), symbol("h")


def tensor(*dims, dtype="float32", layout=None):
    return Tensor(dtype, tuple(parse_dim(d) if isinstance(d, str) else d for d in dims), layout)


def vector(*elements, dtype="int64"):
    return constant(dtype, (len(elements),), elements)


def counting(*shape, start=0):
    return np.arange(start, start + np.prod(shape, dtype=int), dtype="int64").reshape(shape)


def of(array):
    array = np.asarray(array)
    return Tensor(array.dtype.name, array.shape, value=tuple(array.ravel().tolist()))


def refusal(function, *args, **options):
    """The failure, with `text` as a user would read it of a node Op(a, b, c, d)."""
    with pytest.raises(Failure) as caught:
        function(*args, **options)
    caught.value.text = with_names(caught.value.message, "Op", "abcd")
    return caught.value


def random_shape(rng, low=0, high=3, sizes=(1, 2, 3)):
    return tuple(rng.choice(sizes) for _ in range(rng.randint(low, high)))


def agree(ours, reference, *args):
    """Both refuse, or both give the same type, shape and elements."""
    try:
        expected = of(reference(*args))
    except (ValueError, IndexError):
        refusal(ours, *args)
        return
    result = ours(*args)
    assert result == (expected if result.value is not None else expected.plain()), args
    return result
