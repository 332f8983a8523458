"""The module and the line of code that a node was exported from."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from shapelens.engine.snapshot import Snapshot
from shapelens.graph.model import Node
from shapelens.graph.nesting import innermost
from shapelens.sources.origins import DOC, NAME, Annotated, Frame, NamedNotes, Origin, read_origin
from shapelens.syntax.proto.literals import is_string, to_text
from shapelens.syntax.tree import At, Place


class Exports(NamedTuple):
    """What an editor knows of a document's origins beyond its text."""

    notes: NamedNotes | None = None
    link: Callable[[Frame], str | None] = lambda frame: None


def node_origin(snapshot: Snapshot, node: Node, source: Annotated | NamedNotes | None = None) -> Origin:
    """A binary model's text lacks the notes, so give its `source`, or its `NamedNotes` if the text may be edited."""
    if isinstance(source, NamedNotes):
        return read_origin({**source.of(node.name, node.outputs), NAME: node.name})
    if source and source.is_binary:
        return read_origin(source.node_notes(snapshot.document.span(node.at.place)[0]))
    notes = {_string(entry, "key"): _string(entry, "value") for entry in node.at.all("metadata_props")}
    return read_origin(notes | {NAME: node.name, DOC: _string(node.at, DOC)})


def origin_at(snapshot: Snapshot, place: Place, source: Annotated | NamedNotes | None = None) -> Origin:
    """Of the innermost node there."""
    nested = innermost(snapshot.items.get(place.block, ()), place.start)
    return node_origin(snapshot, nested.item, source) if nested and isinstance(nested.item, Node) else Origin()


def _string(holder: At, name: str) -> str:
    at = holder.get(name)
    raw = (at and at.field.raw) or ""
    return to_text(raw) if is_string(raw) else ""
