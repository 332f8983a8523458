"""Where the parts of a node are written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.read import RECORDS
from shapelens.dialects.tensorflow.serialized import names_in
from shapelens.graph.model import Mark, Node, Role
from shapelens.graph.proto_marks import string_mark, strings
from shapelens.syntax.proto.literals import is_string, string_place, to_bytes, to_text
from shapelens.syntax.tree import At, Place

_COLOCATION = "loc:@"
_ROLES = {
    "kernel": ("ksize", "ksizes"),
    "stride": ("strides",),
    "dilation": ("dilations", "rates"),
    "pad": ("explicit_paddings", "padding"),
}
_MENTIONING = frozenset(
    {"filename_tensor_name", "save_tensor_name", "restore_op_name"}
    | {"values_tensor_name", "indices_tensor_name", "dense_shape_tensor_name"}
)


def text_of(at: At | None) -> str:
    raw = at and at.field.raw
    return to_text(raw) if raw and is_string(raw) else ""


def attribute_entries(node: At) -> dict[str, At]:
    return {text_of(entry.get("key")): entry for entry in node.all("attr")}


def recorded_shapes(node: At) -> list[At]:
    return listed_shapes(node, RECORDS)


def listed_shapes(holder: At, key: str) -> list[At]:
    entry = attribute_entries(holder).get(key)
    shapes = entry and entry.get("value", "list")
    return shapes.all("shape") if shapes else []


def _reference(kind: Literal["input", "mention"], key: int | None, at: At, prefix: str = "^") -> Mark:
    """A string that names a node. The word leaves out what comes before the name, and the port."""
    block, start, end = string_place(at)
    offset = at.value_place.start
    inner = (at.field.raw or "")[start - offset : end - offset]
    skipped = len(prefix) if inner.startswith(prefix) else 0
    word = Place(block, start + skipped, start + skipped + len(inner[skipped:].partition(":")[0]))
    return Mark(kind, text_of(at).removeprefix(prefix).partition(":")[0] if key is None else key, at.place, word)


def node_marks(node: Node) -> Iterator[Mark]:
    at = node.at
    if node.role is Role.OUTPUT:
        yield from (_reference("input", 0, value) for value in strings(at, "value")[-1:])
        return
    for name in strings(at, "name")[-1:]:
        yield string_mark("output", 0, name)
        yield Mark("name", None, name.place)
    for op in strings(at, "op")[-1:]:
        yield string_mark("op", None, op)
    inputs = sorted(strings(at, "input"), key=lambda value: text_of(value)[:1] == "^")
    yield from (_reference("input", index, value) for index, value in enumerate(inputs))
    written = attribute_entries(at)
    attributes = dict(_attribute_marks(node, written))
    yield from attributes.values()
    yield from _window_marks(node, attributes, inputs)
    yield from (Mark("shape", port, shape.place) for port, shape in enumerate(recorded_shapes(at)))
    colocated = written["_class"].get("value", "list") if "_class" in written else None
    for value in strings(colocated, "s") if colocated else ():
        if text_of(value).startswith(_COLOCATION):
            yield _reference("mention", None, value, _COLOCATION)


def _attribute_marks(node: Node, written: dict[str, At]) -> Iterator[tuple[str, Mark]]:
    """An attribute is marked at its value; one that the operator does not have, at its key."""
    definition = opdefs.lookup(node.op)
    for name, entry in written.items():
        key, value = entry.get("key"), entry.get("value")
        content = next(value.children(), value) if value else None
        if content and (definition is None or name in definition.attrs):
            content = content.get("tensor_shape") or content  # not the weights
            word = string_place(content) if content.field.name == "s" else None
            yield name, Mark("attribute", name, content.place, word)
        elif key:
            yield name, string_mark("attribute", name, key)


def _window_marks(node: Node, attributes: dict[str, Mark], inputs: list[At]) -> Iterator[Mark]:
    if "padding" not in attributes:
        return
    explicit = node.attrs.get("explicit_paddings", {}).get("list", {}).get("i")
    for role, names in _ROLES.items():
        name = next((name for name in names if name in attributes and (explicit or name != "explicit_paddings")), None)
        if name:
            yield Mark("attribute", role, attributes[name].place)
        elif role == "kernel" and len(inputs) > 1:
            yield Mark("attribute", role, inputs[1].place)
        elif role == "stride" and node.op == "MaxPoolV2" and len(inputs) > 2:
            yield Mark("attribute", role, inputs[2].place)


def mention_marks(at: At) -> Iterator[Mark]:
    """The nodes that a signature, a collection, an asset or the saver names."""
    waiting = [at]
    while waiting:
        holder = waiting.pop()
        for child in holder.children():
            name = child.field.name
            for value in child.values():
                if value.field.raw is None:
                    waiting += [] if name in ("tensor_shape", "type_spec", "defaults") else [value]
                elif name in _MENTIONING or name == "name" or (name, holder.field.name) == ("value", "node_list"):
                    yield _reference("mention", None, value)
                elif holder.field.name == "bytes_list" and is_string(value.field.raw):
                    # A length comes before each name, so the word is the whole string with its quotes.
                    for held in dict.fromkeys(names_in(to_bytes(value.field.raw))):
                        yield Mark("mention", held, value.place, value.value_place)


def is_in_type(at: At, offset: int) -> bool:
    """Whether an offset of a block lies in an attribute that holds element types."""
    if at.field.name == "attr":
        return bool(at.get("value", "type") or at.get("value", "list", "type"))
    return any(is_in_type(child, offset) for child in at.children() if child.place.start <= offset < child.place.end)
