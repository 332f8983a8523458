"""How a static shape lies in memory (src/shape.cpp, src/permutation.cpp). An order lists axes, outermost first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import prod
from typing import TypeAlias

from shapelens.dialects.migraphx.sizes import Size, dynamic, is_dynamic, low
from shapelens.shapes.dims import Dim, evaluate, mul, symbols
from shapelens.shapes.tensor import Shape, Tensor

Order: TypeAlias = Sequence[int] | None

_TYPICAL = 1 << 16  # stands for a symbol where strides are put in order


def arranged(dtype: str | None, lens: Iterable[Dim], order: Order) -> Tensor:
    """A tensor without gaps whose axes lie in this order."""
    shape = tuple(lens)
    strides: list[Dim] = [None] * len(shape)
    step: Dim = 1
    for axis in reversed(order or ()):
        strides[axis], step = step, mul(step, shape[axis])
    return Tensor(dtype, shape, strides=tuple(strides))


def standard(dtype: str | None, lens: Iterable[Dim]) -> Tensor:
    shape = tuple(lens)
    return arranged(dtype, shape, range(len(shape)))


def scalar(dtype: str | None, lens: Shape = (1,)) -> Tensor:
    return Tensor(dtype, lens, strides=(0,) * len(lens))


def fresh(dtype: str | None, sizes: Iterable[Size], *sources: Tensor) -> Tensor:
    """A standard tensor, or a dynamic one if any of its sources is."""
    return dynamic(dtype, sizes) if any(map(is_dynamic, sources)) else standard(dtype, map(low, sizes))


def like(x: Tensor, sizes: Iterable[Size] | None = None) -> Tensor:
    """A tensor without gaps in the layout of `x`: MIGraphX's with_lens."""
    if is_dynamic(x):
        return x if sizes is None else dynamic(x.dtype, sizes)
    return arranged(x.dtype, x.shape or () if sizes is None else map(low, sizes), order_of(x))


def repacked(x: Tensor) -> Tensor:
    """The same lens without gaps or repeats. A broadcast has no layout worth keeping."""
    return standard(x.dtype, x.shape or ()) if is_broadcast(x) else like(x)


@lru_cache(maxsize=4096)
def _numbers(dims: Shape | None) -> tuple[int, ...] | None:
    values = [evaluate(dim, dict.fromkeys(symbols(dim), _TYPICAL)) for dim in dims or ()]
    numbers = tuple([value for value in values if isinstance(value, int)])
    return numbers if dims is not None and len(numbers) == len(dims) else None


def _axes(x: Tensor) -> list[tuple[int, int]] | None:
    """The stride and length of each axis, if all are known."""
    strides, lens = _numbers(x.strides), _numbers(x.shape)
    return None if strides is None or lens is None else list(zip(strides, lens, strict=True))


def strides_of(x: Tensor) -> Shape:
    return (None,) * (x.rank or 0) if x.strides is None else x.strides


def order_of(x: Tensor) -> Order:
    axes = _axes(x)
    return None if axes is None else tuple(sorted(range(len(axes)), key=axes.__getitem__, reverse=True))


def common_order(tensors: Sequence[Tensor]) -> Order:
    """The commonest order among those that are not broadcast; of several, the one nearest to standard."""
    orders = [order_of(x) for x in tensors if not is_broadcast(x)]
    if None in orders:
        return None
    votes = Counter(tuple(order or ()) for order in orders)
    return min(votes, key=lambda order: (-votes[order], order), default=tuple(range(tensors[0].rank or 0)))


def is_broadcast(x: Tensor) -> bool:
    return 0 in (x.strides or ())


def is_scalar(x: Tensor) -> bool:
    return x.strides is not None and all(stride == 0 for stride in x.strides)


def is_packed(x: Tensor) -> bool | None:
    """Whether each place in its memory holds one element."""
    axes = _axes(x)
    if axes is None:
        return None
    count = prod(length for _, length in axes)
    space = 1 + sum(stride * (length - 1) for stride, length in axes)
    return count == space and (count == 1 or any(stride == 1 for stride, _ in axes))


def is_transposed(x: Tensor) -> bool:
    """Dims of 1 and broadcast ones do not count."""
    strides = [stride for stride, length in _axes(x) or () if stride and length != 1]
    return strides != sorted(strides, reverse=True)


def is_standard(x: Tensor) -> bool | None:
    return is_packed(x) and not is_transposed(x)
