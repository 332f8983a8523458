"""From printed shapes and lists to values, and back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shapelens.dialects.migraphx.dtypes import DTYPES, SPELLINGS, TUPLE
from shapelens.dialects.migraphx.sizes import Range, Size, Sizes, dynamic, is_dynamic, low, sizes_of
from shapelens.shapes.dims import Dim, parse_dim
from shapelens.shapes.tensor import MAX_RANK, UNKNOWN, Tensor
from shapelens.syntax.migraphx.cursor import items, moved
from shapelens.syntax.migraphx.shapes import MAX_DIGITS
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.syntax.tree import Field, ParseError

_NUMBER = rf"\s*+([0-9]{{1,{MAX_DIGITS}}}+)\s*+"
_INTEGER = re.compile(rf"[+-]?[0-9]{{1,{MAX_DIGITS}}}")
_RANGE = re.compile(rf"\[{_NUMBER}(?:\.\.|,){_NUMBER}(?:,\s*+(\{{[^{{}}]*+\}})\s*+)?\]")
_SYMBOLIC = re.compile(r"((?=[^A-Za-z_]*+[A-Za-z_])[\w\s()+*/%^,.-]++)(?:\[[^\[\]]*+\])?")
UNKNOWN_TYPE = "unknown-enum-value"


class Decoded(NamedTuple):
    tensor: Tensor
    parse_errors: tuple[ParseError, ...] = ()  # with offsets from the shape's start


def integer(raw: str) -> int | None:
    return int(raw) if _INTEGER.fullmatch(raw) else None


def elements(raw: str) -> list[str] | None:
    """The parts of a list in braces."""
    return [part for _, part in items(raw)] if raw[:1] == "{" and raw[-1:] == "}" else None


def integers(raw: str) -> tuple[int, ...] | None:
    parts = elements(raw)
    return None if parts is None or not all(map(_INTEGER.fullmatch, parts)) else tuple(map(int, parts))


def untyped(raw: str) -> object:
    """An attribute of an unknown operator: a number, a word or a list of these."""

    def scalar(text: str) -> object:
        try:
            return float(text) if (number := integer(text)) is None else number
        except ValueError:
            return {"true": True, "false": False}.get(text, text)

    parts = elements(raw)
    return scalar(raw) if parts is None else list(map(scalar, parts))


def parse_size(text: str) -> Size:
    """A number, a range in either notation, or an expression over symbols. Raises ValueError."""
    if (number := integer(text)) is not None and number >= 0:
        return number
    if bounds := _RANGE.fullmatch(text):
        least, most = int(bounds[1]), int(bounds[2])
        return least if least == most else Range(least, most, integers(bounds[3] or "") or ())
    if symbolic := _SYMBOLIC.fullmatch(text):
        return _expression(symbolic[1])
    raise ValueError(text)


def _expression(text: str) -> Dim:
    try:
        return parse_dim(text)
    except ValueError:
        if text[0].isdigit() and text.isalnum():
            raise
        return None  # MIGraphX has functions that dims here do not


def decode(shape: Field) -> Decoded:
    if shape.decoded is None:
        shape.decoded = _tuple(shape) if shape.is_list else _tensor(shape)
    decoded: Decoded = shape.decoded
    return decoded


def _tuple(shape: Field) -> Decoded:
    parts = list(map(decode, shape.children))
    parse_errors = [
        moved(parse_error, offset)
        for part, offset in zip(parts, shape.offsets, strict=True)
        for parse_error in part.parse_errors
    ]
    return Decoded(Tensor(TUPLE, inner=tuple(part.tensor for part in parts)), tuple(parse_errors))


def _tensor(shape: Field) -> Decoded:
    parts = {child.name: (offset, child.raw or "") for child, offset in zip(shape.children, shape.offsets, strict=True)}
    parse_errors: list[ParseError] = []
    ranged = "dynamic" in parts
    lens = _sizes(*parts["lens"], parse_errors, ranged=ranged)
    strides = lens if ranged else _sizes(*parts["strides"], parse_errors, ranged=False)
    if len(strides) != len(lens) and not parse_errors:
        message = f"A shape needs a stride for each of its {len(lens)} lens, but has {len(strides)}"
        parse_errors.append(ParseError(parts["strides"][0], shape.size, message, "invalid-value"))
    if parse_errors:
        return Decoded(UNKNOWN, tuple(parse_errors[:1]))
    dtype = _dtype(*parts["type"], parse_errors)
    tensor = dynamic(dtype, lens) if ranged else Tensor(dtype, tuple(map(low, lens)), strides=tuple(map(low, strides)))
    return Decoded(tensor, tuple(parse_errors))


def _dtype(start: int, name: str, parse_errors: list[ParseError]) -> str | None:
    if name not in DTYPES:
        near = f"{name}_type" if f"{name}_type" in DTYPES else closest(name, DTYPES)
        hint = did_you_mean(near)
        parse_errors.append(
            ParseError(start, start + len(name), f"'{name}' is not a known type{hint}", UNKNOWN_TYPE, near)
        )
    return DTYPES.get(name)


def _sizes(start: int, raw: str, parse_errors: list[ParseError], *, ranged: bool) -> Sizes:
    parts = items(raw)
    if len(parts) > MAX_RANK:
        message = f"A shape may have at most {MAX_RANK} dims, but this one has {len(parts)}"
        parse_errors.append(ParseError(start, start + len(raw), message, "limit-exceeded"))
        return ()
    sizes: list[Size] = []
    for offset, text in parts:
        span = start + offset, start + offset + max(len(text), 1)
        try:
            sizes.append(parse_size(text))
        except ValueError:
            parse_errors.append(ParseError(*span, "Expected a size of at least 0", "invalid-value"))
            continue
        if isinstance(sizes[-1], Range) and not ranged:
            parse_errors.append(ParseError(*span, "A range needs a shape that starts with 'dynamic'", "invalid-value"))
    return tuple(sizes)


def spell_list(numbers: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, numbers)) + "}"


def spell_shape(x: Tensor, *, dotted: bool) -> str | None:
    """None unless all of it is known. `dotted` ranges are `[1..4]`, and the others `[ 1, 4, {} ]`."""
    if x.inner is not None:
        parts = [spell_shape(part, dotted=dotted) for part in x.inner]
        return f"[{', '.join(filter(None, parts))}]" if parts and all(parts) else None
    sizes = sizes_of(x)
    if x.dtype not in SPELLINGS or not all(isinstance(size, int | Range) for size in (*sizes, *(x.strides or ()))):
        return None
    if is_dynamic(x):
        return f"dynamic, {SPELLINGS[x.dtype]}, {{{', '.join(_spell_size(size, dotted) for size in sizes)}}}"
    return None if x.strides is None else f"{SPELLINGS[x.dtype]}, {spell_list(sizes)}, {spell_list(x.strides)}"


def _spell_size(size: Size, dotted: bool) -> str:
    if not isinstance(size, Range):
        return str(size) if dotted else f"[ {size}, {size}, {{}} ]"
    return f"[{size.low}..{size.high}]" if dotted else f"[ {size.low}, {size.high}, {spell_list(size.optimals)} ]"


def pairs(padding: Sequence[int], count: int) -> tuple[tuple[int, int], ...]:
    """`padding` has one value an axis for both sides, or all the begins and then all the ends."""
    return tuple(zip(padding[:count], padding[-count:], strict=True))
