"""Warns of dims that are declared free, though the graph runs at one size of them only."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from shapelens.engine.site import Net
from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.graph.uses import DimsUse
from shapelens.repair.freeing.freezers import Freezer, Refusal, behind_refusal, first_refusal
from shapelens.repair.freeing.thawing import freeing
from shapelens.repair.trial import Steps, Trials
from shapelens.shapes.dims import evaluate, symbols
from shapelens.shapes.notation import identifier
from shapelens.sizes.pins import Pin, joined, leading, pins, shapes_at, traced
from shapelens.sizes.proof import Proof
from shapelens.sizes.sets import Sizes
from shapelens.syntax.tree import Edit

_MOST = 8  # warnings; each costs an inference


class Frozen(NamedTuple):
    """One mistake. Its sites belong to the graph as inferred at the failing sizes; their nodes are the file's."""

    pin: Pin
    traced: Mapping[str, int]  # sizes that work, for every symbol of the inputs
    is_told: bool  # False if `traced` is only the likeliest way to split a product
    failing: Mapping[str, int]  # those of `traced` that were changed to make it fail
    refusal: Refusal
    freezer: Freezer


def find_frozen(snapshot: Snapshot, proof: Proof, free: Sequence[str]) -> Steps[list[Frozen]]:
    """Each is verified: the graph has an error at the failing sizes that it does not have at the traced ones."""
    pinned = pins(proof, free)
    sizes = traced(proof, pinned) if pinned else None
    if sizes is None:
        return []
    working: Net = yield from snapshot.supposing(shapes_at(proof, sizes[0]))
    found: dict[object, Frozen] = {}
    for pin in pinned[:_MOST]:
        failing = _other_sizes(proof, pin, sizes[0])
        refusal = first_refusal((yield from snapshot.supposing(shapes_at(proof, sizes[0] | failing))), working)
        if refusal:
            freezer = behind_refusal(refusal)
            same = found.get(freezer.site.node)
            frozen = (
                same._replace(pin=joined(same.pin, pin)) if same else Frozen(pin, *sizes, failing, refusal, freezer)
            )
            found[freezer.site.node] = frozen
    return list(found.values())


def _other_sizes(proof: Proof, pin: Pin, sizes: Mapping[str, int]) -> dict[str, int]:
    """Twice one dim, and those that must match it, so that nothing but the pin refuses them."""
    name = min(pin.names, key=lambda name: name not in leading(proof))
    doubled = {**sizes, name: 2 * sizes[name]}
    ties = [c for c in proof.conditions if len(c.names) > 1 and c not in pin.products and not c.holds(doubled)]
    return {other: 2 * sizes[other] for other in sizes if other == name or any(other in c.names for c in ties)}


def warning(snapshot: Snapshot, proof: Proof, frozen: Frozen) -> Steps[Finding]:
    pin, site = frozen.pin, frozen.refusal.site
    node, failing = f"{site.node.written_op} '{site.node.label}'", spelt(frozen.failing)
    message = f"{declared_free(snapshot, proof, pin.names)}, but {_what_works(pin)}: {node} fails at {failing}"
    related = [frozen.freezer.related]
    if site.node is not frozen.freezer.site.node:
        related.append(Related(site.place(), f"this fails at {failing}"))
    is_shown = snapshot.admit([at_input(snapshot, proof, pin.names[0], message, related, ())])
    fixes = (yield from _fixes(snapshot, proof, frozen)) if is_shown else []
    return at_input(snapshot, proof, pin.names[0], message, related, fixes)


def at_input(
    snapshot: Snapshot, proof: Proof, name: str, message: str, related: Iterable[Related], fixes: Iterable[Fix]
) -> Finding:
    """The warning stands where its symbol is declared."""
    site, output = snapshot.main.named_inputs()[_holder(proof, name)]
    place, label = site.place(("output", output)), site.node.label
    found = Diagnostic("frozen-dim", "warning", message, place, label, "", tuple(related), tuple(fixes), subject=name)
    return Finding(found, site)


def _fixes(snapshot: Snapshot, proof: Proof, frozen: Frozen) -> Steps[list[Fix]]:
    """The best first."""
    fixes = yield from freeing(snapshot, frozen.pin.names)
    # A stored tensor with a batch of 1 is a folded token or state, and was not trained to that size.
    if frozen.freezer.kind == "weight" and not any(
        frozen.traced[n] == 1 for n in frozen.failing if n in leading(proof)
    ):
        fixes += yield from _declaring(snapshot, {name: frozen.traced[name] for name in frozen.pin.names})
    return fixes


def _declaring(snapshot: Snapshot, sizes: Mapping[str, int]) -> Steps[list[Fix]]:
    edits: list[Edit] = []
    for site, output in snapshot.main.named_inputs().values():
        shape = site.output(output).shape or ()
        if (fixed := tuple(evaluate(dim, sizes) for dim in shape)) == shape:
            continue
        use = next((use for use in site.uses if isinstance(use, DimsUse) and use.output == output), None)
        if use is None or site.is_overridden(output) or len(use.dims) != len(shape):
            return []
        dims = tuple(old if new == was else new for old, was, new in zip(use.dims, shape, fixed, strict=True))
        if (rewrite := snapshot.dialect.write(site, use, dims)) is None:
            return []
        edits += rewrite.edits
    verdict = yield from Trials(snapshot).edit(edits, None)
    return [Fix(f"Declare the size that the weights need: {spelt(sizes)}", tuple(edits))] if verdict else []


def _what_works(pin: Pin) -> str:
    if len(pin.names) == 1 and not pin.products:
        sizes = pin.sizes[pin.names[0]]
        return f"only {_stretch(sizes)} work{'s' * bool(sizes.only)}"
    parts = [f"{identifier(name)}={_stretch(pin.sizes[name])}" for name in pin.names if name in pin.sizes]
    if pin.products:
        return f"only sizes with {', '.join([*parts, *(product.expression for product in pin.products)])} work"
    return f"only {' with '.join(parts)} works"


def _stretch(sizes: Sizes) -> str:
    return str(sizes.only or f"{sizes.first} to {sizes.last}")


def _holder(proof: Proof, name: str) -> str:
    """The first input with this symbol."""
    return next(key for key, shape in proof.inputs.items() if any(identifier(name) in symbols(dim) for dim in shape))


def declared_free(snapshot: Snapshot, proof: Proof, names: Sequence[str]) -> str:
    *others, last = (f"'{name}'" for name in names)
    subject = f"{', '.join(others)} and {last} are" if others else f"{last} is"
    return f"{subject} {'given as' if _holder(proof, names[0]) in snapshot.given else 'declared'} free"


def spelt(sizes: Mapping[str, int]) -> str:
    return ", ".join(f"{identifier(name)}={size}" for name, size in sizes.items())
