"""Strings, bytes and numbers: from their spelling to their value, and back."""

from __future__ import annotations

import codecs
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from shapelens.syntax.proto.tokens import COMMENT, DECIMAL, GAP, LOOSE_STRING
from shapelens.syntax.tree import At, Place

_QUOTES = "\"'"
_PIECE = rf"{GAP}({LOOSE_STRING})"
_ESCAPE = (
    rb"\\(?:([0-7]{1,3})|[xX]([0-9A-Fa-f]{1,2})"
    rb"|(u[dD][89abAB][0-9A-Fa-f]{2}\\u[dD][c-fC-F][0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4})"
    rb"""|([abfnrtv?\\'"]))"""
)
_SECOND_STRING = re.compile(r'"(?<!\\")')
_SHORT = 32
_CONTROLS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_SHORT_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "\\": r"\\"}
_BOOLS = {"true": True, "True": True, "t": True, "false": False, "False": False, "f": False}
_FLOAT = re.compile(rf"-?(?:({DECIMAL})|(?i:inf|infinity|nan))")


class Bytes:
    """The value of a `bytes` field, decoded only on demand, so that weights cost nothing.

    Two are equal when they are spelt alike, or are short and hold the same data.
    """

    __slots__ = ("_size", "raw")

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self._size: int | None = None

    @property
    def data(self) -> bytes:
        return to_bytes(self.raw)

    @property
    def text(self) -> str:
        return to_text(self.raw)

    @property
    def at_most(self) -> int:
        """A bound on `len(data)` that takes no time."""
        return len(self.raw) * (1 if self.raw.isascii() else 4)

    @property
    def size(self) -> int:
        """`len(data)`, fast enough for weights."""
        if self._size is None:
            self._size = _count_bytes(self.raw)
        return self._size

    def _key(self) -> bytes | str:
        return self.data if len(self.raw) <= 256 else self.raw

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bytes) and (self.raw == other.raw or self._key() == other._key())

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"Bytes({self.raw[:60]})"


def is_string(raw: str) -> bool:
    """Whether a value is a string, perhaps with one of its quotes missing."""
    return bool(raw) and (raw[0] in _QUOTES or raw[-1] in _QUOTES)


def to_text(raw: str) -> str:
    """What a string says. Bytes that are not UTF-8 become lone surrogates."""
    inner = raw[1:-1]
    if raw[:1] == '"' == raw[-1] and '"' not in inner and "\\" not in inner:
        return inner
    return to_bytes(raw).decode("utf-8", "surrogateescape")


def to_bytes(raw: str) -> bytes:
    """The bytes of a string, or of several adjacent ones."""
    pieces, pos, piece_at = [], 0, re.compile(_PIECE).match
    while piece := piece_at(raw, pos):
        pieces.append(piece[1][1:-1])
        pos = piece.end()
    if pos < len(raw):
        pieces.append(raw[pos:].lstrip().strip(_QUOTES))
    return b"".join(re.sub(_ESCAPE, _unescape, _encode(piece)) for piece in pieces)


def _count_bytes(raw: str) -> int:
    """Python's decoder knows the escapes that protobuf prints, and objects to the few that only protobuf reads."""
    if len(raw) > _SHORT and raw[0] == '"' == raw[-1] and not _SECOND_STRING.search(raw, 1, len(raw) - 1):
        with suppress(ValueError, Warning), warnings.catch_warnings(action="error"):
            return len(codecs.escape_decode(raw)[0]) - len('""')
    return len(to_bytes(raw))


def _encode(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # an editor can send half of a surrogate pair
        return text.encode("utf-8", "surrogatepass")


def _unescape(match: re.Match[bytes]) -> bytes:
    octal, hexadecimal, unicode, letter = match.groups()
    if unicode:
        units = "".join(chr(int(unit[1:], 16)) for unit in unicode.split(b"\\"))
        joined = units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        return joined.encode("utf-8", "surrogatepass")
    if letter:
        return bytes([_CONTROLS.get(letter[0], letter[0])])
    return bytes([int(octal, 8) & 0xFF if octal else int(hexadecimal, 16)])


def _close_sign(raw: str) -> str:
    """A number without the blanks and comments that may follow its minus."""
    return "".join(re.sub(COMMENT, "", raw).split()) if raw[:1] == "-" and not raw[1:2].isalnum() else raw


def to_int(raw: str) -> int | None:
    """A decimal, octal or hexadecimal integer."""
    raw = _close_sign(raw)
    digits = raw.removeprefix("-")
    base = 10 if digits[:1] != "0" else 16 if digits[1:2] in ("x", "X") else 8
    try:
        return int(raw, base)
    except ValueError:
        return None


def to_float(raw: str) -> float | None:
    """A decimal number, `inf` or `nan`. Protobuf takes no octal or hexadecimal for a float."""
    match = _FLOAT.fullmatch(_close_sign(raw))
    if not match:
        return None
    return float(match[0].rstrip("fF") if match[1] else match[0])


def to_bool(raw: str) -> bool | None:
    if raw in _BOOLS:
        return _BOOLS[raw]
    number = _in_range(range(2), raw)
    return None if number is None else bool(number)


def _in_range(limits: range, raw: str) -> int | None:
    number = to_int(raw)
    if number is None or number not in limits or (limits.start == 0 and raw[0] == "-"):
        return None
    return number


INTEGER_RANGES = {
    f"{kind}{bits}": range(-(1 << bits - 1), 1 << bits - 1) if signed else range(1 << bits)
    for kind, signed in (("int", True), ("sint", True), ("sfixed", True), ("uint", False), ("fixed", False))
    for bits in (32, 64)
}

# Each gives None for a value that is not of its type.
SCALAR_READERS: dict[str, Callable[[str], Any]] = {
    "string": lambda raw: to_text(raw) if is_string(raw) else None,
    "bytes": lambda raw: Bytes(raw) if is_string(raw) else None,
    "float": to_float,
    "double": to_float,
    "bool": to_bool,
    **{kind: partial(_in_range, limits) for kind, limits in INTEGER_RANGES.items()},
}


def quote(text: str) -> str:
    """Text as a string literal. Letters of any script stay as they are."""
    return '"' + re.sub('[\\x00-\\x1f\\x7f"\\\\\udc80-\udcff]', _escape, text) + '"'


def quote_bytes(data: bytes) -> str:
    """Bytes as a string literal in ASCII, as protobuf prints them."""
    return quote(data.decode("ascii", "surrogateescape"))


def _escape(match: re.Match[str]) -> str:
    return _SHORT_ESCAPES.get(match[0]) or f"\\{ord(match[0]) & 0xFF:03o}"


def string_place(at: At) -> Place:
    """The text inside a string's quotes."""
    block, start, end = at.value_place
    raw = at.field.raw
    if not raw:
        return Place(block, end, end)
    opened = raw[0] in _QUOTES
    closed = len(raw) > 1 and raw[-1] in _QUOTES
    return Place(block, start + opened, end - closed)
