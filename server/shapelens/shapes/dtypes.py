"""Element types, under their NumPy names."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence

INTEGER_BITS = {f"{sign}int{bits}": bits for sign in ("", "u") for bits in (2, 4, 8, 16, 32, 64)}
FLOAT_BITS = {
    "float4_e2m1fn": 4,
    **{f"float8_{kind}": 8 for kind in ("e4m3fn", "e4m3fnuz", "e4m3b11fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")},
    "float16": 16,
    "bfloat16": 16,
    "float32": 32,
    "float64": 64,
}
BITS = {
    **INTEGER_BITS,
    **FLOAT_BITS,
    **{f"q{name}": INTEGER_BITS[name] for name in ("int8", "uint8", "int16", "uint16", "int32")},
    "bool": 8,
    "complex64": 64,
    "complex128": 128,
}
KNOWN = frozenset({*BITS, "string", "resource", "variant"})

_CODES = {
    "bool": "?",
    "int8": "b",
    "uint8": "B",
    "int16": "h",
    "uint16": "H",
    "int32": "i",
    "uint32": "I",
    "int64": "q",
    "uint64": "Q",
    "float16": "e",
    "float32": "f",
    "float64": "d",
}


def item_bits(dtype: str | None) -> int | None:
    return None if dtype is None else BITS.get(dtype)


def is_float(dtype: str | None) -> bool:
    return dtype in FLOAT_BITS


def is_integer(dtype: str | None) -> bool:
    return dtype in INTEGER_BITS


def integer_range(dtype: str) -> tuple[int, int]:
    """The least and the greatest value."""
    count = 1 << INTEGER_BITS[dtype]
    return (0, count - 1) if dtype[0] == "u" else (-count // 2, count // 2 - 1)


def round_float(dtype: str, number: float) -> float | None:
    """The nearest value of a float type; None for the narrow types, which are not modelled."""
    code = _CODES.get(dtype)
    if code is None:
        return None
    try:
        return float(struct.unpack(f"<{code}", struct.pack(f"<{code}", float(number)))[0])
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def unpack(dtype: str | None, data: bytes) -> tuple[int | float | bool, ...] | None:
    """Little-endian elements; None if the type is not a plain one, or the bytes are no whole number of elements."""
    if dtype is None or dtype not in _CODES:
        return None
    count, rest = divmod(len(data), BITS[dtype] // 8)
    return None if rest else struct.unpack(f"<{count}{_CODES[dtype]}", data)


def pack(dtype: str | None, elements: Sequence[object]) -> bytes | None:
    """The inverse of `unpack`; None if an element is unknown or does not fit the type."""
    if dtype is None or dtype not in _CODES or not all(isinstance(element, int | float) for element in elements):
        return None
    try:
        return struct.pack(f"<{len(elements)}{_CODES[dtype]}", *elements)
    except (struct.error, OverflowError):
        return None
