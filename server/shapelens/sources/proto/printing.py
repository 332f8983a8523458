"""Messages as protobuf text, just as the protobuf package prints them with short lists and UTF-8."""

from __future__ import annotations

import re
from functools import cache
from math import isfinite
from typing import Any

from shapelens.shapes.dtypes import round_float
from shapelens.sources.printout import Printout
from shapelens.sources.proto.wire import Message
from shapelens.syntax.proto.schema import FieldType, MessageType

_ESCAPES = {
    **{code: f"\\{code & 0xFF:03o}" for code in (*range(32), 127, *range(0xDC80, 0xDD00))},
    **str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r", '"': r"\"", "'": r"\'", "\\": r"\\"}),
}
_NEEDS_ESCAPE = re.compile("[\\x00-\\x1f\\x7f\"'\\\\\udc80-\udcff]").search


def print_message(message: Message, owner: MessageType) -> Printout:
    out = Printout()
    _fields(out, message, owner, "")
    return out


def field_at(printed: Printout, offset: int) -> tuple[Message, str, int] | None:
    """The innermost message at an offset, the field on that line, and how many of that field come before it."""
    for message in printed.around(offset)[:1]:
        start, _ = printed.span(message) or (offset, offset)
        *before, line = printed.text[start : printed.text.find("\n", offset)].split("\n")
        label = line.partition(":")[0] + ":"
        return message, label.strip(" :"), sum(other.startswith(label) for other in before)
    return None


def shortest_float(value: float) -> str:
    """The fewest digits, from six on, that give the same 32 bits."""
    candidates = (float(f"{value:.{digits}g}") for digits in range(6, 10) if isfinite(value))
    return str(next((short for short in candidates if round_float("float32", short) == value), value))


@cache
def _numbers(owner: MessageType) -> dict[str, int]:
    return {name: field.number for name, field in owner.fields.items()}


def _fields(out: Printout, message: Message, owner: MessageType, indent: str) -> None:
    pieces, fields = out.pieces, owner.fields
    for name in sorted(message, key=_numbers(owner).__getitem__):
        field, value = fields[name], message[name]
        if field.message:
            for each in value if field.repeated else (value,):
                first = len(pieces)
                pieces.append(f"{indent}{name} {{\n")
                _fields(out, each, field.message, indent + "  ")
                pieces.append(indent + "}\n")
                out.note(each, first)
        elif field.type in ("string", "bytes"):
            for each in value if field.repeated else (value,):
                text = each if isinstance(each, str) else each.decode("ascii", "surrogateescape")
                pieces.append(f'{indent}{name}: "{text.translate(_ESCAPES) if _NEEDS_ESCAPE(text) else text}"\n')
        elif field.repeated:
            pieces.append(f"{indent}{name}: [{', '.join([_scalar(field, each) for each in value])}]\n")
        else:
            pieces.append(f"{indent}{name}: {_scalar(field, value)}\n")


def _scalar(field: FieldType, value: Any) -> str:
    if field.type == "float":
        return shortest_float(value)
    return str(value).lower() if field.type == "bool" else str(value)
