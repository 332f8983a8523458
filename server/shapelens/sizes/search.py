"""Sizes that meet a proof's conditions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from math import log
from typing import Literal

from shapelens.sizes.comparisons import value_at
from shapelens.sizes.proof import Proof
from shapelens.sizes.region import Region

_MOST_TRIED = 4000

Direction = Literal[-1, 0, 1]


def nearest(proof: Proof, sizes: Mapping[str, int], direction: Direction = 0) -> dict[str, int] | None:
    """The accepted sizes nearest to these, which name every symbol. With a direction, none moves the other way.

    Distance is by ratio, and grows faster than it, so axes that must move together share the way.
    """
    heap: list[tuple[float, int, tuple[int, ...]]] = []
    regions, names = proof.solver.regions, proof.names
    seen: set[tuple[int, tuple[int, ...]]] = set()

    def offer(index: int, point: Mapping[str, int | None]) -> None:
        found = _completed(regions[index], point)
        if found is None or any(direction * (found[name] - sizes[name]) < 0 for name in names):
            return
        if (index, key := tuple(found[name] for name in names)) not in seen:
            seen.add((index, key))
            heappush(heap, (sum(log(found[name] / max(sizes[name], 1)) ** 2 for name in names), index, key))

    for index, region in enumerate(regions):
        snap = {name: [region[name].nearest, region[name].at_least, region[name].at_most][direction] for name in names}
        offer(index, {name: snap[name](sizes[name]) for name in names})
    for _ in range(_MOST_TRIED):
        if not heap:
            break
        _, index, key = heappop(heap)
        point = dict(zip(names, key, strict=True))
        broken = proof.broken_by(point)
        if broken is None:
            return point
        for name in sorted(broken.names):
            for size in _steps(regions[index], name, point[name], sizes[name]):
                offer(index, {**point, name: size})
    return None


def _completed(region: Region, point: Mapping[str, int | None]) -> dict[str, int] | None:
    known = {name: size for name, size in point.items() if size is not None}
    if len(known) < len(point):
        return None
    for name, value in reversed(list(region.equal.items())):
        known[name] = value_at(value, known)
    return known


def _steps(region: Region, name: str, size: int, start: int) -> Iterator[int | None]:
    """Further from the start the steps grow, so that any distance is reached."""
    step = max(abs(size - start) // 8, 1)
    yield region[name].at_least(size + step)
    yield region[name].at_most(size - step)
