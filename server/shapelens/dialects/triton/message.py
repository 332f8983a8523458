"""A message of a config: its values, their places, and the edits that change them. None is a value that is unknown."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from shapelens.dialects.triton.schema import ROOT
from shapelens.dialects.triton.templates import HOLE
from shapelens.syntax.document import Document
from shapelens.syntax.proto.literals import SCALAR_READERS, is_string, to_int
from shapelens.syntax.proto.schema import MessageType
from shapelens.syntax.proto.tokens import newline_of
from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import At, Block, Edit, Place

Dims: TypeAlias = Sequence[int | None]  # -1 is open


def show(dims: Dims) -> str:
    return f"[{', '.join('?' if dim is None else str(dim) for dim in dims)}]"


class Message:
    """Only one that was made from a document can be edited."""

    def __init__(
        self, kind: MessageType, fields: Sequence[At], at: At | None = None, document: Document | None = None
    ) -> None:
        self.kind = kind
        self.fields = fields
        self.at = at  # None for the whole config
        self._document = document

    @staticmethod
    def of(document: Document) -> Message:
        fields = [At(block, block.field, block.field_start) for block in document.blocks if block.field]
        return Message(ROOT, fields, None, document)

    def all(self, name: str) -> list[At]:
        return [value for field in self.fields if field.field.name == name for value in field.values()]

    def get(self, name: str) -> At | None:
        """The first field of this name, as it is written."""
        return next((field for field in self.fields if field.field.name == name), None)

    def parts(self, name: str) -> list[Message]:
        kind = self.kind.inner(name)
        return [Message(kind, list(at.children()), at, self._document) for at in self.all(name) if at.field.raw is None]

    def part(self, name: str) -> Message:
        """An empty message if it is not written."""
        return next(iter(self.parts(name)), None) or Message(self.kind.inner(name), (), None, self._document)

    def is_hidden(self, name: str) -> bool:
        """Whether a placeholder stands for messages of this name."""
        return any(at.field.raw is not None for at in self.all(name))

    def values(self, name: str) -> list[Any]:
        return [self._read(at) for at in self.all(name)]

    def value(self, name: str) -> Any:
        """Protobuf's zero if it is not written."""
        if values := self.values(name):
            return values[-1]
        field = self.kind.fields[name]
        return field.enum.names[0] if field.enum else "" if field.type == "string" else 0

    def dims(self, name: str = "dims") -> Dims | None:
        """A lone placeholder may stand for any number of them."""
        values = self.values(name)
        return None if values == [None] else values

    def _read(self, at: At) -> Any:
        field, raw = self.kind.fields[at.field.name], at.field.raw
        if not raw or (is_string(raw) and HOLE.search(raw)):
            return None
        if field.enum:
            number = to_int(raw)
            return raw if raw in field.enum.numbers else None if number is None else field.enum.names.get(number)
        return SCALAR_READERS[field.type](raw)

    def place(self, *names: str) -> Place:
        """The first of these fields that is written, or else the start of the message."""
        for at in filter(None, map(self.get, names)):
            is_long = at.field.raw is None and self.kind.fields[at.field.name].message
            return at.name_place if is_long else at.place
        if self.at:
            return self.at.name_place if self.at.field.value_start else self.at.place._replace(end=self.at.start + 1)
        return self.fields[0].name_place if self.fields else Place(self._edited.blocks[0], 0, 0)

    # Editing

    @property
    def _edited(self) -> Document:
        assert self._document is not None
        return self._document

    @property
    def _newline(self) -> str:
        return newline_of(self._edited.buffer.text)

    def _write(self, block: Block, change: Callable[[Writer], list[Edit]]) -> list[Edit]:
        return change(Writer(self._edited.text(block)))

    def add(self, text: str, after: str = "") -> list[Edit]:
        """Adds fields after the last of a name, or else at the end."""
        at, anchors = self.at, [field for field in self.fields if field.field.name == after]
        if at:
            return self._write(at.block, lambda writer: writer.insert(at, text, anchors[-1] if anchors else None))
        document, text = self._edited, text.replace("\n", self._newline)
        block = document.blocks[document.index(anchors[-1].block) + 1] if anchors else document.blocks[-1]
        if block.field:
            return [Edit(Place(block, block.field_start, block.field_start), text + self._newline)]
        lead = "" if document.buffer.text[-1:] in ("", "\n", "\r") else self._newline
        return [Edit(Place(block, block.size, block.size), lead + text + self._newline)]

    def set(self, name: str, text: str) -> list[Edit]:
        at = self.get(name)
        return self.replace(at, text) if at else self.add(f"{name}: {text}", after="name")

    def replace(self, at: At, text: str) -> list[Edit]:
        return self._write(at.block, lambda writer: writer.replace_value(at, text))

    def set_dims(self, dims: Dims, name: str = "dims") -> list[Edit]:
        at = self.at
        if at and self.get(name):
            return self._write(at.block, lambda writer: writer.set_values(at, name, list(map(str, dims))))
        return self.add(f"{name}: {show(dims)}", after="data_type")

    def remove(self, at: At) -> list[Edit]:
        """A field, or an element of a list."""
        if at.field is not at.block.field:
            return self._write(at.block, lambda writer: writer.remove(at))
        before = self._edited.text(at.block)[: at.start].rstrip(" \t").removesuffix("\n").removesuffix("\r")
        after = self._edited.text(self._edited.blocks[self._edited.index(at.block) + 1])
        ends_line = after.lstrip(" \t")[:1] in ("", "\r", "\n")
        return [Edit(Place(at.block, len(before) if ends_line else at.start, at.block.size), "")]

    def unset(self, name: str) -> list[Edit]:
        return [edit for at in self.fields if at.field.name == name for edit in self.remove(at)]
