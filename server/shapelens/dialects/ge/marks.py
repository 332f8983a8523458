"""Where the parts of a node are written."""

from __future__ import annotations

from collections.abc import Iterator

from shapelens.dialects.ge.forms.form import Form, text_of
from shapelens.dialects.ge.geometry import overriding_mode, spelling_of
from shapelens.dialects.ge.nodes import CONTROL, split_edge
from shapelens.dialects.ge.prototypes import prototype
from shapelens.graph.model import Mark, Node, Record
from shapelens.graph.proto_marks import string_mark
from shapelens.syntax.proto.literals import string_place
from shapelens.syntax.tree import At, Place

_NOT_VALUES = ("val_type", "type", "t")


def node_marks(form: Form, node: Node) -> Iterator[Mark]:
    at = node.at
    if op := at.get(form.op_field):
        block, start, end = string_place(op)
        prefix = len(form.op_prefix) if text_of(op).startswith(form.op_prefix) else 0
        yield Mark("op", None, op.place, Place(block, start + prefix, end))
    if name := at.get("name"):
        yield string_mark("name", None, name)
        yield string_mark("output", 0, name)
    inputs = list(_inputs(node))
    yield from inputs
    yield from _attributes(form, node, inputs)
    for port in range(len(node.data.outputs)):
        if shape := form.shape_at(node, port):
            yield Mark("shape", port, shape.place)
    yield from map(_edge_mention, at.all("output"))
    for field in ("src_name", "dst_name"):
        entry = form.entry(at, field)
        for other in entry.all("strings") if entry else at.all(field):
            yield string_mark("mention", text_of(other), other)


def record_marks(record: Record) -> Iterator[Mark]:
    """Of a graph's input or output."""
    if name := record.at.get("name"):
        yield string_mark("mention", record.name, name)
    elif record.at.field.raw:
        yield _edge_mention(record.at)


def _edge_mention(at: At) -> Mark:
    return Mark("mention", split_edge(text_of(at))[0], at.place, _node_word(at))


def _node_word(at: At) -> Place:
    """The name in an edge, without its port or caret."""
    edge, (block, start, end) = text_of(at), string_place(at)
    name = split_edge(edge)[0]
    return Place(block, start, end - (len(edge) - len(name))) if edge.startswith(name) else Place(block, start + 1, end)


def _inputs(node: Node) -> Iterator[Mark]:
    """Control edges are numbered after the data."""
    edges = sorted(node.at.all("input"), key=lambda at: split_edge(text_of(at))[1] == CONTROL)
    for index, at in enumerate(edges):
        yield Mark("input", index, at.place, _node_word(at))


def _attributes(form: Form, node: Node, inputs: list[Mark]) -> Iterator[Mark]:
    marks: dict[str, Mark] = {}
    for name, entry in form.entries(node.at):
        if (name in node.attrs or name in node.data.strays) and (key := entry.get(form.key_field)):
            place = Place(key.block, key.start, max(key.place.end, _last_value_end(entry)))
            marks[name] = Mark("attribute", name, place, string_place(key))
    spelling, known = spelling_of(node.op), prototype(node.op)
    if spelling.stride and known:
        roles = spelling._replace(pad=overriding_mode(node.attrs) or spelling.pad)._asdict()
        for role, name in roles.items():
            if name in marks and name != role:
                yield Mark("attribute", role, marks[name].place)
        if spelling.kernel is None and (port := known.inputs.index("filter")) < len(node.inputs) <= len(inputs):
            yield Mark("attribute", "kernel", inputs[port].place)
    yield from marks.values()


def _last_value_end(at: At) -> int:
    """Where an attribute's values end, before the closing braces and the word for their type."""
    while children := [child for child in at.children() if child.field.name not in _NOT_VALUES]:
        at = children[-1]
        if at.field.raw is not None or at.field.is_list:
            return at.place.end
    return 0
