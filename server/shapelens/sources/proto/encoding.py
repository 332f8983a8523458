"""Writes protobuf's binary format. What is as the source has it is copied from there."""

from __future__ import annotations

import struct
from collections.abc import Collection, Iterable
from typing import Any, BinaryIO, TypeAlias

from shapelens.sources.proto.wire import CHUNK, FIXED, SIZED, UNKNOWN, Message, Read, Skipped, Span, wire_type
from shapelens.syntax.proto.schema import FieldType, MessageType
from shapelens.text.files import encode

Piece: TypeAlias = bytes | Span


def pieces_of(message: Message, owner: MessageType, packed: Collection[str]) -> list[Piece]:
    """`packed` names the lists of numbers that the format packs."""
    if isinstance(message, Read) and message.span:
        return [Span(*message.span)]
    pieces: list[Piece] = []
    for field in sorted((owner.fields[name] for name in message if name != UNKNOWN), key=lambda field: field.number):
        value, kind = message[field.name], wire_type(field)
        if isinstance(value, Skipped):
            pieces += _sized(field, [value.span])
        elif kind != SIZED and field.name in packed:
            pieces += _sized(field, [b"".join(_number(field, each) for each in value)])
        else:
            for each in value if field.repeated else [value]:
                if field.message:
                    pieces += _sized(field, pieces_of(each, field.message, packed))
                elif isinstance(each, Skipped):
                    pieces += _sized(field, [each.span])
                elif kind == SIZED:
                    pieces += _sized(field, [encode(each) if isinstance(each, str) else each])
                else:
                    pieces.append(_varint(field.number << 3 | kind) + _number(field, each))
    return [*pieces, *message.get(UNKNOWN, ())]


def size_of(pieces: Iterable[Piece]) -> int:
    return sum(len(piece) if isinstance(piece, bytes) else piece.end - piece.start for piece in pieces)


def write_pieces(pieces: Iterable[Piece], source: BinaryIO, target: BinaryIO) -> None:
    for piece in pieces:
        if isinstance(piece, bytes):
            target.write(piece)
            continue
        source.seek(piece.start)
        for start in range(piece.start, piece.end, CHUNK):
            size = min(CHUNK, piece.end - start)
            if target.write(source.read(size)) < size:
                raise OSError("the file changed meanwhile")


def _sized(field: FieldType, pieces: list[Piece]) -> list[Piece]:
    return [_varint(field.number << 3 | SIZED) + _varint(size_of(pieces)), *pieces]


def _number(field: FieldType, value: Any) -> bytes:
    if code := FIXED.get(field.type):
        return struct.pack("<" + code, value)
    if field.enum:
        value = field.enum.numbers.get(value, value)
    return _varint(value << 1 ^ value >> 63 if field.type.startswith("sint") else value)


def _varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    data = bytearray()
    while value > 127:
        data.append(value & 127 | 128)
        value >>= 7
    data.append(value)
    return bytes(data)
