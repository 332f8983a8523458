"""A tensor with one axis changed or added, or with only its rank kept. An unknown rank stays unknown."""

from shapelens.shapes.dims import Dim
from shapelens.shapes.tensor import Tensor


def resized(x: Tensor, axis: int, size: Dim) -> Tensor:
    return x.with_shape(x.shape and (*x.shape[:axis], size, *x.shape[axis + 1 :]))


def inserted(x: Tensor, axis: int, size: Dim) -> Tensor:
    return x.with_shape(None if x.shape is None else (*x.shape[:axis], size, *x.shape[axis:]))


def rank_only(x: Tensor, more: int = 0) -> Tensor:
    """Unknown dims, `more` than `x` has."""
    return Tensor(x.dtype, None if x.rank is None else (None,) * (x.rank + more))
