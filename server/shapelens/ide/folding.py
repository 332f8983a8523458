"""The stretches of lines that can be folded away."""

from __future__ import annotations

from collections.abc import Iterator

from shapelens.graph.nesting import graphs_of
from shapelens.ide.index import Index, Span
from shapelens.syntax.tree import At, Block

MAX_DETAILED_BLOCKS = 2_000  # in a larger file only whole blocks fold, since editors take a few thousand ranges
_CLOSERS = "}>])"


def folds(index: Index) -> Iterator[tuple[int, int]]:
    """First and last lines. A closing bracket on a line of its own stays in sight."""
    buffer, folded = index.document.buffer, set()
    for start, end in _spans(index):
        first, (last, column) = buffer.position(start)[0], buffer.position(end)
        if last > first and column < 200 and buffer.slice(end - column, end).strip() in _CLOSERS:
            last -= 1
        if last > first and first not in folded:
            folded.add(first)
            yield first, last


def _spans(index: Index) -> Iterator[Span]:
    document, opened = index.document, []
    detailed = len(document.blocks) <= MAX_DETAILED_BLOCKS
    for block in document.blocks:
        start = document.start(block)
        if block.nesting > 0:
            opened.append(start + len(document.text(block).rstrip()))
        elif block.nesting < 0 and opened:
            yield opened.pop(), start + len(document.text(block).rstrip())
        elif block.field and detailed:
            yield from _inner_spans(index, block, At(block, block.field, block.field_start))
        elif block.field:
            yield start + block.field_start, start + block.field_start + block.field.size


def _inner_spans(index: Index, block: Block, top: At) -> Iterator[Span]:
    waiting = [top]
    for at in waiting:
        yield index.span(at.place)
        if not at.field.is_list or (at.field.children and next(iter(at.field.children)).raw is None):
            waiting += [child for child in at.children() if child.field.raw is None]
    for nested in index.items(block):
        yield from (index.span(graph.at.place) for graph in graphs_of(nested.item))
