"""The least edits that change an operand's shape, a constant's elements or an operation's options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.dialects.recipe.marks import options_at
from shapelens.dialects.recipe.operands import open_dims
from shapelens.dialects.recipe.schema import SCHEMA
from shapelens.graph.model import Node
from shapelens.shapes.tensor import Shape
from shapelens.syntax.proto.decode import decode_message
from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import At, Edit

INT32 = range(-(2**31), 2**31)


def restate(operand: At, shape: Shape, text: str) -> list[Edit] | None:
    """Gives an operand a shape. An unknown dim stays as it is written; a new one is -1 in the signature."""
    if any(isinstance(dim, int) and not 0 <= dim < INT32.stop for dim in shape):
        return None
    value = decode_message(operand.field, SCHEMA.message("Operand"))[0]
    old, signature = value.get("shape", {}).get("dim", ()), open_dims(value)
    if len(old) != len(shape):
        old, signature = [1] * len(shape), [-1] * len(shape)
    elif len(signature) != len(shape):
        signature = old
    dims = [dim if isinstance(dim, int) else was for dim, was in zip(shape, old, strict=True)]
    signs = [dim if isinstance(dim, int) else was for dim, was in zip(shape, signature, strict=True)]
    fields = {"shape": dims, "shape_signature": signs} if -1 in signs or open_dims(value) else {"shape": dims}
    writer, edits, absent = Writer(text), [], []
    for name, numbers in fields.items():
        at = operand.get(name)
        if at is None:
            absent.append(" ".join([name, "{", *(f"dim: {number}" for number in numbers), "}"]))
        elif at.field.raw is not None:
            return None
        else:
            edits += writer.set_values(at, "dim", list(map(str, numbers)))
    anchor = operand.get("shape") or operand.get("type") or operand.get("name")
    return edits + writer.insert(operand, "\n".join(absent), after=anchor)


def refill(operand: At, old: Sequence[object], new: Sequence[int], text: str) -> list[Edit] | None:
    """Gives a constant other elements. If their number changes, it becomes a vector of that length."""
    filler = operand.get("filler")
    reshaped = [] if len(new) == len(old) else restate(operand, (len(new),), text)
    if filler is None or reshaped is None or any(number not in INT32 for number in new):
        return None
    writer, args, tag = Writer(text), filler.all("arg"), filler.get("tag")
    if len(args) == len(old) == len(new) and tag and "explicit" in (tag.field.raw or ""):
        changes = [(at, number) for at, was, number in zip(args, old, new, strict=True) if was != number]
        return [edit for at, number in changes for edit in writer.replace_value(at, f'"{number}"')]
    listed = writer.set_values(filler, "arg", [f'"{number}"' for number in new])
    return [*reshaped, *writer.set_scalar(filler, "tag", '"explicit"'), *listed]


def set_options(node: Node, values: Mapping[str, str | Sequence[str]], text: str) -> list[Edit]:
    """Sets options, and adds their message if it is absent. A sequence is for a repeated field."""
    writer, options = Writer(text), options_at(node)
    if not values:
        return []
    if options is None:
        return writer.insert(node.at, {OPERATORS[node.op].options or "": values}, after=node.at.get("type"))
    edits = []
    for name, value in values.items():
        if isinstance(value, str):
            edits += writer.set_scalar(options, name, value)
        else:
            edits += writer.set_values(options, name, value)
    return edits
