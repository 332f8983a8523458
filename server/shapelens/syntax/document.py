"""The blocks of one text, parsed again only around each edit."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Generator, Iterator
from operator import attrgetter
from typing import NamedTuple

from shapelens.syntax.tree import Block, Edit, Field, Place, Syntax
from shapelens.text.buffer import Buffer
from shapelens.text.edits import Replacement

LOOKAHEAD = 2  # blocks, as Syntax.scan promises
BATCH = 200
_FAR = 1 << 40


class Change(NamedTuple):
    removed: list[Block]
    added: list[Block]


class Document:
    """Blocks before the last edit are anchored to the start of the text, and the rest to its end.

    So an edit moves only the blocks between it and the edit before. Anchors rise along the text, and serve to order it.
    """

    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.buffer = Buffer()
        self.blocks = [Block(0, syntax.start)]
        self._gap = 1

    def start(self, block: Block) -> int:
        anchor = block.anchor
        return anchor if anchor < _FAR // 2 else anchor - _FAR + len(self.buffer)

    def span(self, place: Place) -> tuple[int, int]:
        start = self.start(place.block)
        return start + place.start, start + place.end

    def text(self, block: Block) -> str:
        start = self.start(block)
        return self.buffer.slice(start, start + block.size)

    def replacement(self, edit: Edit) -> Replacement:
        return Replacement(*self.span(edit.place), edit.text)

    def index_at(self, offset: int) -> int:
        return max(bisect_right(self.blocks, offset, key=self.start) - 1, 0)

    def index(self, block: Block) -> int:
        return bisect_right(self.blocks, block.anchor, key=attrgetter("anchor")) - 1

    def between(self, start: int, end: int) -> list[Block]:
        """The blocks that touch a span, with the one that ends at its start."""
        return self.blocks[self.index_at(start - 1) : self.index_at(end) + 1]

    def variant(self, block: Block, text: str) -> list[Block]:
        """The blocks that another text for this one would make; none unless its neighbours stay as they are."""
        index = self.index(block)
        following = self.blocks[index + 1 : index + 1 + LOOKAHEAD]
        parts, size = [], 0
        for part in self.syntax.scan(text + "".join(map(self.text, following)), block.state):
            part.anchor = block.anchor
            parts.append(part)
            size += part.size
            if size >= len(text):
                break
        return parts if size == len(text) else []

    def reparse(self, buffer: Buffer, start: int, end: int) -> Generator[None, None, Change]:
        """Follows the text to `buffer`, in which the old span from `start` to `end` has been replaced."""
        first = max(self.index_at(start - 1) - LOOKAHEAD, 0)
        reach = self.index_at(end) + 2 * LOOKAHEAD + 2
        while (found := (yield from self._scan(buffer, first, end, reach))) is None:
            reach += 3 * (reach - first)
        added, stop = found
        kept = sum(1 for _ in self._unchanged(added, first, stop, start))
        return self._splice(buffer, first + kept, stop, added[kept:])

    def resize(self, block: Block, field: Field, buffer: Buffer) -> None:
        """Follows the text to `buffer`, which differs only inside one block's field. The block stays."""
        index = self.index(block)
        block.field, block.size = field, block.size + len(buffer) - len(self.buffer)
        self._splice(buffer, index, index + 1, [block])

    def _scan(
        self, buffer: Buffer, first: int, end: int, reach: int
    ) -> Generator[None, None, tuple[list[Block], int] | None]:
        """New blocks from `first` on, and the old block at which they fall into step; None if not before `reach`."""
        blocks, growth = self.blocks, len(buffer) - len(self.buffer)
        whole = reach >= len(blocks)
        position = self.start(blocks[first])
        window = buffer.slice(position, len(buffer) if whole else self.start(blocks[reach]) + growth)
        added: list[Block] = []
        old = self.index_at(end)
        for block in self.syntax.scan(window, blocks[first].state):
            was = position - growth
            if added and was >= end:
                while old < len(blocks) and self.start(blocks[old]) < was:
                    old += 1
                if not whole and old + LOOKAHEAD >= reach:
                    return None
                if old < len(blocks) and self.start(blocks[old]) == was and blocks[old].state == block.state:
                    return added, old
            added.append(block)
            position += block.size
            if len(added) % BATCH == 0:
                yield
        return (added, len(blocks)) if whole else None

    def _unchanged(self, added: list[Block], first: int, stop: int, start: int) -> Iterator[Block]:
        """The leading blocks that were parsed again only for their lookahead, and came out the same."""
        essence = attrgetter("size", "state", "path", "parse_errors", "nesting", "field_start")
        for old, new in zip(self.blocks[first:stop], added, strict=False):
            same_kind = (old.field is None) == (new.field is None)
            if not same_kind or self.start(old) + old.size > start or essence(old) != essence(new):
                return
            yield old

    def _splice(self, buffer: Buffer, first: int, stop: int, added: list[Block]) -> Change:
        blocks, shift = self.blocks, _FAR - len(self.buffer)
        for block in blocks[self._gap : first]:
            block.anchor -= shift
        for block in blocks[stop : self._gap]:
            block.anchor += shift
        position = blocks[first - 1].anchor + blocks[first - 1].size if first else 0
        for block in added:
            block.anchor = position
            position += block.size
        removed = blocks[first:stop]
        blocks[first:stop] = added
        self._gap = first + len(added)
        self.buffer = buffer
        return Change(removed, added)
