"""What each form can do: read a block, find a node's parts, and change them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

from shapelens.graph.model import Item, Node
from shapelens.syntax.proto.literals import to_text
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import At, Edit

End: TypeAlias = Literal["input", "output"]
Value: TypeAlias = int | str | tuple[int, ...] | tuple[tuple[int, ...], ...]


class DescChange(NamedTuple):
    """New parts of a desc; None leaves one as it is. Origin parts change only where they are written."""

    dims: tuple[int, ...] | None = None
    origin_dims: tuple[int, ...] | None = None
    dtype: str | None = None
    layout: str | None = None


class Form(ABC):
    """A method that gives edits gives None for what the form cannot say."""

    syntax: ProtoSyntax
    graph_path: tuple[str, ...] = ()  # of the main graph
    node_field: str
    op_field: str
    op_prefix = ""
    entry_field = "attr"
    key_field = "key"

    @abstractmethod
    def read(self, at: At, value: Any) -> list[Item]:
        """The items of a block's field, given its decoded value."""

    @abstractmethod
    def entry_value(self, entry: Any) -> Any:
        """The plain value of a decoded attribute, or None."""

    @abstractmethod
    def shape_at(self, node: Node, port: int) -> At | None:
        """What states the shape of an output."""

    @abstractmethod
    def set_attribute(self, node: Node, writer: Writer, name: str, value: Value) -> list[Edit] | None: ...

    @abstractmethod
    def set_desc(self, node: Node, writer: Writer, end: End, port: int, change: DescChange) -> list[Edit] | None: ...

    @abstractmethod
    def set_constant(self, node: Node, writer: Writer, dims: tuple[int, ...], data: bytes | None) -> list[Edit] | None:
        """Changes the dims of a Const's value, and its elements if they are given."""

    def entries(self, holder: At) -> Iterator[tuple[str, At]]:
        """The attributes of a node or a desc, with their names."""
        for entry in holder.all(self.entry_field):
            if key := entry.get(self.key_field):
                yield text_of(key), entry

    def entry(self, holder: At, name: str) -> At | None:
        return dict(self.entries(holder)).get(name)


def text_of(at: At) -> str:
    return to_text(at.field.raw) if at.field.raw else ""


def each(at: At, value: Any) -> list[tuple[At, Any]]:
    """The values of a block's field, which may be written as a list, each with its place."""
    if value is None:
        return []
    return list(zip(at.values(), value, strict=True)) if at.field.is_list else [(at, value)]
