"""A constant's elements in another type."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable, Sequence

from shapelens.shapes.dtypes import is_float, pack, round_float, unpack

_FEW = 16  # among so few each element matters, as an epsilon does; among weights, some always round to zero


def decoded(dtype: str, data: bytes) -> Sequence[float] | None:
    if dtype != "bfloat16":
        return unpack(dtype, data)
    halves = unpack("uint16", data)
    return halves and unpack("float32", struct.pack(f"<{len(halves)}I", *(int(half) << 16 for half in halves)))


def encoded(dtype: str, elements: Sequence[float]) -> bytes | None:
    """Little-endian bytes. None if an element overflows, loses its fraction, or is one of few and would vanish."""
    if not is_float(dtype):
        whole = dtype != "bool" and all(math.isfinite(element) and element == int(element) for element in elements)
        return pack(dtype, [int(element) for element in elements]) if whole else None
    data = _bfloat16(elements) if dtype == "bfloat16" else pack(dtype, elements)
    rounded = None if data is None else decoded(dtype, data)
    if rounded is None:
        return None
    for old, new in zip(elements, rounded, strict=True):
        if math.isfinite(old) != math.isfinite(new) or (old and not new and len(elements) <= _FEW):
            return None
    return data if any(rounded) == any(elements) else None


def _bfloat16(elements: Sequence[float]) -> bytes | None:
    """The upper half of a float32, rounded to the nearest even."""
    data = pack("float32", elements)
    if data is None:
        return None
    return pack("uint16", [(word + 0x7FFF + (word >> 16 & 1)) >> 16 for (word,) in struct.iter_unpack("<I", data)])


def is_half(dtype: str) -> bool:
    """Text formats list the elements of these types as the integers that have their bits."""
    return dtype in ("float16", "bfloat16")


def from_listed(dtype: str, texts: Sequence[str], integer: Callable[[str], int | None]) -> Sequence[float] | None:
    """The elements that a text format lists, given how it reads an integer; None if one cannot be read."""
    try:
        if dtype in ("float32", "float64"):
            numbers = [float(re.sub(r"(?<=[\d.])[fF]$", "", text)) for text in texts]
        else:
            numbers = [integer(text) for text in texts]  # type: ignore[misc]
    except ValueError:
        return None
    data = pack("uint16" if is_half(dtype) else dtype, numbers)
    return None if data is None else decoded(dtype, data)


def listed(dtype: str, data: bytes) -> list[str]:
    """The inverse of `from_listed`."""
    numbers = unpack("uint16" if is_half(dtype) else dtype, data) or ()
    return [_shortest(number) if dtype == "float32" else repr(number) for number in numbers]


def _shortest(number: float) -> str:
    near = (float(f"{number:.{digits}g}") for digits in range(6, 10))
    return repr(next((each for each in near if round_float("float32", each) == number), number))
