"""Finds the constant that keeps a dim from following the inputs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from shapelens.engine.site import Net, Site, is_error
from shapelens.graph.diagnostic import Related
from shapelens.graph.model import Role
from shapelens.graph.uses import DimsUse
from shapelens.repair.trace import MAX_STEPS, Thread, entering, history, sources
from shapelens.shapes.failure import Failure, Side
from shapelens.shapes.tensor import show_shape

_SHOWN = 8  # elements


class Freezer(NamedTuple):
    """`kind` is "sizes" for numbers that are written out, and "weight" for the shape of a stored tensor."""

    site: Site
    kind: Literal["sizes", "weight", "input", "node"]
    related: Related


class Refusal(NamedTuple):
    """A node that fails, and the same node at sizes that work."""

    site: Site
    failure: Failure
    working: Net


def first_refusal(failing: Net, working: Net) -> Refusal | None:
    """The innermost node of the earliest error that the working sizes do not have."""
    for site in sorted(failing.faulty(), key=lambda site: (site.level, site.order)):
        twin = working.site(site.node)
        if twin is None or twin.has_error or not site.has_error:
            continue
        for bodies in zip(site.bodies, twin.bodies, strict=False):
            if inner := first_refusal(*bodies):
                return inner
        for fault in site.faults:
            if isinstance(fault, Failure) and is_error(fault):
                return Refusal(site, fault, working)
    return None


def behind_refusal(refusal: Refusal) -> Freezer:
    site, failure, working = refusal
    target = _target(site)
    if target and isinstance(target.operand, str):
        return _attribute(site, target)
    if target and (element := _held_element(site, target, working)):
        return behind(element)
    sides = failure.sides or [Side(index) for index in range(len(site.inputs))]
    threads = [thread for side in sides for thread in _threads(site, side, working)]
    moved = [thread for thread in threads if _has_moved(thread, working)]
    if folding := next(filter(None, (_folding(thread, working) for thread in moved)), None):
        return folding
    held = [thread for thread in threads if thread not in moved]
    moved = moved or [thread for thread in _threads(site, Side(0), working) if _has_moved(thread, working)]
    sizes, axes = {_at(thread, working).size for thread in moved}, {thread.axis for thread in moved}
    return behind(min(held, key=lambda t: (t.size not in sizes, t.axis not in axes))) if held else _node(site)


def behind(thread: Thread) -> Freezer:
    """Follows a fixed size back, through shape arithmetic, to where it is written."""
    for _ in range(MAX_STEPS):
        earlier = [source for source in sources(thread, constants=True) if isinstance(source.size, int)]
        if not earlier:
            break
        size = thread.size
        thread = min(earlier, key=lambda source: source.size != size)
    site, x = thread.site, thread.site.output(thread.output)
    place, name = site.place(("attribute", "value"), ("output", thread.output)), site.node.label
    if site.node.role is Role.INPUT:
        return Freezer(site, "input", Related(place, f"'{name}' is {show_shape(x.shape)}, with a fixed {thread.size}"))
    if any(site.inputs):
        target = _target(site)
        if target and isinstance(target.operand, int) and (element := _element(site, target.operand, thread.axis)):
            return behind(element) if element.size == thread.size else _node(site)
        return _attribute(site, target) if target and isinstance(target.operand, str) else _node(site)
    if thread.element:
        held = show_shape(x.value) if x.value and x.rank and len(x.value) <= _SHOWN else thread.size  # type: ignore[arg-type]
        return Freezer(site, "sizes", Related(place, f"this constant freezes it: {held}"))
    message = f"'{name}' pins it: it is stored as {show_shape(x.shape)}, with {thread.size} on axis {thread.axis}"
    return Freezer(site, "weight", Related(place, message))


def _node(site: Site) -> Freezer:
    return Freezer(site, "node", Related(site.place(), f"this {site.node.written_op} freezes it"))


def _attribute(site: Site, target: DimsUse) -> Freezer:
    place = site.place(("attribute", target.operand))
    return Freezer(site, "sizes", Related(place, f"this constant freezes it: {show_shape(target.dims)}"))


def _target(site: Site) -> DimsUse | None:
    written = (use for use in site.uses if isinstance(use, DimsUse) and use.operand is not None)
    return next((use for use in written if use.kind != "order"), None)


def _element(site: Site, input: int, index: int) -> Thread | None:
    port = site.origin(input)
    return Thread(*port, index, element=True) if port else None


def _held_element(site: Site, target: DimsUse, working: Net) -> Thread | None:
    """The number in a target that stands for a dim which has moved, or else its first fixed one."""
    if not isinstance(target.operand, int):
        return None
    elements = filter(None, (_element(site, target.operand, index) for index in range(len(target.dims))))
    held = [e for e in elements if isinstance(e.size, int) and e.size > 0 and not _has_moved(e, working)]
    wanted = {_at(dim, working).size for dim in _threads(site, Side(0), working) if _has_moved(dim, working)}
    return min(held, key=lambda element: element.size not in wanted, default=None)


def _folding(thread: Thread, working: Net) -> Freezer | None:
    """`view(1, -1)` folds the batch into the features. It is at fault, and not the weight that then fails to fit."""
    for step in history([thread]):
        site = step.thread.site
        target, first = _target(site), entering(site, 0, 0)
        if target and target.kind == "reshape" and first and _has_moved(first, working):
            kept = Thread(site, 0, 0)
            if _has_moved(step.thread, working) and not _has_moved(kept, working):
                return behind(kept)
    return None


def _threads(site: Site, side: Side, working: Net) -> Iterator[Thread]:
    x = site.inputs[side.input] if side.input < len(site.inputs) else None
    axes = range((x and x.rank) or 0) if side.axis is None else [side.axis]
    return (thread for axis in axes if (thread := entering(site, side.input, axis)) and working.site(thread.site.node))


def _at(thread: Thread, net: Net) -> Thread:
    return thread._replace(site=net.site(thread.site.node) or thread.site)


def _has_moved(thread: Thread, working: Net) -> bool:
    return thread.size != _at(thread, working).size
