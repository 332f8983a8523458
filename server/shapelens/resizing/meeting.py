"""Nodes that keep their inputs' axes apart: factors must line up where tensors meet, and samples may not mix."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from shapelens.graph.flows import Mapped, Offset, Picked, Repeat
from shapelens.resizing.factors import Factor, Factors, Scene, Way, new_dim, placed
from shapelens.shapes.dims import Dim, differ, mul, show
from shapelens.shapes.lists import whole
from shapelens.shapes.tensor import Shape
from shapelens.shapes.values import ints


class _Axis(NamedTuple):
    input: int
    axis: int
    size: Dim
    factors: Factors


def through_mapped(scene: Scene, flow: Mapped) -> Way:
    carried: dict[Hashable, Factors] = {}
    repeats: dict[int, list[Dim]] = {}
    misfit = ""
    for key, axes in _by_key(scene, flow).items():
        lead = max(axes, key=lambda axis: len(axis.factors))
        if not lead.factors:
            continue
        _check_free(scene, flow, key, axes)
        carried[key] = lead.factors
        for other in axes if key not in flow.resized else ():
            if other.factors:
                misfit = misfit or _line_up(scene, lead, other)
            elif not (other.size == 1 and flow.broadcast):
                repeats.setdefault(other.input, [1] * len(scene.old(other.input)))[other.axis] = _times(
                    scene, lead, other
                )
    outputs = []
    for keys, y in zip(flow.outputs, scene.site.outputs, strict=False):
        factors: list[Factor] = []
        for axis, key in enumerate(keys):
            if key in carried and key in flow.resized:
                factors.append(Factor(axis, 1, y.dim(axis), None, carried[key][0].name))
            else:
                factors += placed(carried.get(key, ()), axis)
        outputs.append(tuple(factors))
    given = {i: scene.moved(i).tensor.with_shape(_repeated(scene, i, times)) for i, times in repeats.items()}
    changes = tuple(Repeat(index, tuple(times)) for index, times in repeats.items())
    return Way(outputs, changes, given=given, misfit=misfit)


def _repeated(scene: Scene, index: int, times: list[Dim]) -> Shape:
    return tuple(map(mul, scene.moved(index).tensor.shape or (), times))


def _by_key(scene: Scene, flow: Mapped) -> dict[Hashable, list[_Axis]]:
    found: dict[Hashable, list[_Axis]] = {}
    for index, moved in enumerate(scene.inputs):
        keys, old = flow.inputs.get(index), scene.old(index)
        if moved and keys is not None and len(keys) == len(old):
            for axis, key in enumerate(keys):
                found.setdefault(key, []).append(_Axis(index, axis, old[axis], moved.along(axis)))
        elif moved and moved.factors:
            raise scene.refuse(f"cannot take {moved.factors[0].name} in {_named(scene, index)}")
    return found


def _named(scene: Scene, index: int) -> str:
    return f"'{scene.site.references()[index]}'"


def _check_free(scene: Scene, flow: Mapped, key: Hashable, axes: list[_Axis]) -> None:
    mixes = key in flow.mixed or key in flow.resized or all(key not in keys for keys in flow.outputs)
    for each in axes:
        for factor in each.factors:
            where = f"axis {each.axis} of {_named(scene, each.input)}"
            if key in flow.rigid:
                why = f": {flow.why_rigid}" if flow.why_rigid else ""
                raise scene.refuse(f"needs {where} to stay {show(each.size)}, but it holds {factor.name}{why}")
            if factor.batch and mixes:
                raise scene.refuse(f"works along {where}, which holds {factor.name}, so it would mix samples")


def _line_up(scene: Scene, lead: _Axis, other: _Axis) -> str:
    """What does not fit at the new sizes, if anything."""
    batches = [[(f.before, f.new) for f in each.factors if f.batch] for each in (lead, other)]
    both = f"{_named(scene, lead.input)} and {_named(scene, other.input)}"
    if batches[0] != batches[1] or differ(lead.size, other.size):
        raise scene.refuse(f"joins {both}, in which {lead.factors[0].name} does not line up")
    a, b = (new_dim(each.size, each.factors) for each in (lead, other))
    return f"needs one size along axis {lead.axis} of {both}, but gets {show(a)} and {show(b)}" * differ(a, b)


def _times(scene: Scene, lead: _Axis, other: _Axis) -> Dim:
    """How often to repeat a tensor that was made for one sample."""
    first, *rest = lead.factors
    if rest or not first.batch or (first.before, first.size) != (1, 1) or other.size != lead.size:
        name = next((factor.name for factor in lead.factors if not factor.batch), first.name)
        fixed = f"axis {other.axis} of {_named(scene, other.input)}, which stays {show(other.size)}"
        raise scene.refuse(f"matches {name} with {fixed}")
    return first.new


def through_picked(scene: Scene, flow: Picked) -> Way:
    data, indices = range(len(scene.old(0))), [("index", axis) for axis in range(len(scene.old(1)))]
    result = [*data[: flow.axes.start], *indices[: len(indices) - flow.coordinates], *data[flow.axes.stop :]]
    mapped = Mapped({0: data, 1: indices}, [result], rigid=indices[-1:] if flow.coordinates else ())
    inside = [factor for factor in scene.moved(0).factors if factor.axis in flow.axes]
    if any(factor.batch for factor in inside) and (way := _for_each_sample(scene, flow)):
        return way
    written = scene.site.inputs[1]
    picks = ints(written) if written else None
    origin = scene.site.producer(1)
    stored = picks is not None or not (origin and origin.producers())
    # An exporter folds "the last" and "all of them" into plain numbers.
    folded = stored and written == scene.moved(1).tensor and (picks is None or max(picks, default=0) > 0)
    if inside and not inside[0].batch and folded:
        raise scene.refuse(f"picks fixed places along {inside[0].name}, and the graph does not tell how they move")
    return through_mapped(scene, mapped)


def _for_each_sample(scene: Scene, flow: Picked) -> Way | None:
    """Indices that were folded for a batch of 1 get a row for each sample."""
    (batch, *rest), indices = scene.moved(0).factors, scene.old(1)
    sizes = whole(scene.old(0)[flow.axes.start : flow.axes.stop])
    if rest or sizes is None or (batch.before, batch.size) != (1, 1) or scene.moved(1).factors:
        return None
    if len(indices) <= flow.coordinates or indices[0] != 1 or scene.moved(1).tensor != scene.site.inputs[1]:
        return None
    steps = tuple(size * (axis == batch.axis) for axis, size in zip(flow.axes, sizes, strict=True))
    return Way([placed([batch], flow.axes.start)], (Offset((batch.new,), steps, sizes),))
