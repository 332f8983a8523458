"""The fix that frees dims which constants have frozen, everywhere at once."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Fix
from shapelens.graph.model import Role
from shapelens.repair.trial import Steps
from shapelens.resizing.factors import Refusal
from shapelens.resizing.resize import Resized, Shapes, declared_shapes, resize
from shapelens.shapes.dims import Dim, evaluate, show, symbol, symbols
from shapelens.shapes.tensor import Shape
from shapelens.sizes.cache import proof_of
from shapelens.sizes.inputs import inputs_of, is_free, shapes_of
from shapelens.sizes.pins import leading, pins, traced


def at_sizes(shapes: Shapes, sizes: Mapping[str, Dim]) -> dict[str, Shape]:
    return {name: tuple(evaluate(dim, sizes) for dim in shape) for name, shape in shapes.items()}


def frozen_sizes(snapshot: Snapshot) -> Steps[dict[str, int]]:
    """The size that each frozen symbol of the inputs was traced at. Empty unless the graph tells them."""
    if not is_free(inputs_of(snapshot)):
        return {}
    proof = yield from proof_of(snapshot)
    pinned = [] if proof.clash else pins(proof, proof.names)
    found = traced(proof, pinned) if pinned else None
    if found is None:
        return {}
    sizes, is_told = found
    ones = {name for name in leading(proof) if sizes[name] == 1}
    # Where a product is frozen, a batch of 1 leaves it to the one other dim.
    if is_told or all(len(product.names - ones) == 1 for pin in pinned for product in pin.products):
        return {name: sizes[name] for pin in pinned for name in pin.names}
    return {}


def freeing(snapshot: Snapshot, names: Collection[str]) -> Steps[list[Fix]]:
    """Frees these frozen symbols with all the others, since one constant often holds several; or else fewer.

    Those that stay frozen are then declared, or a -1 that was written for one dim would silently take up another.
    """
    sizes, shapes = (yield from frozen_sizes(snapshot)), shapes_of(inputs_of(snapshot))
    own = tuple(name for name in sizes if name in names)
    for freed in dict.fromkeys([tuple(sizes), own, *((name,) for name in own)]) if own else ():
        held = {name: size for name, size in sizes.items() if name not in freed}
        if held and snapshot.given:
            continue
        try:
            resized = yield from resize(
                snapshot, at_sizes(shapes, sizes), at_sizes(shapes, held), declare=not snapshot.given
            )
        except Refusal:
            continue
        safe = not held and not snapshot.given and (yield from _is_lone_batch(snapshot, sizes))
        return [fix._replace(safe=safe) for fix in _fix([f"'{name}'" for name in freed], resized, held)]
    return []


def unfolding(snapshot: Snapshot, batch: str, size: Dim) -> Steps[list[Fix]]:
    """Gives back a batch that a constant `size` folds into another dim. That changes results, so it is never safe."""
    shapes = shapes_of(inputs_of(snapshot))
    try:
        resized = yield from resize(snapshot, at_sizes(shapes, {batch: size}), shapes)
    except Refusal:
        return []
    return _fix([f"'{batch}'"], resized, {})


def _is_lone_batch(snapshot: Snapshot, sizes: Mapping[str, int]) -> Steps[bool]:
    """Whether just a batch of 1 is frozen. Each sample is then known to get what it got alone.

    Another dim may have been folded into a number that looks like any other, such as a divisor.
    """
    proof = yield from proof_of(snapshot)
    alone = not any(pin.products for pin in pins(proof, proof.names))
    return alone and list(sizes.values()) == [1] and sizes.keys() <= set(leading(proof))


def following_given(snapshot: Snapshot, own: Snapshot) -> Steps[list[Fix]]:
    """Frees the dims that the user gave other sizes. `own` is the same text without them, which must be sound."""
    if any(finding.diagnostic.severity == "error" for finding in own.findings()):
        return []
    declared, given = declared_shapes(own), shapes_of(inputs_of(snapshot))
    if any(len(shape) != len(given.get(name, ())) for name, shape in declared.items()):
        return []
    old = at_sizes(declared, (yield from frozen_sizes(own)))
    new: dict[str, Shape] = {}
    names: dict[tuple[bool, Dim, Dim], Dim] = {}
    words, moves = [], []
    for name, shape in old.items():
        dims = list(shape)
        for axis, (was, now, written) in enumerate(zip(shape, given[name], declared[name], strict=True)):
            if isinstance(was, int) and was != now:
                moves.append(move := (axis == 0, was, now))
                made = symbol("batch" if axis == 0 and not names else f"size_{len(names)}")
                dims[axis] = written if symbols(written) else names.setdefault(move, made)
                words.append(f"'{show(written)}'" if symbols(written) else f"axis {axis} of '{name}'")
        new[name] = tuple(dims)
    try:
        resized = (yield from resize(snapshot, old, new, declare=False)) if words else None
    except Refusal:
        return []
    fixes = _fix(list(dict.fromkeys(words)), resized, {}) if resized else []
    is_batch = all(is_first and was == 1 for is_first, was, _ in moves)
    return [fix._replace(safe=is_batch) for fix in fixes]


def _fix(freed: list[str], resized: Resized, held: Mapping[str, int]) -> list[Fix]:
    changed = [each for each in resized.changed if each.site.node.role is not Role.INPUT]
    if not changed:
        return []
    first, more = changed[0], len(changed) - 1
    declared = f", and declare {', '.join(f'{name}={size}' for name, size in held.items())}" if held else ""
    rest = f", and {more} more node{'s' * (more > 1)}" if more else ""
    listed = " and ".join(filter(None, (", ".join(freed[:-1]), freed[-1])))
    return [Fix(f"Free {listed}{declared}: {first.words} on '{first.site.node.label}'{rest}", resized.edits)]
