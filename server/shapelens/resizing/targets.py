"""Nodes whose sizes are written out: resizes, broadcasts, fills and slices. A written size may follow another's."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product as combinations

from shapelens.graph.flows import NewList, Sized, Sliced
from shapelens.resizing.factors import Factor, Factors, Scene, Way, new_shape, placed
from shapelens.shapes.dims import Dim, mul, show
from shapelens.shapes.slicing import END

_ENDLESS = 1 << 30  # exporters write "to the end" as the largest integer of some type


def through_sized(scene: Scene, flow: Sized) -> list[Way]:
    result, now = scene.result, dict(zip(flow.axes, scene.listed(flow.operand, flow.written), strict=True))
    was = dict(zip(flow.axes, flow.written, strict=True))
    source = () if flow.kind == "fill" else scene.old(0)
    lacking = len(result) - len(source)
    options: list[Sequence[Factors]] = []
    for axis, size in enumerate(result):
        had = source[axis - lacking] if axis >= lacking else 1
        held = placed(scene.moved(0).along(axis - lacking), axis) if source else ()
        computed = now.get(axis) != was.get(axis)
        if held and (flow.kind == "broadcast" or axis not in now or any(factor.batch for factor in held)):
            if had != size:
                raise scene.refuse(f"stretches axis {axis}, which holds {held[0].name}")
            options.append([held])
        elif computed:
            options.append([(scene.arisen(axis, size, now[axis]),)])
        elif held:
            options.append(_interpolated(scene, held[0], had, size))
        else:
            options.append([()] if had == size else _followers(scene, axis, size, batch=flow.kind != "interpolate"))
    ways = []
    for choice in combinations(*options):
        factors = tuple(factor for part in choice for factor in part)
        wanted = new_shape(result, factors)
        kept = {axis for axis in now if flow.kind == "broadcast" and source and scene.moved(0).along(axis - lacking)}
        moving = {factor.axis for factor in factors}
        dims = tuple(
            now[axis] if axis not in moving or now[axis] == wanted[axis] else 1 if axis in kept else wanted[axis]
            for axis in flow.axes
        )
        if dims == tuple(now.values()):
            ways.append(Way([factors], meaning=wanted, given={}))
        else:
            ways.append(Way([factors], (NewList(flow.operand, dims),), wanted))
    return ways


def _followers(scene: Scene, axis: int, size: Dim, *, batch: bool = False) -> list[Factors]:
    """A written size stays, or was folded from an earlier tensor's."""
    like = [*scene.extents(size), *(factor for factor in scene.batches if batch and factor.size == size)]
    return [(), *(placed([factor], axis) for factor in {factor.new: factor for factor in like}.values())]


def _interpolated(scene: Scene, held: Factor, had: Dim, size: Dim) -> list[Factors]:
    """It follows an earlier tensor that had the size along the same input axis. Without one, it stays or scales."""
    like = {factor.new: factor for factor in scene.extents(size) if factor.name == held.name}
    options = [placed([factor], held.axis) for factor in like.values()]
    if options and had != size:
        return options
    if not options and isinstance(had, int) and isinstance(size, int) and had and size % had == 0:
        options.append((Factor(held.axis, 1, size, mul(scene.moved(0).tensor.dim(held.axis), size // had), held.name),))
    if not options:
        raise scene.refuse(f"brings {held.name} to {show(size)}, and the graph does not tell what that follows")
    return [*options, ()]


def through_sliced(scene: Scene, flow: Sliced) -> list[Way]:
    x, old, result = scene.moved(0), scene.old(0), scene.result
    starts, ends = scene.listed(flow.bounds[0], flow.starts), scene.listed(flow.bounds[1], flow.ends)
    options: list[list[tuple[Factors, Dim]]] = []
    for i, axis in enumerate(flow.axes):
        held, start, end = x.along(axis), starts[i], ends[i]
        cut = (Factor(axis, 1, result[axis], None, held[0].name),) if held else ()
        entire = result[axis] == old[axis] and flow.steps[i] == 1
        endless = isinstance(end, int) and abs(end) >= _ENDLESS
        if any(factor.batch for factor in held):
            if not entire or start != 0:
                raise scene.refuse(f"cuts axis {axis}, which holds {held[0].name}, so it would drop samples")
            options.append([(held, end if endless or end == x.tensor.dim(axis) else END)])
        elif (start, end) != (flow.starts[i], flow.ends[i]) or not (isinstance(start, int) and isinstance(end, int)):
            options.append([(cut, end)])
        elif not held:
            follows = start == 0 and flow.steps[i] == 1 and end == result[axis] != 1
            found = _followers(scene, axis, end) if follows else [()]
            options.append([(part, part[0].new if part else end) for part in found])
        elif entire and start == 0:
            options.append([(held, end)] if endless else [(held, END), (cut, end)])
        elif ((endless or end < 0) and _is_margin(start, old[axis])) or (start, end) == (0, 1):
            options.append([(cut, end)])
        else:
            raise scene.refuse(f"cuts {held[0].name} at {start}:{end}, and the graph does not tell how that moves")
    others = [factor for factor in x.factors if factor.axis not in flow.axes]
    ways = []
    for choice in combinations(*options):
        factors = tuple(sorted([*others, *(f for part, _ in choice for f in part)], key=lambda factor: factor.axis))
        dims = tuple(end for _, end in choice)
        operand = flow.bounds[1]
        if dims == ends:
            ways.append(Way([factors], meaning=dims, given={}))
        elif isinstance(operand, int):
            given = {operand: scene.moved(operand).tensor._replace(value=dims)}
            ways.append(Way([factors], (NewList(operand, dims),), dims, given))
        else:
            ways.append(Way([factors], (NewList(operand, dims),), dims))
    return ways


def _is_margin(start: int, size: Dim) -> bool:
    """A start in the later half was probably worked out from the size."""
    return start <= 1 or not isinstance(size, int) or 2 * start < size - 1
