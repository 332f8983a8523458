"""The names of nodes inside a collection's serialised messages, such as a VariableDef or a WhileContextDef."""

from __future__ import annotations

import re
from collections.abc import Iterator

MAX_DEPTH = 16

_REFERENCE = re.compile(rb"([A-Za-z0-9.][A-Za-z0-9_./>-]*)(:[0-9]+)?")
_VARINT = re.compile(rb"[\x80-\xff]{0,9}[\x00-\x7f]")
_FIXED_SIZES = {1: 8, 5: 4}  # by wire type


def names_in(data: bytes, depth: int = 0) -> Iterator[str]:
    for _, payload in _fields(data, depth):
        if reference := _reference(payload or b"", depth):
            yield reference[1].decode()
        elif payload:
            yield from names_in(payload, depth + 1)


def renamed(data: bytes, old: str, new: str, depth: int = 0) -> bytes:
    pieces = []
    for head, payload in _fields(data, depth):
        pieces.append(head)
        if payload is None:
            continue
        if reference := _reference(payload, depth):
            changed = new.encode() + (reference[2] or b"") if reference[1] == old.encode() else payload
        else:
            changed = renamed(payload, old, new, depth + 1) if old.encode() in payload else payload
        pieces += [_length(len(changed)), changed]
    return b"".join(pieces) or data


def _reference(payload: bytes, depth: int) -> re.Match[bytes] | None:
    """A nested name without a port is no node's: a slice's `full_name` is its key in the checkpoint."""
    match = _REFERENCE.fullmatch(payload)
    return match if match and (match[2] or not depth) else None


def _fields(data: bytes, depth: int) -> list[tuple[bytes, bytes | None]]:
    """Each field's tag and payload, or all its bytes if it is a number. None at all if the data is no message."""
    fields: list[tuple[bytes, bytes | None]] = []
    position = 0
    while depth < MAX_DEPTH and (tag := _VARINT.match(data, position)):
        kind, number, payload = tag[0][0] & 7, _VARINT.match(data, tag.end()), None
        if kind in _FIXED_SIZES:
            end = tag.end() + _FIXED_SIZES[kind]
        elif number and kind == 0:
            end = number.end()
        elif number and kind == 2:
            end = number.end() + sum((byte & 127) << 7 * i for i, byte in enumerate(number[0]))
            payload = data[number.end() : end]
        else:
            break
        fields.append((data[position:end] if payload is None else tag[0], payload))
        position = min(end, len(data) + 1)
    return fields if position == len(data) else []


def _length(size: int) -> bytes:
    return bytes([size]) if size < 128 else bytes([size & 127 | 128]) + _length(size >> 7)
