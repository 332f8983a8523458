"""How much data a stored tensor has, and how much its dims call for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from shapelens.shapes.dtypes import BITS

_LEFT_OUT = re.compile(r"([0-9]{1,19}) (bytes|entries) left out")
_LENGTH = re.compile(r"[0-9]{1,19}")


class Payload(NamedTuple):
    """Data that exists, in the text or elsewhere. Entries are those of a list such as `float_data`."""

    amount: int | None  # None if it cannot be counted
    unit: Literal["bytes", "entries"] = "entries"

    def needed(self, dtype: str | None, size: int) -> int | None:
        """The amount that so many elements take; None if the two amounts cannot be compared."""
        bits = BITS.get(dtype or "")
        if self.amount is None or (bits is None and (dtype != "string" or self.unit == "bytes")):
            return None
        if bits and (self.unit == "bytes" or bits < 8):  # in a list too, narrow elements are packed into bytes
            return -(-size * bits // 8)
        return 2 * size if dtype in ("complex64", "complex128") else size

    def fits(self, dtype: str | None, size: int) -> bool:
        """Whether it is known to hold just so many elements."""
        return self.amount is not None and self.amount == self.needed(dtype, size)

    @property
    def note(self) -> str:
        """What a dump says in place of the data, as the tensor's doc_string."""
        return f"{self.amount} {self.unit} left out"


UNCOUNTED = Payload(None)


def listed(count: int) -> Payload | None:
    return Payload(count) if count else None


def external(entries: Mapping[str, str]) -> Payload:
    """onnxruntime takes a length of 0 as none."""
    length = entries.get("length", "")
    return Payload(int(length), "bytes") if _LENGTH.fullmatch(length) and int(length) else UNCOUNTED


def left_out(note: str) -> Payload | None:
    match = _LEFT_OUT.fullmatch(note)
    return Payload(int(match[1]), "bytes" if match[2] == "bytes" else "entries") if match else None
