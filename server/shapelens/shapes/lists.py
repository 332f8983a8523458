"""Lists of numbers as files write them."""

from collections.abc import Sequence
from typing import TypeVar

from shapelens.shapes.dims import Dim
from shapelens.shapes.tensor import Shape

T = TypeVar("T")


def whole(dims: Sequence[Dim] | None) -> tuple[int, ...] | None:
    """The dims, if all are numbers."""
    numbers = tuple([dim for dim in dims or () if isinstance(dim, int)])
    return numbers if dims is not None and len(numbers) == len(dims) else None


def paired(flat: Sequence[T]) -> tuple[tuple[T, T], ...]:
    """Each element at an even position with the next."""
    return tuple(zip(flat[::2], flat[1::2], strict=True))


def fitted(numbers: Sequence[int], count: int, default: T) -> tuple[int | T, ...]:
    """A list cut to `count`, or filled with its last value; with `default` if it is empty."""
    return (*numbers, *[numbers[-1] if numbers else default] * (count - len(numbers)))[:count]


def filled_from(old: Sequence[Dim], new: Shape) -> Shape:
    """`new` with the old dim for each that is unknown, if the two are of one length."""
    return (
        tuple([was if dim is None else dim for was, dim in zip(old, new, strict=True)]) if len(old) == len(new) else new
    )
