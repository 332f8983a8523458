"""Takes the changing axes through one node."""

from __future__ import annotations

from shapelens.engine.site import is_error
from shapelens.graph.flows import Flow, Mapped, Measured, Picked, Sized, Sliced
from shapelens.resizing.factors import Factor, Factors, Moved, Scene, Way, new_shape
from shapelens.resizing.meeting import through_mapped, through_picked
from shapelens.resizing.regrouping import through_regrouped
from shapelens.resizing.targets import through_sized, through_sliced
from shapelens.shapes.dims import Expr, differ, symbols
from shapelens.shapes.failure import OP, operand
from shapelens.shapes.tensor import UNKNOWN, Tensor


def ways_through(scene: Scene, flow: Flow | None, *, swaps: bool) -> list[Way]:
    """Raises Refusal if there is none."""
    held = [(index, factor) for index, moved in enumerate(scene.inputs) if moved for factor in moved.factors]
    if isinstance(flow, Measured):
        return [Way((), given={})]
    if isinstance(flow, Mapped):
        return [through_mapped(scene, flow)]
    if isinstance(flow, Picked):
        return [through_picked(scene, flow)]
    if held and (flow is None or held[-1][0] > 0 or (isinstance(flow, Sized) and flow.kind == "fill")):
        raise scene.refuse(f"gets {held[-1][1].name}, and it is not known what it does along that axis")
    if isinstance(flow, Sized):
        return through_sized(scene, flow)
    if isinstance(flow, Sliced):
        return through_sliced(scene, flow)
    if flow and held:
        return through_regrouped(scene, flow, swaps=swaps)
    if scene.site.bodies and not is_unchanged(scene):
        raise scene.refuse("reads a size that changes, and axes are not followed into its graphs")
    return [Way((), given={})]


def is_unchanged(scene: Scene) -> bool:
    return all(not moved or moved == (x, ()) for moved, x in zip(scene.inputs, scene.site.received, strict=True))


def outputs_by(scene: Scene, flow: Flow | None, way: Way) -> tuple[list[Moved], str]:
    """The node's outputs, and what does not fit at the new sizes, if anything. Raises Refusal."""
    site, misfit = scene.site, way.misfit
    if not way.changes and is_unchanged(scene):
        return [Moved(y) for y in site.outputs], ""
    ruled: tuple[Tensor, ...] = ()
    if way.given is not None and not misfit:
        given = way.given
        ruled, failure = site.suppose(tuple(x and given.get(i, x.tensor) for i, x in enumerate(scene.inputs)))
        if failure and is_error(failure):
            ruled, misfit = (), failure.message.removeprefix(OP).strip()
            for index, name in enumerate(site.references()):
                misfit = misfit.replace(operand(index), f"'{name}'")
    outputs = []
    for index, old in enumerate(site.outputs):
        y = ruled[index] if index < len(ruled) else UNKNOWN
        factors = way.factors[index] if index < len(way.factors) else ()
        if old.shape is None:
            if factors:
                raise scene.refuse("has an output of unknown shape")
            outputs.append(Moved(y))
            continue
        factors = _completed(scene, flow, old, y, factors)
        shape = new_shape(old.shape, factors)
        if 0 in shape and 0 not in old.shape:
            misfit = misfit or "gives an empty tensor"
        outputs.append(Moved(y if y.shape == shape else old.with_shape(shape), factors))
    if isinstance(flow, Mapped | Picked | None) and outputs and not misfit:
        _check_numbers(scene, outputs[0])
    return outputs, misfit


def _completed(scene: Scene, flow: Flow | None, old: Tensor, y: Tensor, factors: Factors) -> Factors:
    """With the sizes that only the rule knows, and with the dims that the graph computes from shapes."""
    batches = {name for batch in scene.batches for name in symbols(batch.new)}
    result: list[Factor] = []
    for axis, size in enumerate(old.shape or ()):
        held, new = [factor for factor in factors if factor.axis == axis], y.dim(axis)
        if len(held) == 1 and held[0].new is None and held[0].size == size:
            held = [held[0]._replace(new=new)] * (new != size or new is None)
        elif not held and y.shape is not None and new != size:
            held = [scene.arisen(axis, size, new)]
            if symbols(new) & batches and not isinstance(flow, Mapped):
                raise scene.refuse("makes a tensor whose elements depend on the number of samples")
        wanted = new_shape(old.shape or (), tuple(held))[axis]
        lost = differ(new, wanted) or (len(held) == 1 and new not in (None, wanted))
        if lost and any(factor.batch for factor in held):
            raise scene.refuse(f"does not keep {held[0].name} along axis {axis}")
        result += held
    names = [factor.new for factor in result if factor.batch]
    if len(set(names)) < len(names):
        raise scene.refuse("pairs each sample with every other")
    return tuple(result)


def _check_numbers(scene: Scene, y: Moved) -> None:
    """The number of samples may go into shapes, but not into what is computed for a sample."""
    is_repeated = any(factor.batch for factor in y.factors) and not any(x and x.factors for x in scene.inputs)
    if is_repeated or (y.tensor.value is not None and None not in y.tensor.value):
        return
    batches = {name for batch in scene.batches for name in symbols(batch.new)}
    for x in scene.inputs:
        if x and any(isinstance(each, Expr) and symbols(each) & batches for each in x.tensor.value or ()):
            raise scene.refuse("computes with the number of samples, so a sample's result would depend on it")
