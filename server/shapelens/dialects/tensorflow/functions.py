"""Reads a function of the library as a graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.attributes import Message, Values, entries, shape_of
from shapelens.dialects.tensorflow.dtypes import DTYPES
from shapelens.dialects.tensorflow.facts import function_key
from shapelens.dialects.tensorflow.opdefs import Arg, AttrDef, OpDef
from shapelens.dialects.tensorflow.read import RECORDS, call_facts, read_node
from shapelens.dialects.tensorflow.signature import width
from shapelens.graph.arguments import Undecided
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Graph, Item, Node, Operators, Role
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.proto.decode import decoded_messages
from shapelens.syntax.tree import At

UNKNOWN_PORT = -1


def function_name(at: At) -> At | None:
    return at.get("signature", "name")


def output_reference(node: Node, port: int) -> str:
    """What follows a node's name in a function: the name of the output, and the index in it."""
    definition = opdefs.lookup(node.op)
    if definition is None:
        return ""
    values = Values(definition, node.attrs)
    for arg in definition.outputs:
        try:
            count = width(definition, values, arg)
        except Undecided:
            count = port + 1
        if port < count:
            return f":{arg.name}:{port}"
        port -= count
    return ""


def read_function(at: At, message: Message) -> Sequence[Item]:
    signature = message.get("signature", {})
    name, definition = signature.get("name", ""), _definition(signature)
    parameters = list(_parameters(at, message))
    nodes = [read_node(*pair) for pair in _messages(at, message, "node_def")]
    wiring = _Wiring(nodes, {arg.name for arg in definition.inputs if definition.is_list(arg)})
    for node, (_, written) in zip(nodes, _messages(at, message, "node_def"), strict=True):
        wiring.connect(node, _references(written))
    results = list(_results(at, message, definition, wiring))
    operators = Operators(len(parameters), len(results), wiring.replace)
    graph = Graph(at, name, [*parameters, *nodes, *results], parameters, data=definition, operators=operators)
    calls = [fact for node in nodes if node.calls for fact in call_facts(node, name)]
    return [Fact(at, function_key(name), graph), *calls, *(() if at.block.parse_errors else wiring.faults)]


def _references(node: Message) -> list[str]:
    return [reference for reference in node.get("input", ()) if reference[:1] != "^"]


def _numbering(node: Node | None) -> object:
    """All that the ports of a node's readers depend on."""
    if node is None:
        return None
    definition = opdefs.lookup(node.op)
    if definition is None:
        return "unknown"
    return definition.outputs, node.attrs if any(map(definition.is_list, definition.outputs[:-1])) else None


def _messages(at: At | None, message: Message, field: str) -> list[tuple[At, Message]]:
    """The values of a repeated message field, with where they are written."""
    written = [child for child in at.all(field) if child.field.raw is None] if at else []
    return list(zip(written, message.get(field, ()), strict=False))


def _definition(signature: Message) -> OpDef:
    def argument(arg: Message) -> Arg:
        kind = arg.get("type_attr") or arg.get("type_list_attr") or DTYPES.get(arg.get("type", ""), "")
        return Arg(arg.get("name", ""), kind, arg.get("number_attr", ""))

    inputs, outputs = (tuple(map(argument, signature.get(side, ()))) for side in ("input_arg", "output_arg"))
    kinds = {attr.get("name", ""): attr for attr in signature.get("attr", ())}
    attrs = {name: AttrDef(a.get("type", ""), required="default_value" not in a) for name, a in kinds.items()}
    # A default is not read, so a call that relies on one for a list has unknown outputs.
    return OpDef(inputs, outputs, {k: a._replace(default=()) if "list" in a.kind else a for k, a in attrs.items()})


def _parameters(at: At, message: Message) -> Iterator[Node]:
    annotations = {entry.get("key", 0): entries(entry.get("value", {})) for entry in message.get("arg_attr", ())}
    for index, (written, arg) in enumerate(_messages(at.get("signature"), message.get("signature", {}), "input_arg")):
        name = arg.get("name", "")
        shapes = annotations.get(index, {}).get(RECORDS, {}).get("list", {}).get("shape", ())
        held = [Tensor(DTYPES.get(h.get("dtype")), shape_of(h.get("shape", {}))) for h in arg.get("handle_data", ())]
        shape = shape_of(shapes[0]) if shapes else None
        declared = Tensor(DTYPES.get(arg.get("type", "")), shape, inner=tuple(held) or None)
        yield Node(written, "input_arg", name, (), (name,), {}, role=Role.INPUT, ports=(), data=declared)


def _results(at: At, message: Message, definition: OpDef, wiring: _Wiring) -> Iterator[Node]:
    returned = {entry.get("key"): (where, entry.get("value", "")) for where, entry in _messages(at, message, "ret")}
    for arg in definition.outputs:
        where, reference = returned.get(arg.name, (at, ""))
        node = Node(where, "ret", arg.name, (), (), {}, role=Role.OUTPUT)
        wiring.connect(node, [reference])
        yield node
    for where, entry in _messages(at, message, "control_ret"):
        controls = (entry.get("value", ""),)
        yield Node(where, "control_ret", entry.get("key", ""), (), (), {}, None, Role.OUTPUT, (), controls)


class _Wiring:
    """Turns `node:output_name:index` into a port."""

    def __init__(self, nodes: Sequence[Node], lists: set[str]) -> None:
        self._nodes = {node.name: node for node in nodes}
        self._lists = lists
        self._distinct = len(self._nodes) == len(nodes)
        self._read: set[str] = set()  # every name that some node reads, or once read
        self.faults: list[Diagnostic] = []

    def connect(self, node: Node, references: Sequence[str]) -> None:
        split = [reference.split(":") for reference in references]
        node.inputs = [parts[0] for parts in split]
        self._read.update(node.inputs)
        node.ports = [self._port(node, *parts[:3]) for parts in split]

    def replace(self, old: Sequence[Node], places: Sequence[At]) -> list[Node] | None:
        """Reads nodes in place of others. None if that has a fault, or may change other nodes or the file's facts."""
        messages = decoded_messages([at.field for at in places], "node_def")
        if messages is None or not self._distinct:
            return None
        new = [read_node(*pair) for pair in zip(places, messages, strict=True)]
        before, after = ({node.name: node for node in nodes} for nodes in (old, new))
        if len(after) < len(new) or any(name in self._nodes and name not in before for name in after):
            return None
        read = [name for name in before | after if name in self._read]
        if any(_numbering(before.get(name)) != _numbering(after.get(name)) for name in read):
            return None
        if any(node.calls for node in (*old, *new)):
            return None
        for name in before:
            del self._nodes[name]
        self._nodes.update(after)
        for node, message in zip(new, messages, strict=True):
            self.connect(node, _references(message))
        return None if self.faults else new

    def _port(self, reader: Node, name: str, output: str = "", index: str = "0") -> int:
        source = self._nodes.get(name)
        if source is None or not output:
            return UNKNOWN_PORT if name in self._lists else 0
        definition = opdefs.lookup(source.op)
        if definition is None or not (index.isascii() and index.isdigit() and len(index) < 10):
            return UNKNOWN_PORT
        names = [arg.name for arg in definition.outputs]
        if output not in names:
            has = f"; it has {', '.join(map(repr, names))}" if names else ""
            message = f"'{name}' has no output named '{output}'{has}"
            written = [at for at in reader.at.all("input") if f"{name}:{output}" in (at.field.raw or "")]
            place = written[0].place if written else reader.at.place
            self.faults.append(Diagnostic("undefined-name", "error", message, place, reader.name))
            return UNKNOWN_PORT
        before = definition.outputs[: names.index(output)]
        if not any(map(definition.is_list, before)):
            return len(before) + int(index)
        try:
            values = Values(definition, source.attrs)
            return sum(width(definition, values, arg) for arg in before) + int(index)
        except Undecided:
            return UNKNOWN_PORT
