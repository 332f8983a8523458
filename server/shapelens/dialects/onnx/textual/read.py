"""From a block's field to nodes, records and facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from shapelens.dialects.onnx import model
from shapelens.dialects.onnx.model import Attribute, Function, Operation, Opsets
from shapelens.dialects.onnx.textual.values import part, read_attribute, read_tensor, read_type, text_of, value_of
from shapelens.graph.model import Fact, Graph, Node, Operators, Record, Role
from shapelens.shapes.tensor import UNKNOWN
from shapelens.syntax.onnx.signature import INFO, INPUT, OUTPUT
from shapelens.syntax.onnx.tokens import unquote
from shapelens.syntax.tree import At, Field

_LARGEST_SHARED = 1024  # characters of a list of attributes


def read_header(at: At) -> list[Fact]:
    facts = [Fact(at, model.BROKEN_HEADER, True)] if at.block.parse_errors else []
    for entry in at.all("entry"):
        key, number = text_of(entry.field, "key"), text_of(entry.field, "int")
        if key == "ir_version" and number:
            facts.append(Fact(entry, model.IR_VERSION, int(number)))
        elif key == "opset_import":
            facts += [Fact(pair, model.opset_key(domain), version) for pair, domain, version in _imports(entry)]
    return facts


def _imports(entry: At) -> Iterator[tuple[At, str, int]]:
    for pair in entry.all("pairs"):
        if [child.name for child in pair.field.children] == ["string", "int"]:
            yield pair, model.canonical(text_of(pair.field, "string")), max(int(text_of(pair.field, "int")), 0)


def read_declaration(at: At, *, main: bool) -> Sequence[Node | Record]:
    field = at.field
    name, declared = text_of(field, "name"), read_type(part(field, "type"))
    if not name:
        return ()
    constants = [model.constant_node(at, name, read_tensor(field), main)] if part(field, "equals") else []
    if field.name == INPUT:
        return [model.input_node(at, name, declared), *constants]
    if field.name == OUTPUT:
        return model.output_node(at, name), Record(at, name, declared)
    return constants or [Record(at, name, declared)]


def read_node(at: At, opsets: Opsets = None) -> Node:
    inputs: list[str] = []
    outputs: list[str] = []
    domain: tuple[str, ...] = ()
    label = op = overload = ""
    listed = None
    for child in at.field.children:
        kind, text = child.name, unquote(child.raw)
        if kind == "input":
            inputs.append(text)
        elif kind == "output":
            outputs.append(text)
        elif kind == "op":
            op = text
        elif kind == "label":
            label = text
        elif kind == "attributes":
            listed = child
        elif kind == "domain":
            domain += (text,)
        else:
            overload = text
    if opsets is None and not (domain or overload or "" in outputs) and _may_share(listed):
        operation = _shared_operation(op, listed, len(outputs))
    else:
        operation = Operation(op, ".".join(domain), _attributes(at, opsets), outputs, overload, opsets)
    return model.operator_node(at, label, inputs, outputs, operation)


def _may_share(listed: Field | None) -> bool:
    if listed is None:
        return True
    if listed.decoded is None:
        listed.decoded = listed.size <= _LARGEST_SHARED and not any(part(each, "graph") for each in listed.children)
    return bool(listed.decoded)


@lru_cache(maxsize=4096)
def _shared_operation(op: str, listed: Field | None, outputs: int) -> Operation:
    """The parser gives equal lists of attributes one Field, so identity is enough."""
    attributes = [(text_of(each, "name"), read_attribute(each)) for each in listed.children] if listed else ()
    return Operation(op, "", attributes, ["y"] * outputs)


def attributes_of(holder: At) -> list[At]:
    listed = holder.get("attributes")
    return list(listed.children()) if listed else []


def _attributes(holder: At, opsets: Opsets) -> Iterator[tuple[str, Attribute]]:
    for at in attributes_of(holder):
        attribute, graph = read_attribute(at.field), at.get("graph")
        if graph and not attribute.fault:
            attribute = attribute._replace(value=_subgraph(graph, opsets))
        yield text_of(at.field, "name"), attribute


def _nodes(holder: At, opsets: Opsets) -> list[Node]:
    listed = holder.get("nodes")
    return [read_node(at, opsets) for at in listed.children()] if listed else []


def _subgraph(at: At, opsets: Opsets) -> Graph:
    inputs, infos, outputs = (
        [item for each in at.all(section) for item in read_declaration(each, main=False)]
        for section in (INPUT, INFO, OUTPUT)
    )
    parameters = [item for item in inputs if isinstance(item, Node) and item.role is Role.INPUT]
    items = [*inputs, *infos, *_nodes(at, opsets), *outputs]
    operators = _operators(len(inputs) + len(infos), len(outputs), opsets)
    return Graph(at, text_of(at.field, "name"), items, parameters, closure=True, operators=operators)


def _operators(before: int, after: int, opsets: Opsets) -> Operators:
    return Operators(before, after, lambda _, places: [read_node(at, opsets) for at in places])


def read_function(at: At) -> Fact:
    header = at.get("header")
    entries = header.all("entry") if header else []
    texts = {text_of(entry.field, "key"): text_of(entry.field, "string") for entry in entries}
    opsets = {domain: version for entry in entries for _, domain, version in _imports(entry)}
    parameters = [model.input_node(each, text_of(each.field, "name"), UNKNOWN) for each in at.all(INPUT)]
    results = [model.output_node(each, text_of(each.field, "name")) for each in at.all(OUTPUT)]
    records = [
        Record(each, text_of(each.field, "name"), read_type(declared))
        for each in at.children()
        if (declared := part(each.field, "type"))
    ]
    defaults = zip(attributes_of(at), _attributes(at, opsets), strict=True)
    function = Function({name: value if value_of(each.field) else None for each, (name, value) in defaults})
    name, items = text_of(at.field, "name"), [*parameters, *_nodes(at, opsets), *results]
    key = model.function_key(texts.get("domain", ""), name, texts.get("overload", ""))
    # A graph that is an attribute's default is not among the items, so an edit would not move it.
    has_graph = any(each.get("graph") for each in attributes_of(at))
    operators = None if has_graph else _operators(len(parameters), len(results) + len(records), opsets)
    return Fact(at, key, Graph(at, name, [*items, *records], parameters, data=function, operators=operators))
