"""How one file is to be analysed."""

from __future__ import annotations

from typing import NamedTuple

from shapelens.shapes.dims import Dim, parse_dim, show
from shapelens.shapes.dtypes import KNOWN
from shapelens.shapes.tensor import MAX_RANK, Shape
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.syntax.usage import UsageError

PHASES = ("train", "test")
SEVERITIES = ("error", "warning", "information", "hint", "off")


class InputShape(NamedTuple):
    name: str | None  # None binds by position
    shape: Shape
    dtype: str | None = None

    def __str__(self) -> str:
        name = "" if self.name is None else f"{self.name}="
        return name + ",".join(map(show, self.shape)) + (f":{self.dtype}" if self.dtype else "")


class Options(NamedTuple):
    inputs: tuple[InputShape, ...] = ()
    phase: str = "test"
    dialect: str | None = None
    ignore_declared: bool = False
    strict_type: bool = False
    strict_lens: bool = False
    severity: tuple[tuple[str, str], ...] = ()  # codes, each with its severity or "off"
    operators: tuple[tuple[str, str], ...] = ()  # names, each with its rule as JSON text; see custom.rules


def _parse_dim(text: str) -> Dim:
    dim = None if text == "?" else parse_dim(text)
    if isinstance(dim, int) and dim < 0:
        raise ValueError("a size cannot be negative; write ? for an unknown one")
    return dim


def _split_dims(text: str) -> list[str]:
    """Splits at the commas that are not inside min(...) or max(...)."""
    dims: list[str] = []
    for part in text.split(","):
        if dims and dims[-1].count("(") > dims[-1].count(")"):
            dims[-1] += f",{part}"
        else:
            dims.append(part)
    return [dim.strip() for dim in dims]


def parse_input(text: str) -> InputShape:
    """Reads `[NAME=]DIMS[:DTYPE]`."""
    name, equals, rest = text.rpartition("=")
    dims, _, dtype = (part.strip() for part in rest.partition(":"))
    if dtype and dtype not in KNOWN:
        near = closest(dtype, KNOWN)
        raise UsageError(f"input '{text}': unknown type '{dtype}'" + did_you_mean(near))
    dims = dims.removeprefix("[").removesuffix("]").strip()
    parts = _split_dims(dims) if dims else []
    if len(parts) > MAX_RANK:
        raise UsageError(f"input '{text}': more than {MAX_RANK} dims")
    try:
        shape = tuple(map(_parse_dim, parts))
    except ValueError as error:
        raise UsageError(f"input '{text}': {error} (write dims as in data=1,3,height,?)") from error
    return InputShape(name.strip() if equals else None, shape, dtype or None)
