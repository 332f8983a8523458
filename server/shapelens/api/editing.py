"""A graph with changes that are not written yet."""

from __future__ import annotations

import os

from shapelens.api.analysis import Fix, Position
from shapelens.api.arguments import Graph, Path, open_graph
from shapelens.reports.data import BOM
from shapelens.sources.source import Source
from shapelens.syntax.usage import UsageError
from shapelens.text.buffer import Buffer
from shapelens.text.edits import Replacement, apply


class Edited:
    def __init__(self, source: Source, text: str, changes: tuple[str, ...]) -> None:
        self._source = source
        self._text = text
        self._changes = changes

    @property
    def text(self) -> str:
        """Of a binary model, its dump."""
        return self._text

    @property
    def changes(self) -> tuple[str, ...]:
        """What was done, in words."""
        return self._changes

    def to_bytes(self) -> bytes:
        """The whole file: a model with its weights, or else the text. Raises OSError."""
        return self._source.to_bytes(self._text)

    def save(self, path: Path) -> None:
        """Writes all of the file or nothing. Raises OSError."""
        self._source.save(self._text, os.fspath(path))


def apply_fix(fix: Fix, path: Graph | None = None, *, text: str | None = None) -> Edited:
    """Makes a fix's edits in the graph that `analyze` found it for, which is given in the same way. Writes nothing."""
    source, _ = open_graph(path, text)
    mark = BOM * source.text.startswith(BOM)  # which takes no column
    buffer = Buffer(source.text.removeprefix(BOM))

    def offset(position: Position) -> int:
        line, column = position[0] - 1, position[1] - 1
        if not (0 <= line < buffer.line_count and 0 <= column <= len(buffer.line(line))):
            raise UsageError(f"the graph has no {line + 1}:{column + 1}, so the fix was found for another")
        return buffer.offset(line, column)

    replacements = [Replacement(offset(edit.start), offset(edit.end), edit.text) for edit in fix.edits]
    return Edited(source, mark + apply(buffer.text, replacements), (fix.title,))
