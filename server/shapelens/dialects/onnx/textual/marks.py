"""Where the parts of an item are written."""

from __future__ import annotations

from collections.abc import Iterator

from shapelens.dialects.onnx.roles import with_roles
from shapelens.dialects.onnx.textual.read import attributes_of
from shapelens.dialects.onnx.textual.values import text_of
from shapelens.graph.model import Fact, Graph, Mark, MarkKind, Node, Record, Role
from shapelens.syntax.onnx.signature import INFO
from shapelens.syntax.tree import At, Place

_LONGEST_MARK = 2000  # characters; of a longer attribute, only the name is marked


def marks(item: Node | Record | Fact) -> Iterator[Mark]:
    at = item.at
    if isinstance(item, Fact):
        if isinstance(item.value, Graph):
            yield from _named("name", None, at.get("name"))
    elif isinstance(item, Record):
        if at.field.name == INFO:  # any other name is marked by its node
            yield from _named("mention", item.name, at.get("name"))
        yield Mark("shape", None, (at.get("type") or at).place)
    elif item.role is Role.OPERATOR:
        yield from with_roles(_operator(at))
    elif item.role is Role.OUTPUT:
        yield from _named("input", 0, at.get("name"))
    elif item.role is not Role.DEFINITION:
        if item.role is Role.CONSTANT or not at.get("equals"):  # an input's default marks the name for both
            yield from _named("output", 0, at.get("name"))
        if declared := at.get("type"):
            yield Mark("attribute", "shape" if item.role is Role.INPUT else "dims", declared.place)


def _word(at: At) -> Place:
    raw = at.field.raw or ""
    start = at.start + raw.startswith('"')
    return Place(at.block, start, max(at.start + len(raw) - raw.endswith('"'), start))


def _named(kind: MarkKind, key: int | str | None, at: At | None) -> list[Mark]:
    return [Mark(kind, key, at.place, _word(at))] if at and at.field.raw not in ("", '""') else []


def _operator(at: At) -> Iterator[Mark]:
    if op := at.get("op"):
        yield Mark("op", None, op.place._replace(start=at.value_place.start), _word(op))
    yield from _named("name", None, at.get("label"))
    for kind in ("input", "output"):
        for index, name in enumerate(at.all(kind)):
            yield from _named(kind, index, name)
    for attribute in attributes_of(at):
        name = attribute.get("name") or attribute
        place = attribute.place if attribute.field.size < _LONGEST_MARK and not attribute.get("graph") else name.place
        yield Mark("attribute", text_of(attribute.field, "name"), place, _word(name))
