"""Sizes that meet a proof's conditions."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from heapq import heappop, heappush
from itertools import combinations
from math import log
from typing import Literal, TypeAlias

from shapelens.sizes.comparisons import MAX_REGIONS, meeting, value_at
from shapelens.sizes.factors import names_in
from shapelens.sizes.proof import Proof
from shapelens.sizes.region import Region
from shapelens.sizes.sets import HORIZON, Sizes

_MOST_TRIED = 600
_MOST_SOLVED = 24  # points from which a condition is solved, and not only stepped towards
_KEPT_MOVES = 100.0  # added to the distance if the batch or the channels change
_EQUALS_PART = 1.0  # and if two sizes that were equal no longer are

Direction = Literal[-1, 0, 1]
_Point: TypeAlias = Mapping[str, int]


def nearest(proof: Proof, sizes: Mapping[str, int], direction: Direction = 0) -> dict[str, int] | None:
    """The accepted sizes nearest to these. A symbol that they do not name stays open.

    Distance is by ratio, and grows faster than it, so axes that must move together share the way. The batch and the
    channels stay if they can, and equal sizes stay equal if that is not much further. With a direction, no size but
    the batch and the channels moves the other way.
    """
    return _Search(proof, sizes, direction).run()


class _Search:
    def __init__(self, proof: Proof, sizes: _Point, direction: Direction) -> None:
        self._proof = proof
        self._start = {name: sizes[name] for name in proof.names if name in sizes}
        self._kept = _batch_and_channels(proof)
        self._ways = {name: 0 if name in self._kept else direction for name in self._start}
        moving = [name for name in self._start if name not in self._kept]
        self._equals = [(a, b) for a, b in combinations(moving, 2) if sizes[a] == sizes[b]]
        self._heap: list[tuple[float, int, tuple[int, ...]]] = []
        self._seen: set[tuple[int, tuple[int, ...]]] = set()

    def run(self) -> dict[str, int] | None:
        regions = self._proof.solver.regions
        for index, region in enumerate(regions):
            self._offer(index, self._snapped(region, self._start))
        for tried in range(_MOST_TRIED):
            if not self._heap:
                return None
            index, point = self._pop()
            broken = self._proof.broken_by(point)
            if broken is None:
                return self._tightened(point)
            region, names = regions[index], sorted(broken.names)
            if tried < _MOST_SOLVED:
                for found in self._leaps(region, point, names, first=tried < len(regions)):
                    self._offer(index, found)
            for name in names:
                step = max(abs(point[name] - self._start[name]) // 8, 1)
                for size in (region[name].at_least(point[name] + step), region[name].at_most(point[name] - step)):
                    self._offer(index, None if size is None else {**point, name: size})
        left = (self._pop()[1] for _ in range(len(self._heap)))
        return next((self._tightened(point) for point in left if self._proof.broken_by(point) is None), None)

    def _tightened(self, point: dict[str, int]) -> dict[str, int]:
        """Long steps overshoot, so each size goes back by halves while that is accepted and nearer."""
        for name, start in self._start.items():
            step = abs(point[name] - start) // 2
            while step:
                back = {**point, name: point[name] + (step if start > point[name] else -step)}
                fits = step <= abs(point[name] - start) and self._proof.broken_by(back) is None
                if fits and self._distance(back) < self._distance(point):
                    point = back
                else:
                    step //= 2
        return point

    def _pop(self) -> tuple[int, dict[str, int]]:
        _, index, key = heappop(self._heap)
        return index, dict(zip(self._start, key, strict=True))

    def _offer(self, index: int, point: _Point | None) -> None:
        if point is None:
            return
        point = _completed(self._proof.solver.regions[index], point)
        if any(point[name] < 1 or way * (point[name] - self._start[name]) < 0 for name, way in self._ways.items()):
            return
        if (index, key := tuple(point[name] for name in self._start)) not in self._seen:
            self._seen.add((index, key))
            heappush(self._heap, (self._distance(point), index, key))

    def _distance(self, point: _Point) -> float:
        moved = {name: log(point[name] / max(size, 1)) for name, size in self._start.items() if point[name] != size}
        parted = any(point[a] != point[b] for a, b in self._equals)
        return sum(x * x for x in moved.values()) + _KEPT_MOVES * len(self._kept & set(moved)) + _EQUALS_PART * parted

    def _snapped(self, region: Region, point: _Point) -> _Point | None:
        found = {}
        for name, size in point.items():
            sizes = region[name]
            if (snapped := [sizes.nearest, sizes.at_least, sizes.at_most][self._ways[name]](size)) is None:
                return None
            found[name] = snapped
        return _completed(region, found)

    def _leaps(self, region: Region, point: _Point, names: list[str], *, first: bool) -> Iterator[_Point | None]:
        """Steps would pass over the few sizes that give a product, and take long to reach a far limit."""
        for name in names:
            yield from self._solved(region, point, [name])
        if not first:
            return
        # Whatever a product must be, one or two of its factors can make it up when the others are least.
        least = {**point, **{name: region[name].first for name in names}}
        for free in [*combinations(names, 1), *combinations(names, 2)]:
            for base in (point, least):
                yield from self._solved(region, base, free)
        for way in (-1, 1):
            yield self._scaled(region, point, [name for name in names if name not in self._kept], way)

    def _solved(self, region: Region, point: _Point, free: Iterable[str]) -> Iterator[_Point | None]:
        """The solutions for some symbols, with the others held where they are."""
        back = {name: self._start[name] for name in free}
        held = {name: Sizes.listed([size]) for name, size in point.items() if name not in back}
        parts = [Region({**region.sizes, **held})]
        for joint in self._proof.solver.joint:
            if joint.names & back.keys():
                met = ((part, meeting(joint.choice, part)) for part in parts)
                parts = [one for part, found in met for one in ([part] if found is None else found)][:MAX_REGIONS]
        return (self._snapped(part, {**point, **back}) for part in parts)

    def _scaled(self, region: Region, point: _Point, names: list[str], way: int) -> _Point | None:
        """The first accepted sizes in the same proportions, found by halving."""
        longest = max((point[name] for name in names), default=1)

        def at(step: int) -> _Point | None:
            scaled = {name: max(point[name] * (longest + way * step) // longest, 1) for name in names}
            return self._snapped(region, {**point, **scaled})

        def is_past(step: int) -> bool:
            found = at(step)
            return found is None or self._proof.broken_by(found) is None

        return at(bisect_left(range(HORIZON // 2 if way > 0 else longest - 1), True, key=is_past))


def _completed(region: Region, point: _Point) -> _Point:
    known = dict(point)
    for name, value in reversed(list(region.equal.items())):
        if name in known and names_in(value) <= known.keys():
            known[name] = value_at(value, known)
    return known


def _batch_and_channels(proof: Proof) -> set[str]:
    """Without a layout, an image is taken to have its channels first."""
    kept: set[str] = set()
    for name, port in proof.net.named_inputs().items():
        shape, layout = proof.inputs.get(name, ()), port.site.output(port.output).layout
        letters = layout if layout and len(layout) == len(shape) else "NC"[: (len(shape) > 1) + (len(shape) > 3)]
        for letter, dim in zip(letters, shape, strict=False):
            if letter in "NC" and dim is not None:
                kept |= names_in(dim)
    return kept
