"""The ever wider spans that "expand selection" steps through."""

from __future__ import annotations

from collections.abc import Iterator

from shapelens.ide.index import Index, Span
from shapelens.syntax.tree import At, Place


def selections(index: Index, offset: int) -> list[Span]:
    """From the narrowest to the whole text; each holds the one before."""
    spans = {*map(index.span, _places(index, offset)), (0, len(index.document.buffer))}
    chain: list[Span] = []
    for start, end in sorted(spans, key=lambda span: span[1] - span[0]):
        inner = chain[-1] if chain else (offset, offset)
        if start <= inner[0] and inner[1] <= end:
            chain.append((start, end))
    return chain


def _places(index: Index, offset: int) -> Iterator[Place]:
    for marked in index.marks_at(offset):
        yield from (marked.word, marked.mark.place)
    for block, inner in index.blocks_at(offset):
        yield from (nested.item.at.place for nested in index.items(block, (offset, offset)))
        at = At(block, block.field, block.field_start) if block.field else None
        while at and at.start <= inner <= at.start + at.field.size:
            yield from (at.place, at.name_place, at.value_place)
            child = at.field.index_at(inner - at.start)
            at = At(block, at.field.children[child], at.start + at.field.offsets[child]) if child >= 0 else None
