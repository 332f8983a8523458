"""Sets of sizes that repeat with a period, from one limit to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import lcm
from typing import NamedTuple

HORIZON = 2**31 - 2  # sizes from here on are not told apart, as frameworks write "to the end" just above it


class Run(NamedTuple):
    """The sizes from `first` to `last` whose remainders are the bits of `mask`. Both ends are among them."""

    first: int
    last: int
    mask: int


def repeated(mask: int, period: int, longer: int) -> int:
    return mask * (((1 << longer) - 1) // ((1 << period) - 1))


def _up(mask: int, period: int, size: int) -> int:
    """The first size from this one on with a remainder of the mask, which is not empty."""
    ahead = (mask | mask << period) >> size % period
    return size + (ahead & -ahead).bit_length() - 1


def _down(mask: int, period: int, size: int) -> int:
    reach = period + size % period + 1
    return size - reach + ((mask | mask << period) & ((1 << reach) - 1)).bit_length()


@dataclass(frozen=True, slots=True)
class Sizes:
    """One set has many forms, so compare two with `same`."""

    period: int
    runs: tuple[Run, ...]  # ascending, and apart

    @staticmethod
    def of(period: int, runs: Iterable[tuple[int, int, int]]) -> Sizes:
        kept: list[Run] = []
        for low, high, mask in runs:
            first, last = (_up(mask, period, low), _down(mask, period, min(high, HORIZON))) if mask else (1, 0)
            if first > last:
                continue
            if kept and kept[-1].mask == mask and _up(mask, period, kept[-1].last + 1) == first:
                first = kept.pop().first
            kept.append(Run(first, last, mask))
        return Sizes(period if kept else 1, tuple(kept))

    @staticmethod
    def between(first: int, last: int = HORIZON, step: int = 1) -> Sizes:
        return Sizes.of(step, [(first, last, 1 << first % step)])

    @staticmethod
    def listed(sizes: Iterable[int]) -> Sizes:
        return Sizes.of(1, [(size, size, 1) for size in sorted(set(sizes))])

    def __bool__(self) -> bool:
        return bool(self.runs)

    def __contains__(self, size: int) -> bool:
        return any(run.first <= size <= run.last and run.mask >> size % self.period & 1 for run in self.runs)

    def __iter__(self) -> Iterator[int]:
        size = self.at_least(0)
        while size is not None:
            yield size
            size = self.at_least(size + 1)

    @property
    def first(self) -> int:
        return self.runs[0].first

    @property
    def last(self) -> int:
        return self.runs[-1].last

    @property
    def endless(self) -> bool:
        return self.last > HORIZON // 2

    @property
    def only(self) -> int | None:
        return self.first if self and self.first == self.last else None

    def at_least(self, size: int) -> int | None:
        run = next((run for run in self.runs if run.last >= size), None)
        return run and _up(run.mask, self.period, max(size, run.first))

    def at_most(self, size: int) -> int | None:
        run = next((run for run in reversed(self.runs) if run.first <= size), None)
        return run and _down(run.mask, self.period, min(size, run.last))

    def nearest(self, size: int) -> int:
        found = (self.at_least(size), self.at_most(size))
        return min((one for one in found if one is not None), key=lambda one: abs(one - size))

    def __and__(self, other: Sizes) -> Sizes:
        return other if self == ANY else self if other == ANY else self._with(other, lambda a, b: a & b)

    def __or__(self, other: Sizes) -> Sizes:
        return self if other <= self else self._with(other, lambda a, b: a | b)

    def __sub__(self, other: Sizes) -> Sizes:
        return self._with(other, lambda a, b: a & ~b)

    def __le__(self, other: Sizes) -> bool:
        return self == other or other == ANY or not self - other

    def same(self, other: Sizes) -> bool:
        return self <= other <= self

    def _with(self, other: Sizes, combine: Callable[[int, int], int]) -> Sizes:
        period = lcm(self.period, other.period)
        cuts = sorted({cut for run in (*self.runs, *other.runs) for cut in (run.first, run.last + 1)})
        spans = ((a, b - 1, combine(self._mask(a, period), other._mask(a, period))) for a, b in pairwise(cuts))
        return Sizes.of(period, spans)

    def _mask(self, size: int, period: int) -> int:
        mask = next((run.mask for run in self.runs if run.first <= size <= run.last), 0)
        return mask if period == self.period or not mask else repeated(mask, self.period, period)


ANY = Sizes.between(1)
NONE = Sizes(1, ())
