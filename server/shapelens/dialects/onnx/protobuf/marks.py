"""Where the parts of an item are written."""

from __future__ import annotations

from collections.abc import Iterator

from shapelens.dialects.onnx.roles import with_roles
from shapelens.graph.model import Fact, Graph, Mark, MarkKind, Node, Record, Role
from shapelens.graph.proto_marks import string_mark, strings
from shapelens.syntax.proto.literals import is_string, string_place, to_text
from shapelens.syntax.tree import At, Place

_LONGEST_MARK = 2000  # characters; of a longer attribute, only the name is marked


def marks(item: Node | Record | Fact) -> Iterator[Mark]:
    at = item.at
    if isinstance(item, Fact):
        if isinstance(item.value, Graph):
            yield from _named("name", None, at.get("name"))
    elif isinstance(item, Record):
        if at.field.name != "output":  # an output's name is marked by its node
            yield from _named("mention", item.name, at.get("name"))
        yield Mark("shape", None, _shape_place(at))
    elif item.role is Role.OPERATOR:
        yield from with_roles(_operator(at))
    elif item.role is not Role.DEFINITION:
        name = at if at.field.raw is not None else at.get("name") or at.get("values", "name")
        yield from _named("input" if item.role is Role.OUTPUT else "output", 0, name)
        if item.role is Role.INPUT and at.get("type"):
            yield Mark("attribute", "shape", _shape_place(at))
        elif dims := at.all("dims"):
            yield Mark("attribute", "dims", Place(at.block, dims[0].start, dims[-1].place.end))


def _named(kind: MarkKind, key: int | str | None, at: At | None) -> list[Mark]:
    return [string_mark(kind, key, at)] if at and is_string(at.field.raw or "") else []


def _operator(at: At) -> Iterator[Mark]:
    yield from _named("op", None, at.get("op_type"))
    yield from _named("name", None, at.get("name"))
    for kind in ("input", "output"):
        for index, value in enumerate(strings(at, kind)):
            yield from _named(kind, index, value)
    for name, attribute in attributes_of(at).items():
        word = attribute.get("name") or attribute
        place = attribute.place if attribute.field.size < _LONGEST_MARK and not attribute.get("g") else word.place
        yield Mark("attribute", name, place, string_place(word))


def attributes_of(node: At) -> dict[str, At]:
    named = ((attribute.get("name"), attribute) for attribute in node.all("attribute"))
    return {to_text(name.field.raw): attribute for name, attribute in named if name and name.field.raw}


def _shape_place(at: At) -> Place:
    tensor = at.get("type", "tensor_type")
    return (tensor or at.get("type") or at).place
