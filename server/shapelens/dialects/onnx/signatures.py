"""The signature of every version of every standard operator, read on demand from a generated table.

A row is `Name version least-inputs least-outputs|inputs|outputs|attributes|type variables`. After a parameter's name,
`?` is optional, `*` repeated, and `~` repeated with types of their own. After an attribute's, `!` is required.
`$n` stands for a set of types, and `@domain n` gives the newest opset of a domain.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

TABLE = os.path.join(os.path.dirname(__file__), "signatures.txt")
_READERS: dict[str, Callable[[str], Any]] = {"int": int, "float": float, "string": str}


class Parameter(NamedTuple):
    name: str
    option: str
    variable: str
    types: frozenset[str]


class AttributeType(NamedTuple):
    kind: str
    required: bool


class Signature(NamedTuple):
    version: int
    deprecated: bool
    least_inputs: int
    least_outputs: int
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    attributes: Mapping[str, AttributeType]
    defaults: Mapping[str, Any]


@cache
def _table() -> str:
    with open(TABLE, encoding="ascii") as file:
        return file.read()


def _rows(head: str) -> list[str]:
    table, rows = _table(), []
    start = table.find(f"\n{head} ") if re.fullmatch(r"[\w.$]+", head) else -1
    while start >= 0 and table.startswith(f"\n{head} ", start):
        end = table.index("\n", start + 1)
        rows.append(table[start + 1 : end])
        start = end
    return rows


@cache
def newest_opsets() -> dict[str, int]:
    """Of each standard domain."""
    return {domain: int(version) for domain, version in re.findall(r"\n@(\S*) (\d+)", _table()[:1000])}


@cache
def names() -> tuple[str, ...]:
    """With their domain before them, unless it is the default one."""
    return tuple(dict.fromkeys(re.findall(r"\n([A-Za-z]\S*) ", _table())))


@lru_cache(maxsize=1024)
def history(name: str) -> tuple[Signature, ...]:
    """An operator's versions, oldest first."""
    return () if name.startswith("$") else tuple(map(parse, _rows(name)))


@lru_cache(maxsize=1024)
def find(domain: str, name: str, opset: int) -> Signature | None:
    if opset > newest_opsets().get(domain, opset):
        from shapelens.dialects.onnx import installed

        schema = installed.schema(domain, name, opset)
        return parse(installed.row(schema)) if schema else None
    versions = history(f"{domain}.{name}" if domain else name)
    return next((signature for signature in reversed(versions) if signature.version <= opset), None)


@cache
def _types(text: str) -> frozenset[str]:
    return frozenset((_rows(text)[0].split()[1] if text[0] == "$" else text).split("/"))


def parse(row: str) -> Signature:
    head, inputs, outputs, attributes, variables = (column.split() for column in row.split("|"))
    allowed = dict(variable.split("=") for variable in variables)

    def parameter(text: str) -> Parameter:
        name, variable = text.split(":")
        bare = name.rstrip("?*~")
        return Parameter(bare, name[len(bare) :], variable, _types(allowed.get(variable, variable)))

    kinds, defaults = {}, {}
    for text in attributes:
        declaration, has_default, default = text.partition("=")
        name, kind = declaration.split(":")
        kinds[name.rstrip("!")] = AttributeType(kind, name.endswith("!"))
        if has_default:
            read = _READERS[kind.rstrip("s")]
            defaults[name] = tuple(map(read, filter(None, default.split(",")))) if kind[-1] == "s" else read(default)
    return Signature(
        int(head[1]),
        "deprecated" in head,
        int(head[2]),
        int(head[3]),
        tuple(map(parameter, inputs)),
        tuple(map(parameter, outputs)),
        kinds,
        defaults,
    )
