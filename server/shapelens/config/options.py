"""How one file is to be analysed."""

from __future__ import annotations

import os
import re
from itertools import accumulate
from typing import NamedTuple

from shapelens.config.contract import Contract
from shapelens.graph.trained import CAFFEMODEL
from shapelens.shapes.dims import Dim, parse_dim, show
from shapelens.shapes.dtypes import KNOWN
from shapelens.shapes.notation import identifier
from shapelens.shapes.tensor import MAX_RANK, Shape
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.syntax.usage import UsageError

PHASES = ("train", "test")
SEVERITIES = ("error", "warning", "information", "hint", "off")
_CROSSED = re.compile(r"(?!0[xX])([0-9]+|\?)(\s*[xX\u00d7]\s*([0-9]+|\?))+")  # 0x10 is a number


class InputShape(NamedTuple):
    name: str | None  # None binds by position
    shape: Shape
    dtype: str | None = None
    # Known once it is bound to a graph:
    computed: bool = False  # it is for a tensor that is no input of the graph
    symbolic: Shape | None = None  # what `shape` was before its symbols got their sizes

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
    dims: tuple[tuple[str, int], ...] = ()  # symbols of the inputs, each with its size
    contract: Contract = Contract()
    scale: str | None = None  # of a YOLO file
    weights: str | None = None  # the whole path of a .caffemodel, with forward slashes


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


def _with_commas(dims: str) -> str:
    """A shape as frameworks print it: `[1, 3]`, `(1, 3)` or `1x3`."""
    dims = dims.removeprefix("[").removesuffix("]").strip()
    depths = list(accumulate((c == "(") - (c == ")") for c in dims))
    if dims.startswith("(") and depths[-1] == 0 and all(depths[:-1]):
        dims = dims[1:-1].strip().removesuffix(",")
    return re.sub("[xX\u00d7]", ",", dims) if _CROSSED.fullmatch(dims) else dims


def weights_path(written: str, folder: str = "") -> str:
    """`folder` is where a relative path starts; by default the current one."""
    if not written.lower().endswith(CAFFEMODEL):
        raise UsageError(f"weights '{written}': the name of a file of weights ends in {CAFFEMODEL}")
    return os.path.abspath(os.path.join(folder, written)).replace(os.sep, "/")


def parse_binding(text: str) -> tuple[str, int]:
    """Reads `NAME=SIZE`."""
    name, _, size = (part.strip() for part in text.rpartition("="))
    if not name or not re.fullmatch("[0-9]{1,18}", size):
        raise UsageError(f"dim '{text}': write a symbol and a whole number, as in batch=2")
    return identifier(name), int(size)


def parse_scale(text: str) -> str:
    if not re.fullmatch(r"\w{1,16}", text):
        raise UsageError(f"scale '{text[:80]}': write the name of an entry of a YOLO file's scales, as in n")
    return text


def show_binding(name: str, size: int) -> str:
    """Unlike the text of any InputShape."""
    return f"{name} is {size}"


def parse_input(text: str) -> InputShape:
    """Reads `[NAME=]DIMS[:DTYPE]`."""
    name, equals, rest = text.rpartition("=")
    dims, _, dtype = (part.strip() for part in rest.partition(":"))
    if dtype and dtype not in KNOWN:
        near = closest(dtype, KNOWN)
        raise UsageError(f"input '{text}': unknown type '{dtype}'" + did_you_mean(near))
    dims = _with_commas(dims)
    parts = _split_dims(dims) if dims else []
    if len(parts) > MAX_RANK:
        raise UsageError(f"input '{text}': more than {MAX_RANK} dims")
    try:
        shape = tuple(map(_parse_dim, parts))
    except ValueError as error:
        raise UsageError(f"input '{text}': {error} (write dims as in data=1,3,height,?)") from error
    return InputShape(name.strip() if equals else None, shape, dtype or None)
