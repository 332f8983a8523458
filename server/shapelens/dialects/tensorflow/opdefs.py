"""The signatures of TensorFlow's operators, from operators.txt.

A line is a name, a tab, and in JSON: inputs, outputs, attributes, and the graph version that removed the operator.
An argument is `name:type`, where the type is a dtype or an attribute, after `&` for a reference and `N*` for a count.
An attribute is its name, its kind, the number of the `#` line with its allowed values, its minimum, and any default.
"""

from __future__ import annotations

import json
import os
from functools import cache, lru_cache
from typing import Any, NamedTuple


class Arg(NamedTuple):
    name: str
    type: str  # a dtype, or the attribute that holds one or a list of them
    number: str = ""  # the attribute that says how many tensors it is
    ref: bool = False


class AttrDef(NamedTuple):
    kind: str
    allowed: tuple[str, ...] = ()
    minimum: int | None = None
    required: bool = True
    default: Any = None


class OpDef(NamedTuple):
    inputs: tuple[Arg, ...]
    outputs: tuple[Arg, ...]
    attrs: dict[str, AttrDef]
    removed: int = 0

    def is_list(self, arg: Arg) -> bool:
        return bool(arg.number) or (arg.type in self.attrs and self.attrs[arg.type].kind == "list(type)")


@cache
def _table() -> str:
    with open(os.path.join(os.path.dirname(__file__), "operators.txt"), encoding="ascii") as file:
        return file.read()


def _row(key: str) -> Any:
    table = _table()
    start = table.find(f"\n{key}\t")
    return None if start < 0 else json.loads(table[start + len(key) + 2 : table.index("\n", start + 1)])


@cache
def _choices(number: int) -> tuple[str, ...]:
    return tuple(_row(f"#{number}"))


def _argument(text: str) -> Arg:
    name, _, kind = text.partition(":")
    number, _, dtype = kind.lstrip("&").rpartition("*")
    return Arg(name, dtype, number, kind[0] == "&")


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


@lru_cache(maxsize=4096)
def lookup(op: str) -> OpDef | None:
    row = _row(op) if op.isidentifier() else None
    if row is None:
        return None
    inputs, outputs, attrs, removed = row
    return OpDef(
        tuple(map(_argument, inputs.split())),
        tuple(map(_argument, outputs.split())),
        {
            name: AttrDef(kind, _choices(choices), minimum, not default, _frozen(default[0]) if default else None)
            for name, kind, choices, minimum, *default in attrs
        },
        removed,
    )


@cache
def names() -> tuple[str, ...]:
    """Those that a graph's author may use: an underscore marks an internal one."""
    return tuple(line.partition("\t")[0] for line in _table().splitlines() if line[0].isalpha())
