"""Other values for the uses that are no window: widths, groups, axes, layouts and written dims."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import Any

from shapelens.engine.site import Site
from shapelens.graph.uses import DimsUse, LayoutUse, NumberUse
from shapelens.repair import costs
from shapelens.repair.candidate import Symptom
from shapelens.shapes.tensor import Shape

_NEAR = 12  # nodes from the error within which an axis or an order is suspected
_MOST_GROUPS = 4096


def variants(
    site: Site, use: NumberUse | DimsUse | LayoutUse, symptom: Symptom, distance: int
) -> Iterator[tuple[float, str, Any]]:
    """Each value with its cost and role."""
    if isinstance(use, LayoutUse):
        yield from ((costs.LAYOUT, "layout", other) for other in use.others if distance == 0)
    elif isinstance(use, NumberUse):
        for cost, number in _numbers(site, use, symptom, distance):
            if number != use.value:
                yield cost, use.kind, number
    else:
        for cost, dims in _dims(site, use, symptom, distance):
            if dims != use.dims:
                yield cost, use.kind, dims


def sets_channels(use: NumberUse | DimsUse | LayoutUse) -> bool:
    return not isinstance(use, LayoutUse) and use.kind in ("width", "constant")


def _wanted(value: int, symptom: Symptom) -> list[int]:
    """What a number would be, if it were one of the sizes in dispute, a term of one, or a factor."""
    found = []
    for present, other in symptom.disputes:
        found.append(value + other - present)
        if present > 0 and value * other % present == 0:
            found.append(value * other // present)
    return [number for number in dict.fromkeys(found) if number > 0]


def _roundness(number: int) -> float:
    """Widths are mostly powers of two, or small multiples of one."""
    if number & (number - 1) == 0:
        return 0.0
    return next(cost for step, cost in costs.WIDTH_MULTIPLE_OF.items() if number % step == 0)


def _numbers(site: Site, use: NumberUse, symptom: Symptom, distance: int) -> Iterator[tuple[float, int]]:
    value = use.value
    first = site.inputs[0] if site.inputs else None
    if use.kind == "width":
        # A count of groups names no size that it wants, but round widths divide best.
        rounded = [
            step * (value // step + up) for step in (8, 32) for up in (0, 1) if distance <= _NEAR and value % step
        ]
        widths = dict.fromkeys(_wanted(value, symptom) or filter(None, rounded))
        yield from (
            (costs.WIDTH + _roundness(w) - _roundness(value) + abs(w - value) / max(w, value), w) for w in widths
        )
    elif use.kind == "scale":
        yield from ((costs.SCALE, scale) for scale in dict.fromkeys([*_wanted(value, symptom), 1, 2, 4]))
    elif use.kind == "axis" and distance <= _NEAR and first:
        yield from (
            (costs.AXIS + costs.PER_AXIS_FROM_CHANNELS * abs(axis - 1), axis) for axis in range(first.rank or 0)
        )
    elif use.kind == "group" and distance == 0 and first:
        sizes = [dim for dim in first.shape or () if isinstance(dim, int) and 0 < dim <= _MOST_GROUPS]
        counts = {count for size in sizes for count in range(1, size + 1) if size % count == 0}
        for count in sorted(counts, key=lambda count: (count != 1 and count not in sizes, abs(count - value)))[:16]:
            yield costs.GROUP + abs(count - value) / max(count, value, 1), count


def _dims(site: Site, use: DimsUse, symptom: Symptom, distance: int) -> Iterator[tuple[float, Shape]]:
    dims = use.dims
    if use.kind == "order":
        if distance <= _NEAR and len(dims) <= 4:
            yield from ((costs.ORDER, order) for order in permutations(range(len(dims))))
        return
    if use.kind == "reshape" and -1 not in dims and distance <= _NEAR:
        first = site.inputs[0] if site.inputs else None
        for axis in range(len(dims)):
            frozen_batch = axis == 0 and first is not None and first.dim(0) != dims[0]
            cost = costs.FREE_FROZEN_BATCH if frozen_batch else costs.FREE_DIM + costs.FREE_SOUND_BATCH * (axis == 0)
            yield cost, (*dims[:axis], -1, *dims[axis + 1 :])
    cost = costs.DIMS[use.kind]
    for present, other in symptom.disputes:
        places = [axis for axis, dim in enumerate(dims) if dim == present]
        yield from ((cost, (*dims[:axis], other, *dims[axis + 1 :])) for axis in places)
        if len(places) > 1:
            yield cost, tuple(other if dim == present else dim for dim in dims)
    others = dict(symptom.disputes)
    if len(others) > 2:
        yield cost, tuple(others.get(dim, dim) if isinstance(dim, int) else dim for dim in dims)
