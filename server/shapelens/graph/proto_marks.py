"""Marks on the strings of protobuf text."""

from shapelens.graph.model import Mark, MarkKind
from shapelens.syntax.proto.literals import is_string, string_place
from shapelens.syntax.tree import At


def strings(message: At, name: str) -> list[At]:
    """The values of a field that are strings, which are those that its decoded value has."""
    return [at for at in message.all(name) if is_string(at.field.raw or "")]


def string_mark(kind: MarkKind, key: int | str | None, at: At) -> Mark:
    """It underlines the field, and its word is what stands between the quotes."""
    return Mark(kind, key, at.place, string_place(at))
