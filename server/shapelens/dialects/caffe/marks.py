"""Where the parts of a layer are written."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from shapelens.dialects.caffe.catalog import TYPES
from shapelens.dialects.caffe.geometry import SIDES, SPELLINGS
from shapelens.dialects.caffe.layer import block_name
from shapelens.dialects.caffe.legacy import V0_FIELDS
from shapelens.dialects.caffe.schema import LAYER
from shapelens.graph.model import Mark, Node
from shapelens.graph.proto_marks import string_mark, strings
from shapelens.syntax.proto.literals import is_string, string_place
from shapelens.syntax.tree import At

_ROLES = {field: role for role, spelling in SPELLINGS.items() for field in spelling.fields}
_ROLES |= {field: "pad" for pair in SIDES for field in pair}
_OWN_MARKS = frozenset({"name", "type", "bottom", "top", "layer"})


def oldest_block(node: Node) -> At | None:
    """The `layer` inside a V0 `layers`, which holds the name, the type and the fields."""
    return node.at.get("layer") if node.at.field.name == "layers" else None


def own_block(node: Node) -> At | None:
    found = oldest_block(node) or node.at.get(block_name(node))
    return found or (fork_block(node) if node.own_op else None)


def fork_block(node: Node) -> At | None:
    """A block of fields that stock Caffe does not know."""
    kind = TYPES.get(node.written_op)
    own = kind.block if kind and not kind.stock else None
    blocks = (at for at in node.at.children() if at.field.name.endswith("_param") and at.field.raw is None)
    unknown = (at for at in blocks if at.field.name == own or at.field.name not in LAYER.fields)
    return next((at for at in unknown if not at.field.is_list), None)


def marks(node: Node) -> Iterator[Mark]:
    at = node.at
    if node.hoisted:
        yield string_mark("output", 0, at)
        return
    head = oldest_block(node) or at
    if written := head.get("type"):
        word = string_place(written) if is_string(written.field.raw or "") else written.value_place
        yield Mark("op", None, written.place, word)
    if written := head.get("name"):
        yield string_mark("name", None, written)
    for index, blob in enumerate(strings(at, "bottom")[: len(node.inputs)]):
        yield string_mark("input", index, blob)
    for index, blob in enumerate(strings(at, "top")[: len(node.outputs)]):
        yield string_mark("output", index, blob)
    if block := own_block(node):
        yield from _fields(block, block_name(node) in ("convolution_param", "pooling_param"))
    for child in at.children():
        if child.field.name not in _OWN_MARKS:
            yield Mark("attribute", child.field.name, child.name_place if child.field.raw is None else child.place)
    for index, spec in enumerate(at.all("param")):
        yield Mark("attribute", f"param {index}", (spec.get("name") or spec).place)


def _fields(block: At, is_window: bool) -> Iterator[Mark]:
    """Neighbours that spell one part of a window, as pad_h and pad_w do, share a mark."""

    def key(child: At) -> str:
        name = V0_FIELDS.get(child.field.name, child.field.name)
        return _ROLES.get(name, name) if is_window else name

    for name, group in groupby(block.children(), key):
        run = list(group)
        if name.endswith("filler") and (kind := run[0].get("type")):
            yield string_mark("attribute", f"{name} type", kind)
        if name not in _OWN_MARKS:
            yield Mark("attribute", name, run[0].place._replace(end=run[-1].place.end))
