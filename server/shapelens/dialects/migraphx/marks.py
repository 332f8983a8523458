"""Where the parts of an instruction are written."""

from __future__ import annotations

from collections.abc import Iterator

from shapelens.dialects.migraphx.catalog import OPERATORS, current_name
from shapelens.graph.model import Fact, Mark, Node, Role
from shapelens.syntax.tree import At, Place

MODULES = "modules"  # marked like an attribute

_WINDOW_ROLES = {"padding": "pad", "lengths": "kernel", "dilations": "dilation"}


def part(at: At, name: str) -> At | None:
    """A part of an instruction, a list included, or one of its attributes."""
    return next((child for child in at.children() if child.field.name == name), None)


def fact_marks(fact: Fact) -> Iterator[Mark]:
    for name in next(fact.at.children()).children():
        yield Mark("name", None, name.place)


def node_marks(node: Node) -> Iterator[Mark]:
    if not node.name:
        return  # the return that a submodule only implies
    for at in node.at.children():
        place = at.place
        match at.field.name:
            case "name":
                yield Mark("output", 0, place, place) if node.outputs else Mark("name", None, place)
            case "op":
                yield Mark("op", None, place, place)
            case "parameter" if _is_named_twice(node):
                yield Mark("mention", node.name, place, place)
            case "attributes":
                yield from _attribute_marks(node, at)
            case "inputs":
                yield from _input_marks(node, at)
            case "modules":
                yield Mark("attribute", MODULES, place)
            case "shape":
                yield Mark("shape", 0, place)


def _is_named_twice(node: Node) -> bool:
    """In a submodule a parameter's own name sets its position, so a rename must leave it alone."""
    return node.role is Role.INPUT and node.data.parameter == node.name and node.at.field is node.at.block.field


def _attribute_marks(node: Node, attributes: At) -> Iterator[Mark]:
    for at in attributes.children():
        name = at.field.name
        yield Mark("attribute", current_name(node.op, name), at.place, Place(at.block, at.start, at.start + len(name)))
        if name in _WINDOW_ROLES:
            yield Mark("attribute", _WINDOW_ROLES[name], at.place)


def _input_marks(node: Node, inputs: At) -> Iterator[Mark]:
    places = [at.place for at in inputs.children()]
    yield from (Mark("input", index, place, place) for index, place in enumerate(places))
    if len(places) > 1 and node.op in OPERATORS and "stride" in OPERATORS[node.op].defaults:
        yield Mark("attribute", "kernel", places[1])
