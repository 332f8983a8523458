"""Which sizes of its inputs a graph accepts, as `sizes`, the editor and the Python interface tell it."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from shapelens.engine.site import Port
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.uses import WindowUse
from shapelens.repair.sizing.nearest import spatial_axes
from shapelens.repair.survey import Survey, window_input
from shapelens.repair.trial import Steps
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.sizes.cache import proof_of
from shapelens.sizes.examples import examples, shapes_at
from shapelens.sizes.inputs import all_free, inputs_of, is_free, shapes_of, symbol_name
from shapelens.sizes.proof import Condition, Proof
from shapelens.sizes.trained import fitting

_NEAR = 20  # nodes


class Accepted(NamedTuple):
    proof: Proof
    trained: Proof | None  # narrowed to the sizes that keep the shapes of implied weights
    present: Mapping[str, int]  # the sizes of the fixed dims that the proof took as symbols

    @property
    def for_weights(self) -> list[Condition]:
        """What trained weights need beyond the requirements."""
        required = {condition.expression for condition in self.proof.conditions}
        return [c for c in self.trained.conditions if c.expression not in required] if self.trained else []


class SizedInput(NamedTuple):
    """An input with axes that some node reads."""

    port: Port
    tensor: Tensor
    spatial: tuple[int, ...]

    @property
    def axes(self) -> list[int]:
        """Those that people change: the batch and the spatial ones, or all of an input that meets no window."""
        return sorted({0, *self.spatial}) if self.spatial else list(range(self.tensor.rank or 0))


def sized_inputs(snapshot: Snapshot) -> Steps[dict[str, SizedInput]]:
    if SizedInput not in snapshot.derived:
        survey, found = Survey(snapshot), {}
        for name, port in snapshot.main.named_inputs().items():
            tensor = port.site.output(port.output)
            if tensor.shape and port.site.dependents():
                found[name] = SizedInput(port, tensor, spatial_axes(survey, *port) or _axes_in_calls(port))
            yield
        snapshot.derived[SizedInput] = found
    inputs: dict[str, SizedInput] = snapshot.derived[SizedInput]
    return inputs


def _axes_in_calls(port: Port) -> tuple[int, ...]:
    """Those of a window, in a function that the input is passed to, which slides over this very shape."""
    shape = port.site.output(port.output).shape
    waiting = port.site.downstream(_NEAR)[:_NEAR]
    for site in islice(waiting, _NEAR * _NEAR):
        for use in site.uses if site.net.graph else ():
            if isinstance(use, WindowUse) and (x := window_input(site.inputs, use)) and x.shape == shape:
                return tuple(sorted(use.axes))
        waiting += (inner for body in site.bodies for inner in islice(body.in_file_order(), _NEAR))
    return ()


def accepted(snapshot: Snapshot) -> Steps[Accepted]:
    """In the file's own symbols. If it has none, every dim is taken as one."""
    inputs = inputs_of(snapshot)
    shapes = shapes_of(inputs) if is_free(inputs) else (yield from _loosened(snapshot))
    return (yield from _accepted(snapshot, shapes))


def accepted_if_changed(snapshot: Snapshot) -> Steps[Accepted | None]:
    """With the fixed dims as symbols too, for a file that has free dims and fixes some that people change."""
    sized = yield from sized_inputs(snapshot)
    dims = (one.tensor.dim(axis) for one in sized.values() for axis in one.axes)
    if not is_free(inputs_of(snapshot)) or all(map(symbol_name, dims)):
        return None
    return (yield from _accepted(snapshot, (yield from _loosened(snapshot))))


def verified_examples(snapshot: Snapshot, found: Accepted) -> Steps[list[dict[str, Shape]]]:
    """Shapes for all inputs, which trained weights fit too."""
    key = verified_examples, frozenset(found.proof.inputs.items())
    if key not in snapshot.derived:
        sizes = yield from examples(snapshot, found.trained or found.proof, found.present)
        snapshot.derived[key] = [shapes_at(found.proof, one) for one in sizes]
    shapes: list[dict[str, Shape]] = snapshot.derived[key]
    return shapes


def _accepted(snapshot: Snapshot, shapes: Mapping[str, Shape]) -> Steps[Accepted]:
    key = Accepted, frozenset(shapes.items())
    if key not in snapshot.derived:
        proof, inputs = (yield from proof_of(snapshot, shapes)), inputs_of(snapshot)
        pairs = (pair for name, shape in shapes.items() for pair in zip(shape, inputs[name].shape or (), strict=True))
        present = {name: max(size, 1) for dim, size in pairs if isinstance(size, int) and (name := symbol_name(dim))}
        snapshot.derived[key] = Accepted(proof, (yield from fitting(snapshot, proof)), present)
    found: Accepted = snapshot.derived[key]
    return found


def _loosened(snapshot: Snapshot) -> Steps[dict[str, Shape]]:
    inputs = inputs_of(snapshot)
    for name, one in (yield from sized_inputs(snapshot)).items():
        shape = tuple(dim if symbol_name(dim) else None for dim in one.tensor.shape or ())
        inputs[name] = one.tensor._replace(shape=shape, layout=_layout(one))
    return all_free(inputs)


def _layout(one: SizedInput) -> str | None:
    """Where the file gives none, the first window tells the axes apart."""
    rank, spatial = one.tensor.rank or 0, one.spatial
    if len(one.tensor.layout or "") == rank or not 0 < len(spatial) <= 3:
        return one.tensor.layout
    letters = dict(zip(spatial, "DHW"[-len(spatial) :], strict=True))
    others = iter("NC" if rank == len(spatial) + 2 and 0 not in spatial else "")
    return "".join(letters.get(axis) or next(others, "?") for axis in range(rank))
