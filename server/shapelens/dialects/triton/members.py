"""The models that an ensemble's steps call, each as its completed config has it."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import NamedTuple

from shapelens.dialects.triton.entries import Entry, entries
from shapelens.dialects.triton.folders import CONFIG, Folder, own_folder
from shapelens.dialects.triton.message import Dims, Message
from shapelens.dialects.triton.schema import DTYPES
from shapelens.dialects.triton.signature import tensors_of
from shapelens.dialects.triton.templates import SYNTAX, placeholders
from shapelens.graph.files import Neighbours
from shapelens.syntax.document import Document
from shapelens.syntax.proto.decode import decode
from shapelens.text.buffer import Buffer

_MISREAD = ("unknown-field", "duplicate-field")


class Port(NamedTuple):
    type: str | None
    dims: Dims | None
    is_optional: bool | None = False


@lru_cache(maxsize=64)
def parsed(text: str) -> Document:
    document = Document(SYNTAX)
    for _ in document.reparse(Buffer(text), 0, 0):
        pass
    return document


def repository(files: Neighbours) -> str:
    return "../.." if own_folder(files) == ".." else ".."


def steps(config: Message) -> list[Message]:
    return config.part("ensemble_scheduling").parts("step")


class Member:
    def __init__(self, files: Neighbours, name: str) -> None:
        self.name = name
        self.path = f"{repository(files)}/{name}/{CONFIG}"
        is_name = name not in ("", ".", "..") and not {"/", "\\"} & set(name)
        self.text = files.text(self.path) if is_name else None
        self.document = parsed(self.text or "")
        self.config = Message.of(self.document)
        self.folder = Folder(self.config, files, f"{repository(files)}/{name if is_name else '?'}")

    @cached_property
    def is_legible(self) -> bool:
        """Whether its config can be taken at its word."""
        blocks = self.document.blocks
        tensors = [block for block in blocks if block.field and block.field.name in ("input", "output")]
        misread = any(fault.code in _MISREAD for block in tensors for fault in decode(block, self.config.kind)[1])
        misread = misread or any(at.field.name not in self.config.kind.fields for at in self.config.fields)
        is_whole = all(hole.is_value for hole in placeholders(self.text or ""))
        return is_whole and not misread and not any(block.parse_errors for block in blocks)

    @property
    def limit(self) -> int | None:
        return self.folder.limit if self.is_legible else None

    def ports(self, side: str) -> dict[str, Port] | None:
        """None if they are unknown."""
        written = entries(self.config, side)
        if not self.is_legible or self.config.is_hidden(side) or not all(entry.name for entry in written):
            return None
        if written:
            return {str(entry.name): _port(entry) for entry in written}
        model, limit = next(iter(self.folder.readable.values()), None), self.limit
        if model is None:
            return None
        return {
            name: Port(one.type, None if limit is None or not one.shape else _sure(one.shape[limit > 0 :]) or [1])
            for name, one in tensors_of(model, side).items()
            if not one.has_default
        }


def _port(entry: Entry) -> Port:
    return Port(entry.type if entry.type in DTYPES else None, entry.dims or None, entry.is_optional)


def _sure(shape: tuple[tuple[int, ...], ...]) -> Dims:
    return [readings[0] if len(readings) == 1 else None for readings in shape]
