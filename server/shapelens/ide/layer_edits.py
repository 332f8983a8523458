"""Inserts or deletes a layer, so that every index goes on naming the layer that it names now."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shapelens.graph.positions import PositionNaming
from shapelens.ide.index import Index, Span
from shapelens.repair.indices.layers import Layers, layers_of
from shapelens.text.edits import Replacement

_LINE_END = re.compile(r"\r\n?|\n")
_BEFORE = re.compile(r"[\s-]*")  # what may share a layer's lines
_AFTER = re.compile(r"\s*(?:[#;].*)?")


class LayerEdit(NamedTuple):
    title: str
    replacements: list[Replacement]


def layer_edits(index: Index, offset: int) -> list[LayerEdit]:
    """For the layer on the line of an offset. None while an index names no earlier layer."""
    layers = layers_of(index.snapshot)
    if layers is None or not layers.editable or not all(0 <= r.target < r.reader for r in layers.references):
        return []
    for position in range(len(layers.sites)):
        lines = _lines(layers, position)
        if lines and lines[0] <= offset < lines[1]:
            return [*_insertions(layers, position, lines), *_deletion(layers, position, lines)]
    return []


def _lines(layers: Layers, position: int) -> Span | None:
    """None if the layer shares a line."""
    buffer, (start, end) = layers.snapshot.buffer, layers.sites[position].span
    end = start + len(buffer.slice(start, end).rstrip())
    first, last = buffer.line_start(buffer.position(start)[0]), buffer.position(end)[0]
    is_alone = _BEFORE.fullmatch(buffer.slice(first, start)) and _AFTER.fullmatch(
        buffer.slice(end, buffer.line_end(last))
    )
    return (first, buffer.line_start(last + 1)) if is_alone else None


def _insertions(layers: Layers, position: int, lines: Span) -> Iterator[LayerEdit]:
    snapshot, node = layers.snapshot, layers.sites[position].node
    naming, following = snapshot.dialect.naming, layers.sources[position + 1 : position + 2]
    if not following or not snapshot.dialect.needs_reader(node) or not isinstance(naming, PositionNaming):
        return
    text = naming.new_layer(node, snapshot.document.text(node.at.block))
    line_end = _LINE_END.search(snapshot.buffer.slice(*lines))
    if text is None or line_end is None:
        return
    added = Replacement(lines[1], lines[1], text.replace("\n", line_end[0]))
    moved = [index + (index > position) for index in range(len(layers.sites))]
    title = f"Insert a {snapshot.dialect.node_word} after {snapshot.dialect.node_word} {position}"
    if position in following[0]:
        targets = [moved[target] for target in layers.targets]
        yield LayerEdit(title, [added, *_renumbered(layers, targets, moved)])
    if position in layers.targets:
        targets = [moved[r.target] + (r.target == position and r.input is not None) for r in layers.references]
        yield LayerEdit(f"{title}, for all that read it", [added, *_renumbered(layers, targets, moved)])


def _deletion(layers: Layers, position: int, lines: Span) -> Iterator[LayerEdit]:
    """Its readers get the layer before it, so that must be what it read."""
    is_named = [r for r in layers.references if r.target == position]
    if position - 1 not in layers.sources[position] or len(layers.sites) == 1:
        return
    if any(position == 0 or reference.input is None for reference in is_named):
        return
    buffer, (start, end) = layers.snapshot.buffer, lines
    line = buffer.position(start)[0]
    if line and not buffer.line(line - 1).strip() and not buffer.line(buffer.position(end)[0]).strip():
        end = buffer.line_start(buffer.position(end)[0] + 1)
    moved = [None if index == position else index - (index > position) for index in range(len(layers.sites))]
    targets = [target - (target >= position) for target in layers.targets]
    title = f"Delete {layers.snapshot.dialect.node_word} {position}"
    yield LayerEdit(title, [Replacement(start, end, ""), *_renumbered(layers, targets, moved)])


def _renumbered(layers: Layers, targets: Sequence[int], moved: Sequence[int | None]) -> Iterator[Replacement]:
    right = (index for index, comment in layers.comments.items() if comment.number == index)
    numbers = {index: new for index in right if (new := moved[index]) is not None}
    edits = [*layers.rewritten(tuple(targets), moved), *layers.recommented(numbers)]
    return map(layers.snapshot.document.replacement, edits)
