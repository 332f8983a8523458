"""Reads the `contract` of an override in `shapelens.yaml`."""

from __future__ import annotations

import re
from collections.abc import Sequence

import yaml

from shapelens.config.contract import Contract, OutputTerm, SizeTerm, read_sizes
from shapelens.shapes.dims import Dim, parse_dim
from shapelens.shapes.notation import identifier
from shapelens.shapes.tensor import MAX_RANK, Shape
from shapelens.syntax.yaml_nodes import blamed_on, entries, is_null, items, mistake, scalar

_SIZES = "sizes, as in 8, 1..32, [256, 512] or {from: 64, to: 2048, step: 32}"


def read_contract(node: yaml.Node, filename: str) -> Contract:
    def source(at: yaml.Node) -> str:
        return f"{filename}:{at.start_mark.line + 1}:{at.start_mark.column + 1}"

    found = entries(node, "'sizes' and 'outputs'", ("sizes", "outputs"))
    sizes = entries(found["sizes"], "sizes by symbol, as in 'batch: 1..32'") if "sizes" in found else {}
    outputs = entries(found["outputs"], "shapes by name, as in 'y: [batch, 10]'") if "outputs" in found else {}
    if not sizes and not outputs:
        raise mistake(node, "a contract needs 'sizes' or 'outputs'")
    return Contract(
        tuple(SizeTerm(identifier(name), _sizes(value), source(value)) for name, value in sizes.items()),
        tuple(OutputTerm(name, _shape(value), source(value)) for name, value in outputs.items()),
    )


def _sizes(node: yaml.Node) -> Sequence[int]:
    written: dict[str, int] | list[int]
    if isinstance(node, yaml.MappingNode):
        written = {key: _number(value) for key, value in entries(node, _SIZES, ("from", "to", "step")).items()}
        if not {"from", "to"} <= written.keys():
            raise mistake(node, "a range needs 'from' and 'to'")
    elif isinstance(node, yaml.SequenceNode):
        written = [_number(item) for item in node.value]
    elif ends := re.fullmatch(r"([0-9]{1,18})(?: *\.\. *([0-9]{1,18}))?", scalar(node, _SIZES)):
        written = {"from": int(ends[1]), "to": int(ends[2] or ends[1])}
    else:
        raise mistake(node, f"expected {_SIZES}, but found {node.value[:80]!r}")
    with blamed_on(node):
        return read_sizes(written)


def _number(node: yaml.Node) -> int:
    text = scalar(node, "a whole number")
    if not re.fullmatch("[0-9]{1,18}", text):
        raise mistake(node, f"expected a whole number, but found {text[:80]!r}")
    return int(text)


def _shape(node: yaml.Node) -> Shape:
    what = "a list of dims, as in [batch, 10]"
    dims = items(node, what)
    if is_null(node) or len(dims) > MAX_RANK:
        raise mistake(node, f"expected {what}, with at most {MAX_RANK} of them")
    return tuple(map(_dim, dims))


def _dim(node: yaml.Node) -> Dim:
    try:
        dim = None if is_null(node) else parse_dim(scalar(node, "a size, an expression or null"))
    except ValueError as error:
        raise mistake(node, str(error)) from error
    if isinstance(dim, int) and dim < 0:
        raise mistake(node, "a size cannot be negative; write null for any size")
    return dim
