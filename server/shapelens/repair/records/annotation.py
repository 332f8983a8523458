"""Writes every inferred shape into the file's records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from shapelens.engine.analysis import Analysis
from shapelens.engine.site import Net
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.model import Graph, Role
from shapelens.repair.records.refresh import Updates, edits_for, stale
from shapelens.repair.trial import finish
from shapelens.shapes.dims import Dim, is_known
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.document import Document
from shapelens.text.edits import Replacement, apply

MAX_ROUNDS = 10  # a wrong record can hide those after it

# Makes new records in a graph (None for the main one), and tells how many.
Adder: TypeAlias = Callable[[Document, Graph | None, Mapping[str, Tensor]], tuple[int, Replacement] | None]


class Annotated(NamedTuple):
    corrected: int
    completed: int
    added: int
    unrecorded: int  # tensors with a known shape and no place for it


def annotate(analysis: Analysis, add: Adder | None) -> Annotated:
    """Edits the analysis, and leaves it settled."""
    corrected = 0
    for _ in range(MAX_ROUNDS):
        count, replacements = _restated(analysis, finish(stale(Snapshot(analysis))))
        if not count:
            break
        corrected += count
        _apply(analysis, replacements)
    updates: Updates = {}
    additions, added, unrecorded = [], 0, 0
    for net in _nets(Snapshot(analysis).nets()[0]):
        missing = {}
        for site in net.in_file_order():
            for each in site.tensors() if site.node.role is Role.OPERATOR else ():
                records = site.records(each.output)
                updates |= {r: fuller for r in records if (fuller := _fuller(r.tensor, each.tensor))}
                if not records:
                    missing[each.name] = each.tensor
        if add is None:
            unrecorded += sum(tensor.shape is not None for tensor in missing.values())
        elif found := add(analysis.document, net.graph, missing):
            added += found[0]
            additions.append(found[1])
    completed, replacements = _restated(analysis, updates)
    _apply(analysis, [*replacements, *additions])
    return Annotated(corrected, completed, added, unrecorded)


def _nets(main: Net) -> Iterator[Net]:
    """Without functions, whose shapes are those of one call."""
    waiting = [main]
    while waiting:
        yield (net := waiting.pop())
        for site in net.callers():
            calls = Counter(body.graph for body in site.bodies)
            waiting += [body for body in site.bodies if body.graph in site.node.bodies and calls[body.graph] == 1]


def _fuller(recorded: Tensor, known: Tensor) -> Tensor | None:
    """None if the record says all that is known."""
    if known.shape is None or recorded.shape is None:
        is_news = known.shape is not None or (recorded.dtype is None and known.dtype is not None)
        return known if is_news else None
    if len(recorded.shape) != len(known.shape):
        return None
    shape = tuple(map(_better, recorded.shape, known.shape))
    return known.with_shape(shape) if shape != recorded.shape else None


def _better(recorded: Dim, known: Dim) -> Dim:
    """The author's name for a size gives way only to a number."""
    is_news = isinstance(known, int) or (is_known(known) and not is_known(recorded))
    return known if is_news and not isinstance(recorded, int) else recorded


def _restated(analysis: Analysis, updates: Updates) -> tuple[int, list[Replacement]]:
    """Leaves out the records that cannot state their tensor."""
    snapshot = Snapshot(analysis)
    found = [edits for record, tensor in updates.items() if (edits := finish(edits_for(snapshot, {record: tensor})))]
    unique = dict.fromkeys(edit for edits in found for edit in edits)
    return len(found), list(map(analysis.document.replacement, unique))


def _apply(analysis: Analysis, replacements: list[Replacement]) -> None:
    analysis.replace(apply(analysis.buffer.text, replacements))
    analysis.settle()
