"""Reshapes: each factor keeps its place in row-major order, which may leave a choice of dims for it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise
from itertools import product as combinations
from typing import NamedTuple

from shapelens.graph.flows import NewList, Regrouped, Swap
from shapelens.resizing.factors import Factor, Factors, Scene, Way, new_shape, quotient
from shapelens.shapes.dims import Dim, floordiv, mul, product, show
from shapelens.shapes.tensor import Shape, show_shape

MAX_WAYS = 256


class _Place(NamedTuple):
    factor: Factor
    whole: Dim = None  # the new size of the factor that it is cut from
    divisor: int = 1


def through_regrouped(scene: Scene, flow: Regrouped, *, swaps: bool) -> list[Way]:
    """The likeliest first. With `swaps`, a batch of 1 may also go where a transpose was folded away."""
    old, target, factors = scene.old(0), scene.result, scene.moved(0).factors
    bounds = [product(target[:axis]) for axis in range(len(target) + 1)]
    choices = [_places(scene, f, mul(product(old[: f.axis]), f.before), bounds) for f in factors]
    ruled = scene.site.suppose(tuple(moved and moved.tensor for moved in scene.inputs))
    present = ruled.outputs[0].shape if ruled.outputs and not ruled.refusal else None
    ways = []
    for places in islice(combinations(*choices), MAX_WAYS):
        result = tuple(place.factor for place in places)
        if all(a.axis <= b.axis for a, b in pairwise(result)) and (way := _way(scene, flow, result, present)):
            cut = [place for place in places if place.divisor > 1]
            misfits = [
                f"cuts {place.factor.name} into parts of {place.divisor}, but it is {place.whole} there"
                for place in cut
                if isinstance(place.whole, int) and place.whole % place.divisor
            ]
            parts = tuple((place.whole, place.divisor) for place in cut)
            ways.append(way._replace(parts=parts, misfit=next(iter(misfits), "")))
    if swaps and flow.operand is not None:
        ways += _swapped(scene, flow, bounds)
    if not ways:
        raise scene.refuse(f"to {show_shape(target)} leaves no place for {factors[0].name}")
    return ways


def _places(scene: Scene, factor: Factor, start: Dim, bounds: list[Dim]) -> list[_Place]:
    """`start` is the product of all that precedes the factor, and `bounds` are those products for the new dims."""
    end, target = mul(start, factor.size), scene.result
    places = [
        _Place(factor._replace(axis=axis, before=before))
        for axis, (low, high) in enumerate(pairwise(bounds))
        if (before := quotient(start, low)) is not None and quotient(high, end) is not None
    ]
    places.sort(key=lambda place: (target[place.factor.axis] != factor.size, place.factor.before != 1))
    if factor.batch:
        return places
    if not places:
        return _pieces(factor, start, bounds)
    # A size that fills just one window is cut into 1 and itself.
    axis = places[0].factor.axis
    windows = len(target) >= len(scene.old(0)) + 2 and 1 < axis < len(target) - 1
    if windows and target[axis - 1 : axis + 1] == (1, factor.size) and isinstance(factor.size, int) and factor.size > 1:
        places.append(_piece(factor, axis - 1, 1, 1, factor.size))
    return places


def _piece(factor: Factor, axis: int, before: Dim, size: Dim, divisor: int) -> _Place:
    return _Place(Factor(axis, before, size, floordiv(factor.new, divisor), factor.name), factor.new, divisor)


def _pieces(factor: Factor, start: Dim, bounds: list[Dim]) -> list[_Place]:
    """A factor that spans several dims: any one of its pieces may be the one that grows."""
    end, places = mul(start, factor.size), []
    for axis, (low, high) in enumerate(pairwise(bounds)):
        first = start if quotient(start, low) else low if quotient(low, start) else None
        last = end if quotient(high, end) else high if quotient(end, high) else None
        size = quotient(last, first)
        if size not in (None, 1) and isinstance(divisor := quotient(factor.size, size), int):
            places.append(_piece(factor, axis, quotient(first, low), size, divisor))
    return places if product(place.factor.size for place in places) == factor.size else []


def _way(scene: Scene, flow: Regrouped, factors: Factors, present: Shape | None) -> Way | None:
    """None if it goes against what the graph itself computes."""
    wanted = new_shape(scene.result, factors)
    meaning = tuple(factor[:3] for factor in factors if not factor.batch)
    if present == wanted or (flow.operand is None and None in wanted):
        return Way([factors], meaning=meaning)
    if flow.operand is None or len(flow.written) != len(wanted):
        return None
    for was, now, dim in zip(flow.written, scene.listed(flow.operand, flow.written), wanted, strict=True):
        if was != now and None not in (now, dim) and now != dim:
            return None
    return Way([factors], (NewList(flow.operand, wanted),), meaning)


def _swapped(scene: Scene, flow: Regrouped, bounds: list[Dim]) -> Iterator[Way]:
    (batch, *rest), old = scene.moved(0).factors, scene.old(0)
    start, count = mul(product(old[: batch.axis]), batch.before), bounds[-1]
    if rest or not batch.batch or batch.size != 1 or flow.operand is None:
        return
    view: Shape
    for axis in sorted(range(len(scene.result)), key=lambda axis: scene.result[axis] != 1):
        if (low := bounds[axis]) == start:
            continue
        if between := quotient(low, start):
            view = (start, batch.new, between, quotient(count, low))
        else:
            view = (low, quotient(start, low), batch.new, quotient(count, start))
        factors = (batch._replace(axis=axis, before=1),)
        if None not in view:
            yield Way([factors], (Swap(view), NewList(flow.operand, new_shape(scene.result, factors))), ())


def spelt(flow: Regrouped, source: Shape, wanted: Shape) -> Shape:
    """A target with 0 and -1 in place of symbols, as far as they reach, and where it had them."""
    written = flow.written if len(flow.written) == len(wanted) else (None,) * len(wanted)
    dims = [
        0 if flow.zero_copies and source[axis : axis + 1] == (dim,) and (was == 0 or not isinstance(dim, int)) else dim
        for axis, (dim, was) in enumerate(zip(wanted, written, strict=True))
    ]
    open_axes = [axis for axis, dim in enumerate(dims) if not isinstance(dim, int)]
    if open_axes:
        dims[max(open_axes, key=lambda axis: len(show(dims[axis])))] = -1
    elif -1 in written:
        dims[written.index(-1)] = -1
    return tuple(dims)
