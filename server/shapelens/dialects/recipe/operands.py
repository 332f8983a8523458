"""What an operand declares: a type, one of three states of a shape, and a constant's elements."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

from shapelens.shapes.dtypes import is_float, is_integer
from shapelens.shapes.tensor import MAX_RANK, Element, Shape, Tensor
from shapelens.shapes.values import constant, small_shape

FILLERS = ("explicit", "constant", "gaussian")
LEFT_OUT = "# the weights are left out"  # follows the filler that stands for them in a dump

# C++'s stoi and stof read the start of a string and leave the rest, so "0.0f" is a number.
_INTEGER = re.compile(r" *+[-+]?[0-9]{1,20}")
_FLOAT = re.compile(r"(?i) *+[-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?|inf|nan)")
_BOOLS = {word: word[0] in "Tt1" for word in ("T", "t", "TRUE", "true", "1", "F", "f", "FALSE", "false", "0")}


class Stated(Enum):
    """A tensor's `extra`, where its operand lists no dims."""

    NOTHING = "no shape"
    SCALAR = "a scalar"


def declared(operand: Mapping[str, Any]) -> Tensor:
    """The tensor as its operand states it, without elements."""
    dtype = operand["type"].lower() if "type" in operand else None
    if "shape" not in operand:
        return Tensor(dtype, extra=Stated.NOTHING)
    dims = operand["shape"].get("dim")
    if not dims:
        return Tensor(dtype, (), extra=Stated.SCALAR)
    if len(dims) > MAX_RANK:
        return Tensor(dtype)
    signature = open_dims(operand)
    if len(signature) != len(dims):
        return Tensor(dtype, tuple(dims))
    return Tensor(dtype, tuple([None if sign == -1 else dim for dim, sign in zip(dims, signature, strict=True)]))


def open_dims(operand: Mapping[str, Any]) -> Sequence[int]:
    """The operand's shape signature; empty if it has none."""
    dims: Sequence[int] = operand["shape_signature"].get("dim", ()) if "shape_signature" in operand else ()
    return dims


def filled(tensor: Tensor, filler: Mapping[str, Any]) -> Tensor:
    """A constant with its elements. One without a shape acts as a scalar."""
    shape = () if tensor.extra is Stated.NOTHING else tensor.shape
    return constant(tensor.dtype, shape, _elements(tensor.dtype, shape, filler))._replace(extra=tensor.extra)


def _elements(dtype: str | None, shape: Shape | None, filler: Mapping[str, Any]) -> list[Element] | None:
    tag, args = filler.get("tag"), filler.get("arg", ())
    sizes = None if tag == "gaussian" else small_shape(shape)
    if sizes is None:
        return None
    count = math.prod(sizes)
    if tag == "explicit":
        # A short list is padded with zeros, and a long one is cut (souschef/Data/Explicit.h).
        return [_element(dtype, arg) for arg in args[:count]] + [_element(dtype, "0")] * (count - len(args))
    return [_element(dtype, args[0])] * count if tag == "constant" and args else None


def _element(dtype: str | None, arg: str) -> Element:
    if is_integer(dtype):
        return int(match[0]) if (match := _INTEGER.match(arg)) else None
    if is_float(dtype):
        return float(match[0]) if (match := _FLOAT.match(arg)) else None
    return _BOOLS.get(arg) if dtype == "bool" else None
