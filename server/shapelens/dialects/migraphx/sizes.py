"""Dynamic shapes, whose dims are ranges and which have no strides.

A dynamic tensor keeps its sizes in `extra`, and its `shape` is unknown where a size is a range. A static one has
`strides`. With neither, which of the two it is is not known.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias, cast

from shapelens.shapes.checks import limit_rank
from shapelens.shapes.dims import Dim, differ, less, show
from shapelens.shapes.requirements import below, unequal, unstated
from shapelens.shapes.tensor import Tensor

UNBOUNDED = 2**64 - 1
_VAST = 2**62  # arithmetic on an unbounded end wraps around in MIGraphX, so such an end proves nothing


@dataclass(frozen=True, slots=True)
class Range:
    low: int
    high: int
    optimals: tuple[int, ...] = ()  # sizes to tune for; kept, but never compared


Size: TypeAlias = Dim | Range
Sizes: TypeAlias = tuple[Size, ...]

ANY_SIZE = Range(0, UNBOUNDED)


def low(size: Size) -> Dim:
    return size.low if isinstance(size, Range) else size


def high(size: Size) -> Dim:
    return size.high if isinstance(size, Range) else size


def between(least: Dim, most: Dim) -> Size:
    if least == most:
        return least
    return Range(least, min(most, UNBOUNDED)) if isinstance(least, int) and isinstance(most, int) else None


def lift(rule: Callable[[list[Dim]], Dim], sizes: Iterable[Size]) -> Size:
    """Applies a rule to the least sizes, and again to the greatest."""
    given = list(sizes)
    return between(rule([low(size) for size in given]), rule([high(size) for size in given]))


def is_dynamic(x: Tensor) -> bool:
    return x.extra is not None


def is_static(x: Tensor) -> bool:
    return x.strides is not None


def sizes_of(x: Tensor) -> Sizes:
    return x.shape or () if x.extra is None else cast(Sizes, x.extra)


def dynamic(dtype: str | None, sizes: Iterable[Size]) -> Tensor:
    given = tuple(sizes)
    if not given:
        return Tensor(dtype, (), strides=())
    return Tensor(dtype, tuple([None if isinstance(size, Range) else size for size in given]), extra=given)


def open_shape(dtype: str | None, rank: Dim) -> Tensor:
    """A tensor whose lens come at run time."""
    if not isinstance(rank, int):
        return Tensor(dtype)
    limit_rank(rank)
    return dynamic(dtype, [ANY_SIZE] * rank)


def sizes_differ(a: Size, b: Size) -> bool:
    """Whether the two are provably not the same dim or range."""
    if not (isinstance(a, Range) or isinstance(b, Range)):
        return differ(a, b)
    ends = high(a), high(b)
    if not all(isinstance(end, int) for end in ends):
        return False
    return low(a) != low(b) or (ends[0] != ends[1] and all(less(end, _VAST) for end in ends))


def disjoint(a: Size, b: Size) -> bool:
    return bool(less(high(a), low(b)) or less(high(b), low(a)))


def unequal_sizes(a: Size, b: Size) -> bool:
    """For a check: where they may be the same dim, they are required to."""
    if not (isinstance(a, Range) or isinstance(b, Range)):
        return unequal(a, b)
    unstated(low(a), low(b))
    return sizes_differ(a, b)


def cannot_meet(a: Size, b: Size) -> bool:
    """For a check: where they may overlap, they are required to."""
    if not (isinstance(a, Range) or isinstance(b, Range)):
        return unequal(a, b)
    return any(high(x) != UNBOUNDED and below(high(x), low(y)) for x, y in ((a, b), (b, a)))


def intersection(a: Size, b: Size) -> Size:
    """The sizes that both allow, given that there are some."""
    if isinstance(a, Range) and isinstance(b, Range):
        return between(max(a.low, b.low), min(a.high, b.high))
    return b if isinstance(a, Range) else a


def show_size(size: Size) -> str:
    if isinstance(size, Range):
        return f"{size.low}..{'' if size.high == UNBOUNDED else size.high}"
    return show(size)


def show_sizes(sizes: Iterable[Size]) -> str:
    return f"[{', '.join(map(show_size, sizes))}]"
