"""A constant of its own for a node, so that a fix does not reach the other readers of the one that it had."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain, count

from shapelens.graph.site import Site
from shapelens.syntax.proto.tokens import line_start, newline_of
from shapelens.syntax.tree import At, Edit, Place
from shapelens.text.edits import Replacement, apply

_NEEDS_ESCAPE = re.compile(r"[^A-Za-z0-9_./-]")


def fresh_name(reader: Site, word: str) -> str:
    """A name that needs no escapes. It has the reader's in it, so fixes that are applied together do not clash."""
    node = reader.node
    stem = _NEEDS_ESCAPE.sub("_", f"{next(filter(None, node.outputs), node.label)}_{word}")
    names = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return next(name for name in names if not reader.is_taken(name))


def indentation(at: At, block_text: str) -> str | None:
    """What stands before an item on its line; None unless that is blank."""
    lead = block_text[line_start(block_text, 0, at.start) : at.start]
    return None if lead.strip() else lead


def put_before(at: At, block_text: str, item: str) -> Edit:
    """Writes an item before another, on a line of its own if that one begins a line."""
    indent = indentation(at, block_text)
    gap = " " if indent is None else newline_of(block_text) + indent
    is_element = at.field.raw is None and block_text.startswith(("{", "<"), at.start)  # of `node: [{...}, {...}]`
    return Edit(Place(at.block, at.start, at.start), item + "," * is_element + gap)


def duplicate(at: At, block_text: str, edits: Iterable[Edit]) -> Edit:
    """Repeats an item, with edits to it made in the copy alone."""
    changes = [Replacement(place.start - at.start, place.end - at.start, text) for place, text in edits]
    return put_before(at, block_text, apply(block_text[at.start : at.place.end], changes))
