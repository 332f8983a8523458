"""The standard layout, as an edit."""

from __future__ import annotations

from shapelens.ide.index import Index
from shapelens.text.edits import Replacement, difference


def formatted(index: Index, indent: str) -> list[Replacement]:
    """Nothing for a text with syntax errors. The edit spans whole lines, so that it never parts a CR from its LF."""
    if any(block.parse_errors for block in index.document.blocks):
        return []
    buffer = index.document.buffer
    old = buffer.text
    new = index.dialect.syntax.format(old, indent)
    if new == old:
        return []
    change = difference(old, new)
    start = buffer.line_start(buffer.position(change.start)[0])
    end = buffer.line_start(buffer.position(change.end)[0] + 1)
    return [Replacement(start, end, old[start : change.start] + change.text + old[change.end : end])]
