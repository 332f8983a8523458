"""Shapes to show after the names that define them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shapelens.engine.site import NamedTensor
from shapelens.graph.model import Mark, Node, Role
from shapelens.graph.nesting import Nested
from shapelens.graph.positions import PositionNaming, index_of
from shapelens.ide.index import Index, Span
from shapelens.ide.markup import one_line

MAX_LABEL = 120
MAX_DIM = 48

Marks = dict[tuple[str, int | str | None], Mark]


class Hint(NamedTuple):
    offset: int
    label: str


def hints(index: Index, span: Span) -> Iterator[Hint]:
    if isinstance(index.dialect.naming, PositionNaming):
        yield from (hint for hint in _layer_hints(index, index.dialect.naming) if span[0] <= hint[0] <= span[1])
        return
    for block in index.document.between(*span):
        for nested in index.items(block, span):
            if isinstance(nested.item, Node):
                yield from (hint for hint in _node_hints(index, nested, nested.item) if span[0] <= hint[0] <= span[1])


def _layer_hints(index: Index, naming: PositionNaming) -> Iterator[Hint]:
    """A layer's index, where that is certain, and its shape."""
    sites, buffer = (
        [site for site in index.snapshot.main.in_file_order() if index_of(site.node) is not None],
        index.document.buffer,
    )
    is_counted = naming.counts_plainly([site.node for site in sites])
    for site in sites:
        start, end = site.span
        shapes = [index.spelling.tensor(listed.tensor, MAX_DIM) for listed in site.tensors() if _is_known(listed)]
        if label := " ".join(
            [f"#{index_of(site.node)}"] * is_counted + shapes + ["assumed"] * bool(shapes and site.assumption)
        ):
            yield Hint(min(end, buffer.line_end(buffer.position(start)[0])), one_line(label, MAX_LABEL))


def _node_hints(index: Index, nested: Nested, node: Node) -> Iterator[Hint]:
    outputs = index.outputs(nested)
    if not any(map(_is_known, outputs)):
        return
    marks: Marks = {(mark.kind, mark.key): mark for mark in index.dialect.marks(node)}
    by_mark: dict[Mark, list[NamedTensor]] = {}
    for listed in outputs:
        own = None if index.dialect.naming.names_nodes else marks.get(("output", listed.output))
        if mark := own or marks.get(("name", None)) or marks.get(("output", 0)):
            by_mark.setdefault(mark, []).append(listed)
    for mark, group in by_mark.items():
        offset = index.span(mark.place)[1]
        if any(_is_known(listed) and not _is_stated(index, listed, marks, offset) for listed in group):
            label = ", ".join(index.spelling.tensor(listed.tensor, MAX_DIM) for listed in group)
            label += " assumed" * any(listed.assumed for listed in group)
            yield Hint(offset, one_line(label, MAX_LABEL))


def _is_known(listed: NamedTensor) -> bool:
    return listed.tensor.shape is not None or listed.tensor.dtype is not None


def _is_stated(index: Index, listed: NamedTensor, marks: Marks, offset: int) -> bool:
    """Whether the same line already states this very shape."""
    node, mark = listed.site.node, marks.get(("shape", listed.output))
    if node.role is Role.OPERATOR:
        records = listed.site.records(listed.output)
        is_same = bool(records) and records[-1].tensor[:2] == listed.tensor[:2]
    else:
        is_same = listed.name not in index.snapshot.given
        declared = marks.get(("attribute", "shape")) or marks.get(("attribute", "dims"))
        if declared and index.span(declared.place)[1] < offset:  # as in `float[1, 3] x`
            mark = declared
    position = index.document.buffer.position
    return is_same and mark is not None and position(index.span(mark.place)[0])[0] == position(offset)[0]
