"""The least edits that change an operand's shape, a constant's elements or an operation's options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.dialects.recipe.marks import options_at
from shapelens.dialects.recipe.operands import LEFT_OUT, open_dims
from shapelens.dialects.recipe.schema import SCHEMA
from shapelens.graph.copies import duplicate
from shapelens.graph.model import Node
from shapelens.graph.proto_marks import strings
from shapelens.graph.site import Site
from shapelens.shapes.dims import Dim
from shapelens.shapes.tensor import Shape
from shapelens.syntax.proto.decode import decode_message
from shapelens.syntax.proto.literals import quote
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


def elements_fit(operand: At, old: Dim, new: Dim, text: str) -> bool:
    """Whether a constant may go from one number of elements to another. A filler makes as many as it is asked for."""
    filler = decode_message(operand.field, SCHEMA.message("Operand"))[0].get("filler", {})
    listed = len(filler.get("arg", ())) if filler.get("tag") == "explicit" else 0
    has_own = LEFT_OUT in text[operand.start : operand.place.end] or (listed > 1 and listed == old)
    return not has_own or (new is not None and new == old)


def in_copy(reader: Site, index: int, operand: At, edits: Sequence[Edit], name: str) -> list[Edit]:
    """Makes the edits to an operand in a copy of it, which the operation then reads."""
    text, at = reader.text(operand.block), reader.node.at
    copy = duplicate(operand, text, [*edits, *Writer(text).set_scalar(operand, "name", quote(name))])
    return [copy, *Writer(reader.text(at.block)).replace_value(strings(at, "input")[index], quote(name))]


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
