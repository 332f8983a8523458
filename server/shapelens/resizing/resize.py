"""From old and new input shapes to verified edits, or to a refusal."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import NamedTuple

from shapelens.engine.site import Net, Port, Site, is_error
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.flows import Flows
from shapelens.graph.model import Role
from shapelens.graph.uses import DimsUse
from shapelens.resizing.factors import Moved, Refusal
from shapelens.resizing.inputs import moved_inputs
from shapelens.resizing.search import Search, Step
from shapelens.resizing.writing import Changed, bound, recorded, rewritten
from shapelens.shapes.dims import Dim, add, differ, symbols
from shapelens.shapes.failure import OP, Failure, operand
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.syntax.tree import Edit

Shapes = Mapping[str, Shape]


class Resized(NamedTuple):
    edits: tuple[Edit, ...]
    changed: Sequence[Changed]  # the inputs, then the nodes
    records: int  # how many tensors' recorded shapes change
    inputs: Mapping[str, Moved]
    outputs: Mapping[str, Moved]


def declared_shapes(snapshot: Snapshot) -> dict[str, Shape]:
    """The inputs' shapes as the file states them, whatever the user gave."""
    ports = snapshot.main.named_inputs().items()
    shapes = {
        name: site.rule_outputs[output].shape for name, (site, output) in ports if output < len(site.rule_outputs)
    }
    return {name: shape for name, shape in shapes.items() if shape is not None}


def resize(snapshot: Snapshot, old: Shapes, new: Shapes, *, declare: bool = True) -> Generator[None, None, Resized]:
    """Makes a graph that works at the `old` shapes declare the `new` ones, and work at them. Raises Refusal.

    Both name the same inputs, with the same ranks. Where they are equal, only inputs and records are rewritten.
    Without `declare`, those two stay as they are.
    """
    net = yield from snapshot.supposing(old)
    _require_sound(net)
    flows = snapshot.dialect.flows()
    inputs, numbers = moved_inputs(net, new)
    steps = yield from _search(net, flows, inputs)
    changed = [*_declarations(snapshot, flows, new if declare else {}), *rewritten(steps, flows, numbers)]
    kept = {name for shape in new.values() for dim in shape for name in symbols(dim)}
    gone = (
        frozenset(name for shape in declared_shapes(snapshot).values() for dim in shape for name in symbols(dim)) - kept
    )
    records = [
        list(recorded(site, index, bound(y.tensor.shape, numbers), gone))
        for step in steps
        if declare and (site := snapshot.main.site(step.scene.site.node))
        for index, y in enumerate(step.outputs)
        if y.tensor.shape is not None
    ]
    every = [*(each.edits for each in changed), *records]
    edits = tuple(dict.fromkeys(edit for each in every for edit in each))
    outputs = {
        name: moved
        for step in steps
        if step.scene.site.node.role is Role.OUTPUT
        for name, moved in zip(step.scene.site.references(), step.scene.inputs, strict=False)
        if moved
    }
    named = {name: inputs[port] for name, port in net.named_inputs().items() if port in inputs}
    resized = Resized(edits, changed, sum(map(bool, records)), named, outputs)
    edited = yield from snapshot.edited(edits)
    _check_declared(snapshot, edited, new if declare else {})
    yield from _verify(snapshot, edited, resized, numbers)
    return resized._replace(inputs=_with_numbers(named, numbers), outputs=_with_numbers(outputs, numbers))


def _with_numbers(tensors: Mapping[str, Moved], numbers: Mapping[str, Dim]) -> dict[str, Moved]:
    return {
        name: Moved(
            x if x.shape is None else x.with_shape(bound(x.shape, numbers)),
            tuple(factor._replace(new=bound((factor.new,), numbers)[0]) for factor in factors),
        )
        for name, (x, factors) in tensors.items()
    }


def _search(net: Net, flows: Flows, inputs: Mapping[Port, Moved]) -> Generator[None, None, list[Step]]:
    """The plainest arrangement of the batch that works."""
    if any(factor.batch for moved in inputs.values() for factor in moved.factors):
        refusals = []
        for swaps, leading in ((False, True), (False, False), (True, True), (True, False)):
            try:
                return (yield from Search(net, flows, inputs, leading=leading, swaps=swaps).run())
            except Refusal as refusal:
                refusals.append(refusal)
        raise refusals[1]
    return (yield from Search(net, flows, inputs, leading=False, swaps=False).run())


def _declarations(snapshot: Snapshot, flows: Flows, new: Shapes) -> Iterator[Changed]:
    declared = declared_shapes(snapshot)
    for name, (site, output) in snapshot.main.named_inputs().items():
        if name not in new or declared.get(name) == new[name]:
            continue
        uses = (use for use in site.uses if isinstance(use, DimsUse) and use.kind == "input" and use.output == output)
        dims = tuple(dim if isinstance(dim, int) else flows.open_dim or dim for dim in new[name])
        rewrite = snapshot.dialect.write(site, next(uses, DimsUse("input", (), output=output)), dims)
        if rewrite is None:
            raise Refusal(site, f"This file cannot state {show_shape(new[name])} as the shape of '{name}'")
        yield Changed(site, f"{show_shape(declared.get(name))} -> {show_shape(new[name])}", rewrite.edits)


def _require_sound(net: Net) -> None:
    for site in sorted(net.faulty()):
        if site.has_error:
            raise Refusal(site, _fault(site))


def _fault(site: Site) -> str:
    message = next((f.message for f in site.faults if isinstance(f, Failure) and is_error(f)), f"{OP} has an error")
    for index, name in enumerate(site.references()):
        message = message.replace(operand(index), f"'{name}'")
    return message.replace(OP, site.node.written_op)


def _check_declared(snapshot: Snapshot, edited: Snapshot, new: Shapes) -> None:
    """A writer leaves a dim as it is where the format cannot leave it open."""
    for name, shape in declared_shapes(edited).items():
        if any(
            a != b and (isinstance(a, int) or isinstance(b, int))
            for a, b in zip(shape, new.get(name, ()), strict=False)
        ):
            site = snapshot.main.named_inputs()[name].site
            raise Refusal(site, f"This file cannot state {show_shape(new[name])} as the shape of '{name}'")


def _verify(
    snapshot: Snapshot, edited: Snapshot, resized: Resized, numbers: Mapping[str, Dim]
) -> Generator[None, None, None]:
    """The edited text has no error, and gives the planned outputs for a batch that it has not seen."""
    for finding in edited.findings():
        if finding.diagnostic.severity == "error":
            label = finding.site and finding.site.node.label
            site = next((site for site in snapshot.main.sites() if site.node.label == label), None)
            raise Refusal(site, finding.diagnostic.message)
    batches = (factor for moved in resized.inputs.values() for factor in moved.factors if factor.batch)
    sizes = {name: add(batch.size, 2) for batch in batches for name in symbols(batch.new)} | dict(numbers)
    net = yield from edited.supposing({name: bound(x.tensor.shape, sizes) for name, x in resized.inputs.items()})
    for site in net.sites():
        if site.has_error:
            raise Refusal(None, _fault(site))
        for name, y in zip(site.references(), site.inputs, strict=False) if site.node.role is Role.OUTPUT else ():
            planned = bound(resized.outputs[name].tensor.shape, sizes) if name in resized.outputs else ()
            if y and any(map(differ, y.shape or (), planned)):
                raise Refusal(None, f"The output '{name}' would be {show_shape(y.shape)}, not {show_shape(planned)}")
