"""Gives nodes the rules that the settings have for their operators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from shapelens.custom.rules import load_rule
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.dialect import Dialect
from shapelens.graph.model import Item, Node
from shapelens.graph.nesting import walk
from shapelens.syntax.tree import At

_STRANGE = ("unknown-operator", "unknown-enum-value", "unknown-field")


def with_custom_rules(dialect: Dialect, items: Sequence[Item], operators: Mapping[str, str]) -> Sequence[Item]:
    """Changes the nodes, which must be newly read, and leaves out what the reader found strange in them."""
    nodes = [found.item for found in walk(items) if isinstance(found.item, Node)]
    changed = [node for node in nodes if _teach(dialect, node, operators)]
    return [item for item in items if not any(_is_explained(dialect, item, node) for node in changed)]


def _teach(dialect: Dialect, node: Node, operators: Mapping[str, str]) -> bool:
    name = next((name for name in dialect.operator_names(node) if name in operators), None)
    if name is None:
        return False
    node.rule = rule = load_rule(operators[name])
    written = node.op
    if rule.like and dialect.read_as(node, rule.like):
        node.own_op = written
    node.signature = None
    return True


def _is_explained(dialect: Dialect, item: Item, node: Node) -> bool:
    """A fork's own type or field is no news once it has a rule, but a misspelt field still is."""
    if not isinstance(item, Diagnostic) or item.code not in _STRANGE:
        return False
    mark = next((mark for mark in dialect.marks(node) if mark.kind == "op"), None)
    if mark and mark.place.start <= item.place.start < mark.place.end:
        return True
    if not node.at.start <= item.place.start < node.at.place.end or item.code != "unknown-field":
        return False
    is_read = _field_name(node.at, item.place.start) in node.rule.attributes
    return item.severity != "error" and (is_read or not item.replacement)


def _field_name(at: At, offset: int) -> str:
    """The name of the innermost field at an offset."""
    inner = next((child for child in at.children() if child.start <= offset < child.place.end), None)
    return _field_name(inner, offset) if inner else at.field.name
