"""Says where the dims of an error come from, with the arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from shapelens.engine.places import node_place
from shapelens.engine.site import Site, WrongRecord
from shapelens.graph.diagnostic import Related
from shapelens.graph.uses import DimsUse, LayoutUse, NumberUse, WindowUse
from shapelens.repair.candidate import Change, Symptom
from shapelens.repair.survey import Survey, input_sizes, window_word
from shapelens.repair.trace import Step, Thread, entering, history, same_rank
from shapelens.repair.trial import Steps
from shapelens.shapes.dims import Dim, show
from shapelens.shapes.failure import Failure
from shapelens.shapes.layout import axis_word, sized
from shapelens.shapes.tensor import Tensor, show_shape
from shapelens.shapes.window import arithmetic, is_sound, output_size
from shapelens.syntax.tree import Edit, Place

MOST_ORIGINS = 3
_DIMS = {
    "input": "the input",
    "constant": "the shape of",
    "reshape": "the target of",
    "size": "the size asked of",
    "order": "the order of",
}


def suspect(change: Change, edits: Sequence[Edit], mended: Tensor) -> Related:
    """The text that a fix changes, and what it does now. `mended` is the node's output after the fix."""
    site, use = change.site, change.use
    output = site.output(0)
    message = f"'{site.node.label}' gives {output}"
    if isinstance(use, WindowUse) and use.axes:
        moved = [i for i, axis in enumerate(use.axes) if output.dim(axis) != mended.dim(axis)]
        message = _window_line(site, use, moved[0] if moved else 0) or message
    elif isinstance(use, DimsUse):
        message = f"{_DIMS[use.kind]} '{site.node.label}' is {show_shape(use.dims)}"
    elif isinstance(use, LayoutUse):
        message = f"'{site.node.label}' reads its input as {use.value}"
    elif isinstance(use, NumberUse) and use.kind != "width":
        message = f"the {use.kind} of '{site.node.label}' is {use.value}"
    elif output.shape != mended.shape and output.rank == mended.rank:
        axis = next(axis for axis in range(output.rank or 0) if output.dim(axis) != mended.dim(axis))
        first = site.inputs[0] if site.inputs else None
        before = first.dim(axis) if first and first.rank == output.rank and change.role == "pad" else None
        message = _line(site, output, axis, before)
    return Related(_place(change, edits[0].place), message)


def _place(change: Change, edited: Place) -> Place:
    """The attribute that holds an edit; the edit itself where it lies in another node, such as a constant."""
    site = change.site
    dialect, node = site.dialect, site.node
    holding = [
        mark.place
        for mark in dialect.marks(node)
        if mark.kind == "attribute" and mark.place.block is edited.block
        if mark.place.start <= edited.start < mark.place.end
    ]
    if holding:
        return min(holding, key=lambda place: place.end - place.start)
    if edited.start < edited.end:
        return edited
    return node_place(dialect, node, ("attribute", change.role), ("attribute", "kernel"))


def _window_line(site: Site, use: WindowUse, i: int) -> str | None:
    size = input_sizes(site, use)[i]
    result = output_size(use.window, i, size)
    if result is None or size is None or not is_sound(use.window):
        return None
    window = use.window
    line = f"{_passage(window_word(site, use, i), size, result)} here: {arithmetic(window, i, size)}"
    down, up = (output_size(window._replace(rounding=way), i, size) for way in ("floor", "ceil"))
    return line if down == up or not isinstance(size, int) else f"{line}, rounded {'up' if result == up else 'down'}"


def _line(site: Site, tensor: Tensor, axis: int, before: Dim) -> str:
    word, size = axis_word(tensor, axis), tensor.dim(axis)
    plural = tensor.layout is not None and len(tensor.layout) == tensor.rank and tensor.layout[axis : axis + 1] == "C"
    if before is None:
        return f"'{site.node.label}' gives {sized(tensor, axis, show(size))}"
    return f"{_passage(word, before, size, plural=plural)} in this {site.node.written_op}"


def _passage(word: str, before: Dim, after: Dim, *, plural: bool = False) -> str:
    if before == after:
        return f"{word} {'stay' if plural else 'stays'} {show(after)}"
    return f"{word} {'go' if plural else 'goes'} {show(before)} -> {show(after)}"


def origins(survey: Survey, symptom: Symptom) -> Steps[list[Related]]:
    """The places where the disagreeing dims changed since they parted, nearest first and side by side."""
    if isinstance(symptom.fault, Failure) and symptom.fault.code == "rank-mismatch":
        return _rank_origins(survey, symptom.site, symptom.fault)
    starts = _disputed(symptom)
    turns: list[list[Step]] = [[] for _ in starts]
    for step in history(starts):
        if step.turns and len(step.sides) == 1:
            turns[min(step.sides)].append(step)
        if min(map(len, turns)) >= MOST_ORIGINS:
            break
        yield
    steps = [step for row in zip_longest(*turns) for step in row if step][:MOST_ORIGINS]
    return [_origin(survey, step.thread.site, step.thread, step.made_from) for step in steps]


def _disputed(symptom: Symptom) -> list[Thread]:
    site, fault = symptom.site, symptom.fault
    if isinstance(fault, WrongRecord):
        pairs = zip(fault.inferred.shape or (), fault.record.tensor.shape or (), strict=False)
        axes = [axis for axis, (ours, theirs) in enumerate(pairs) if ours != theirs and None not in (ours, theirs)]
        return [Thread(site, fault.output, axis) for axis in axes[:1]]
    sides = fault.sides[:2] if fault else ()
    return [thread for side in sides if (thread := entering(site, side.input, -1 if side.axis is None else side.axis))]


def _origin(survey: Survey, site: Site, thread: Thread, made_from: list[Thread]) -> Related:
    dialect, node = site.dialect, site.node
    use = survey.window(site)
    if use and thread.axis in use.axes and (line := _window_line(site, use, use.axes.index(thread.axis))):
        roles = ["stride"] * (max(use.window.stride) > 1) + ["pad", "kernel"]
        return Related(node_place(dialect, node, *(("attribute", role) for role in roles)), line)
    before = made_from[0].size if made_from else None
    return Related(node_place(dialect, node), _line(site, site.output(thread.output), thread.axis, before))


def _rank_origins(survey: Survey, site: Site, failure: Failure) -> list[Related]:
    """The nodes at which the inputs at fault took their ranks, nearest first."""
    starts = [port for side in failure.sides[:2] if (port := site.origin(side.input))]
    ends = [_rank_source(survey, *port) for port in starts if port.site.output(port.output).rank is not None]
    ends.sort(key=lambda end: -end[0].level)
    return [Related(end[0].place(), _rank_line(*end)) for end in ends]


def _rank_source(survey: Survey, start: Site, start_output: int) -> tuple[Site, int]:
    for site, output in same_rank(start, start_output):
        end = site, output
        if any(isinstance(use, DimsUse) and use.kind == "reshape" for use in survey.uses(end[0])):
            break
    return end


def _rank_line(site: Site, output: int) -> str:
    after, before = site.output(output), site.inputs[0] if site.inputs else None
    if not before or before.rank is None:
        return f"'{site.node.label}' gives rank {after.rank}: {show_shape(after.shape)}"
    shapes = f"{show_shape(before.shape)} becomes {show_shape(after.shape)}"
    return f"{_passage('rank', before.rank, after.rank)} in this {site.node.written_op}: {shapes}"
