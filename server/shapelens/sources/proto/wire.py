"""Reads protobuf's binary format, and steps over payloads.

A message is a dict of the fields present. A repeated field is a list, an enum its name, and a string keeps bytes that
are no UTF-8 as lone surrogates. Fields that the table lacks are spans, under the key `UNKNOWN`.
"""

from __future__ import annotations

import mmap
import struct
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from shapelens.syntax.proto.schema import FieldType, MessageType

Data: TypeAlias = bytes | mmap.mmap
Message: TypeAlias = dict[str, Any]

UNKNOWN = "!unknown"
MAX_DEPTH = 100  # protobuf's own
VARINT, FIXED64, SIZED, GROUP, GROUP_END, FIXED32 = range(6)
FIXED = {"float": "f", "double": "d", "fixed32": "I", "sfixed32": "i", "fixed64": "Q", "sfixed64": "q"}
CHUNK = 1 << 20

_CONTINUED = bytes(range(128, 256))
_FROM_VARINT: dict[str, Callable[[int], Any]] = {
    "int64": lambda n: n - (n >> 63 << 64),
    "int32": lambda n: (n + (1 << 31) & 0xFFFFFFFF) - (1 << 31),
    "uint64": int,
    "uint32": lambda n: n & 0xFFFFFFFF,
    "sint64": lambda n: n >> 1 ^ -(n & 1),
    "sint32": lambda n: (n & 0xFFFFFFFF) >> 1 ^ -(n & 1),
    "bool": bool,
}
_STRING, _MESSAGE, _BYTES, _PACKED, _NUMBER = range(5)


class DamagedError(ValueError):
    """The bytes are no whole message."""


class Span(NamedTuple):
    start: int
    end: int


class Skipped:
    """A payload that stays in the file: bytes, or a packed list. Its length is that of the value that it stands for."""

    __slots__ = ("length", "span")

    def __init__(self, span: Span, length: int) -> None:
        self.span = span
        self.length = length

    def __len__(self) -> int:
        return self.length


class Read(dict[str, Any]):
    """A message as the file has it, never to be changed. One that is written in several parts has no span."""

    __slots__ = ("span",)
    span: tuple[int, int] | None


def wire_type(field: FieldType) -> int:
    """Of one value."""
    if field.type in FIXED:
        return FIXED32 if struct.calcsize(FIXED[field.type]) == 4 else FIXED64
    return VARINT if field.enum or field.type in _FROM_VARINT else SIZED


@cache
def _tags(owner: MessageType) -> dict[int, tuple[int, str, bool, tuple[str, ...], FieldType]]:
    """For each tag: how to read it, the field's name, whether it repeats, and the fields that it displaces."""
    tags = {}
    for name, field in owner.fields.items():
        if not field.number:
            continue
        rivals = tuple(f.name for f in owner.fields.values() if field.oneof and f.oneof == field.oneof and f != field)
        how = _MESSAGE if field.message else {"string": _STRING, "bytes": _BYTES}.get(field.type, _NUMBER)
        tags[field.number << 3 | wire_type(field)] = how, name, field.repeated, rivals, field
        if how == _NUMBER and field.repeated:
            tags[field.number << 3 | SIZED] = _PACKED, name, True, rivals, field
    return tags


def read_message(data: Data, root: MessageType, payloads: Mapping[str, int]) -> Read:
    """`payloads` names the fields that are `Skipped` when longer than so many bytes or entries. Raises DamagedError."""
    message = Read()
    message.span = 0, len(data)
    try:
        _Reader(data, payloads).fill(message, root, 0, len(data), 0)
    except (IndexError, struct.error) as error:
        raise DamagedError("it ends within a field") from error
    return message


def glimpse(data: Data, span: Span) -> Iterator[tuple[int, int, Span]]:
    """Each field's number, wire type and value, as far as the bytes make sense. The last value may be cut short."""
    return _Reader(data, {}).glimpse(*span)


class _Reader:
    def __init__(self, data: Data, payloads: Mapping[str, int]) -> None:
        self._data = data
        self._payloads = payloads

    def fill(self, message: Read, owner: MessageType, pos: int, end: int, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise DamagedError(f"its messages nest more than {MAX_DEPTH} deep")
        data, tags = self._data, _tags(owner)
        value: Any
        while pos < end:
            first, tag = pos, data[pos]
            pos += 1
            if tag > 127:
                tag, pos = self._varint(first)
            if tag not in tags:
                pos = self._skip(tag, pos, depth)
                message.setdefault(UNKNOWN, []).append(Span(first, pos))
                continue
            how, name, repeated, rivals, field = tags[tag]
            if how == _NUMBER:
                value, pos = self._number(field, pos)
                if value is None:
                    message.setdefault(UNKNOWN, []).append(Span(first, pos))
                    continue
            else:
                size, start = data[pos], pos + 1
                if size > 127:
                    size, start = self._varint(pos)
                pos = start + size
                if pos > end:
                    break
                if how == _STRING:
                    value = data[start:pos].decode("utf-8", "surrogateescape")
                elif field.message:
                    if repeated or name not in message:
                        value = Read()
                        value.span = start, pos
                    else:
                        value = message[name]
                        value.span = None
                    self.fill(value, field.message, start, pos, depth + 1)
                elif how == _PACKED:
                    self._packed(message, field, Span(start, pos))
                    continue
                elif size > self._payloads.get(name, size):
                    value = Skipped(Span(start, pos), size)
                    self._release()
                else:
                    value = data[start:pos]
            if not repeated:
                message[name] = value
                for rival in rivals:
                    message.pop(rival, None)
            elif name in message:
                (self._listed(message, field) if how == _NUMBER else message[name]).append(value)
            else:
                message[name] = [value]
        if pos > end:
            raise DamagedError(f"the field at byte {first:,} runs past the end of its message")

    def glimpse(self, pos: int, end: int) -> Iterator[tuple[int, int, Span]]:
        with suppress(IndexError, DamagedError):
            while pos < end:
                tag, start = self._varint(pos)
                pos = self._skip(tag, start, 0)
                if tag & 7 == SIZED:
                    start = self._varint(start)[1]
                yield tag >> 3, tag & 7, Span(start, min(pos, end))

    def _release(self) -> None:
        """Each touch maps up to megabytes around it, which would add up to a large part of the weights."""
        if sys.platform != "win32" and isinstance(self._data, mmap.mmap):
            self._data.madvise(mmap.MADV_DONTNEED)

    def _varint(self, pos: int) -> tuple[int, int]:
        value = 0
        for shift in range(0, 70, 7):
            byte = self._data[pos]
            pos += 1
            value |= (byte & 127) << shift
            if byte < 128:
                return value & (1 << 64) - 1, pos
        raise DamagedError(f"the number at byte {pos - 10:,} does not end")

    def _number(self, field: FieldType, pos: int) -> tuple[Any, int]:
        """None for a number that a closed enum lacks."""
        if code := FIXED.get(field.type):
            return struct.unpack_from("<" + code, self._data, pos)[0], pos + struct.calcsize(code)
        value = self._data[pos]
        value, pos = (value, pos + 1) if value < 128 else self._varint(pos)
        if field.enum:
            value = _FROM_VARINT["int32"](value)
            return field.enum.names.get(value, value if field.enum.open else None), pos
        return _FROM_VARINT[field.type](value), pos

    def _packed(self, message: Read, field: FieldType, span: Span) -> None:
        count = self._count(field, span)
        if field.name not in message and count > self._payloads.get(field.name, count):
            message[field.name] = Skipped(span, count)
            self._release()
        elif count:
            self._listed(message, field).extend(self._unpacked(field, span))

    def _listed(self, message: Read, field: FieldType) -> list[Any]:
        """The list so far, which a payload in several parts has to become."""
        if isinstance(held := message.get(field.name), Skipped):
            message[field.name] = self._unpacked(field, held.span)
        values: list[Any] = message.setdefault(field.name, [])
        return values

    def _count(self, field: FieldType, span: Span) -> int:
        start, end = span
        width = struct.calcsize(FIXED[field.type]) if field.type in FIXED else 0
        if (end - start) % width if width else start < end and self._data[end - 1] > 127:
            raise DamagedError(f"the list at byte {start:,} ends within a number")
        if width:
            return (end - start) // width
        count = 0
        for pos in range(start, end, CHUNK):
            count += len(self._data[pos : min(pos + CHUNK, end)].translate(None, _CONTINUED))
            if pos > start:
                self._release()
        return count

    def _unpacked(self, field: FieldType, span: Span) -> list[Any]:
        pos, end = span
        if code := FIXED.get(field.type):
            return list(struct.unpack_from(f"<{self._count(field, span)}{code}", self._data, pos))
        values = []
        while pos < end:
            value, pos = self._number(field, pos)
            if value is not None:
                values.append(value)
        return values

    def _skip(self, tag: int, pos: int, depth: int) -> int:
        kind = tag & 7
        if not 0 < tag >> 3 < 1 << 29 or kind not in (VARINT, FIXED64, SIZED, GROUP, FIXED32) or depth > MAX_DEPTH:
            raise DamagedError(f"no field can start before byte {pos:,}")
        if kind in (FIXED32, FIXED64):
            return pos + (4 if kind == FIXED32 else 8)
        value, pos = self._varint(pos)
        while kind == GROUP and value != tag - GROUP + GROUP_END:
            value, pos = self._varint(self._skip(value, pos, depth + 1))
        return pos + value if kind == SIZED else pos
