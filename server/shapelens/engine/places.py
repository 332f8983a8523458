"""From a part of a node to its text."""

from __future__ import annotations

from shapelens.graph.dialect import Dialect
from shapelens.graph.model import Mark, Node, Record
from shapelens.shapes.failure import Failure
from shapelens.syntax.tree import Place


def find_mark(dialect: Dialect, item: Node | Record, *wanted: tuple[str, int | str | None]) -> Mark | None:
    """The first of the wanted parts that is written."""
    marks = {(mark.kind, mark.key): mark for mark in reversed(list(dialect.marks(item)))}
    return next((marks[part] for part in wanted if part in marks), None)


def node_place(dialect: Dialect, node: Node, *wanted: tuple[str, int | str | None]) -> Place:
    """The first of the wanted parts that is written, or else the node's operator or name."""
    mark = find_mark(dialect, node, *wanted, ("op", None), ("name", None), ("output", 0), ("input", 0))
    return mark.place if mark else node.at.name_place


def failure_parts(failure: Failure) -> list[tuple[str, int | str | None]]:
    parts = [("attribute", failure.attribute), ("input", failure.input), ("output", failure.output)]
    return [(kind, key) for kind, key in parts if key is not None]


def record_place(dialect: Dialect, node: Node, output: int, record: Record) -> Place:
    holder = node if node.records else record
    mark = find_mark(dialect, holder, ("shape", output if node.records else None))
    return mark.place if mark else record.at.place
