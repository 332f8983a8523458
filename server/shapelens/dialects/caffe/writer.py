"""Writes another value for what a rule read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.dialects.caffe.layer import block_name
from shapelens.dialects.caffe.marks import oldest_block, own_block
from shapelens.dialects.caffe.ops.sources import input_dims
from shapelens.dialects.caffe.window_writer import write_window
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.uses import Adjustable, DimsUse, NumberUse, WindowUse
from shapelens.shapes.lists import filled_from, whole
from shapelens.shapes.tensor import show_shape
from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import At


def write(site: Site, use: Adjustable, value: Any) -> Rewrite | None:
    block = own_block(site.node)
    if block is not None and block.field.raw is not None:
        return None
    if isinstance(use, NumberUse):
        return _number(site, block, str(use.operand), value)
    if isinstance(use, WindowUse) and block is not None:
        return write_window(site, block, len(use.axes), value)
    if isinstance(use, DimsUse) and (dims := whole(filled_from(use.dims, value))) is not None:
        if use.operand is None:
            return _legacy_input(site, dims)
        return None if block is None else _dims(site, block, str(use.operand).split(), use.output, dims)
    return None


def _number(site: Site, block: At | None, field: str, value: int) -> Rewrite | None:
    if field == "axis" and oldest_block(site.node):
        return None
    if field != "axis" and value < 0:
        return None
    layer, writer = site.node.at, Writer(site.text(site.node.at.block))
    if block is None:
        edits = writer.insert(layer, {block_name(site.node): {field: str(value)}})
    else:
        edits = writer.set_scalar(block, field, str(value))
    return Rewrite(edits, f"{field}: {value}")


def _dims(site: Site, block: At, fields: Sequence[str], output: int, dims: tuple[int, ...]) -> Rewrite | None:
    if len(fields) > 1:
        return _separate(site, [at for field in fields if (at := block.get(field))], dims)
    if fields[0] != "shape":
        return _listed(site, block, fields[0], dims)
    shapes = block.all("shape")
    return _listed(site, shapes[output], "dim", dims) if output < len(shapes) else None


def _legacy_input(site: Site, dims: tuple[int, ...]) -> Rewrite | None:
    index = site.facts("input").index(site.node.name)
    if shapes := site.declarations("input_shape"):
        return _listed(site, shapes[index].at, "dim", dims)
    rewrite = _separate(site, [fact.at for fact in site.declarations("input_dim")[input_dims(site, index)]], dims)
    return rewrite and rewrite._replace(words=f"input_dim: {show_shape(dims)}")


def _listed(site: Site, message: At, field: str, dims: tuple[int, ...]) -> Rewrite | None:
    """Dims that are the values of one repeated field."""
    if message.field.raw is not None:
        return None
    edits = Writer(site.text(message.block)).set_values(message, field, list(map(str, dims)))
    return Rewrite(edits, f"{field}: {list(dims)}")


def _separate(site: Site, places: Sequence[At], dims: tuple[int, ...]) -> Rewrite | None:
    """Dims that each have a field, so that their number is fixed."""
    if len(dims) != len(places):
        return None
    pairs = list(zip(places, dims, strict=True))
    edits = [edit for at, dim in pairs for edit in Writer(site.text(at.block)).replace_value(at, str(dim))]
    return Rewrite(edits, ", ".join(f"{at.field.name}: {dim}" for at, dim in pairs))
