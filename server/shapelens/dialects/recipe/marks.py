"""Where the parts of operands and operations are written."""

from __future__ import annotations

from collections.abc import Iterator

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.graph.model import Fact, Mark, Node, Record, Role
from shapelens.graph.proto_marks import string_mark, strings
from shapelens.syntax.proto.literals import string_place, to_bool, to_text
from shapelens.syntax.tree import At, Place

_WINDOW_FIELDS = {
    "kernel": ("filter_height", "filter_width"),
    "stride": ("stride_h", "stride_w"),
    "dilation": ("dilation_h_factor", "dilation_w_factor"),
    "pad": ("padding",),
}
_CONVOLUTIONS = ("Conv2D", "DepthwiseConv2D", "TransposeConv")


def marks(item: Node | Record | Fact) -> Iterator[Mark]:
    if isinstance(item, Record):
        yield from _record(item)
    elif isinstance(item, Fact):
        yield from _signature(item)
    elif item.role is Role.OPERATOR:
        yield from _operation(item)
    elif item.role is Role.CONSTANT:
        yield from (string_mark("output", 0, at) for at in strings(item.at, "name")[-1:])
    elif item.role is not Role.DEFINITION:
        yield string_mark("output" if item.role is Role.INPUT else "input", 0, item.at)


def options_at(node: Node) -> At | None:
    """The options message that the node's operator reads, if it is written."""
    field = OPERATORS[node.op].options if node.op in OPERATORS else None
    at = node.at.get(field) if field else None
    return at if at and at.field.raw is None else None


def _record(record: Record) -> Iterator[Mark]:
    operand = record.at
    variable = operand.get("is_variable")
    # A constant's name is marked once, as its node's output.
    if not operand.get("filler") and not (variable and to_bool(variable.field.raw or "")):
        yield from (string_mark("mention", record.name, at) for at in strings(operand, "name")[-1:])
    if shape := operand.get("shape"):
        yield Mark("shape", None, shape.place)


def _signature(fact: Fact) -> Iterator[Mark]:
    if fact.key == "signature_def" and not fact.value.get("subgraph_index"):
        for entry in (*fact.at.all("inputs"), *fact.at.all("outputs")):
            for at in strings(entry, "tensor"):
                yield string_mark("mention", to_text(at.field.raw or ""), at)


def _operation(node: Node) -> Iterator[Mark]:
    for at in strings(node.at, "custom_code" if node.data.get("custom_code") else "type")[-1:]:
        yield string_mark("op", None, at)
    inputs = strings(node.at, "input")
    for i, (at, name) in enumerate(zip(inputs, node.inputs, strict=False)):
        yield Mark("input", i, at.place, string_place(at) if name else None)
    for i, (at, name) in enumerate(zip(strings(node.at, "output"), node.outputs, strict=False)):
        yield Mark("output", i, at.place, string_place(at) if name else None)
    if options := options_at(node):
        yield from _options(node, options)
    if node.op in _CONVOLUTIONS and len(inputs) > 1:
        yield Mark("attribute", "kernel", inputs[1].place)


def _options(node: Node, options: At) -> Iterator[Mark]:
    fields = list(options.children())
    spellings = {name: (name,) for name in OPERATORS[node.op].fields} | _WINDOW_FIELDS
    for key, names in spellings.items():
        if place := _run(fields, names):
            yield Mark("attribute", key, place)
        elif key in ("pad", "stride"):  # left at its default
            yield Mark("attribute", key, options.name_place)


def _run(fields: list[At], names: tuple[str, ...]) -> Place | None:
    """The first field with one of these names, and those that follow it directly."""
    place = None
    for at in fields:
        if at.field.name in names:
            place = place._replace(end=at.place.end) if place else at.place
        elif place:
            break
    return place
