"""Between offsets and the positions of the client's encoding."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from lsprotocol import types

from shapelens.ide.index import Span
from shapelens.text.buffer import Buffer, Encoding
from shapelens.text.edits import Replacement


class Positions(NamedTuple):
    buffer: Buffer
    encoding: Encoding

    def offset(self, position: types.Position) -> int:
        return self.buffer.offset(position.line, position.character, self.encoding)

    def span(self, range: types.Range) -> Span:
        start, end = self.offset(range.start), self.offset(range.end)
        return min(start, end), max(start, end)

    def position(self, offset: int) -> types.Position:
        return types.Position(*self.buffer.position(offset, self.encoding))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span[0]), self.position(span[1]))

    def edits(self, replacements: Iterable[Replacement]) -> list[types.TextEdit]:
        return [types.TextEdit(self.range((start, end)), text) for start, end, text in replacements]
