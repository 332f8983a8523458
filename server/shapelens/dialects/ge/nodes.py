"""The one kind of node that every form is read into."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from shapelens.dialects.ge.descs import Desc, recorded
from shapelens.dialects.ge.prototypes import Prototype, prototype
from shapelens.graph.model import Fact, Graph, Node, Record, Role
from shapelens.shapes.tensor import UNKNOWN
from shapelens.syntax.proto.literals import Bytes
from shapelens.syntax.tree import At

CONTROL = -1
PARENT_INDEX = "_parent_node_index"
_ROLES = {
    **dict.fromkeys(("Data", "RefData", "AippData", "PlaceHolder"), Role.INPUT),
    **dict.fromkeys(("Const", "Constant", "FileConstant", "Variable", "VariableV2"), Role.CONSTANT),
    "NetOutput": Role.OUTPUT,
}
# Attributes that GE leaves on an op once a pass has rewritten it, or has chosen its kernel.
_COMPILER_NOTES = frozenset(
    {"_datadump_original_op_names", "_fe_imply_type", "fusion_scope", "tvm_magic", "OwnerGraphIsUnknown"}
)


class Constant(NamedTuple):
    """The value of a tensor attribute."""

    desc: Desc
    data: Bytes | None


class Details(NamedTuple):
    """A node's `data`."""

    inputs: tuple[Desc, ...]
    outputs: tuple[Desc, ...]
    compiled: bool  # GE has chosen its kernel, types and layouts
    fused: bool  # it stands for several ops, and keeps only the type of one
    lossy: bool  # its form may leave out every string attribute
    bare: bool  # its form has left out every attribute
    parent_index: int | None
    subgraphs: tuple[str, ...]
    strays: tuple[str, ...]  # where a required attribute is missing, the names that may be meant for it


class Written(NamedTuple):
    """An op as a form finds it. `convert` gives the value of an entry of `attributes`, or None if it has none."""

    at: At
    op: str
    name: str
    edges: Sequence[str]
    attributes: Mapping[str, Any]
    convert: Callable[[Any], Any]
    inputs: Sequence[Desc]
    outputs: Sequence[Desc]
    subgraphs: Sequence[str] = ()
    lossy: bool = False


def split_edge(edge: str) -> tuple[str, int]:
    """The node and port of `name:port`. The name may itself hold colons."""
    name, colon, port = edge.rpartition(":")
    if colon and len(port) < 10 and (port.isdecimal() or port == "-1"):
        return name, int(port)
    return (edge[1:], CONTROL) if edge.startswith("^") else (edge, 0)


def build_node(written: Written) -> Node:
    at, op, name = written[:3]
    known = prototype(op)
    found = written.attributes
    attrs = {key: written.convert(found[key]) for key in known.attributes if key in found} if known else {}
    details = _details(written, known)
    edges = [split_edge(edge) for edge in written.edges]
    data = [edge for edge in edges if edge[1] != CONTROL]
    role = _ROLES.get(op, Role.OPERATOR)
    records: Sequence[Record | None] = [
        Record(at, f"{name}:{port}", recorded(desc, details.compiled)) for port, desc in enumerate(details.outputs)
    ]
    if role is Role.INPUT and details.parent_index is None and not details.bare:
        records = [None]
    return Node(
        at,
        op,
        name,
        [source for source, _ in data],
        (name,),
        attrs,
        None if role is Role.CONSTANT and attrs else (op, tuple(attrs.items()), details),
        role,
        [port for _, port in data],
        tuple(source for source, port in edges if port == CONTROL) if len(data) < len(edges) else (),
        records,
        calls=tuple(map(graph_key, details.subgraphs)),
        feedback=op in ("NextIteration", "RefNextIteration"),
        data=details,
    )


def _details(written: Written, known: Prototype | None) -> Details:
    found = written.attributes
    compiled = not _COMPILER_NOTES.isdisjoint(found.keys()) or any(
        desc.lowered for desc in (*written.inputs, *written.outputs)
    )
    strays: tuple[str, ...] = ()
    if known and not compiled and not known.required <= found.keys():
        strays = tuple(key for key in found if key not in known.attributes and key[:1] != "_" and ":" not in key)
    index = _value(written, PARENT_INDEX)
    return Details(
        tuple(written.inputs),
        tuple(written.outputs),
        compiled,
        compiled and _is_fused(written),
        written.lossy,
        written.lossy and not found,
        index if isinstance(index, int) else None,
        tuple(written.subgraphs),
        strays,
    )


def _value(written: Written, key: str) -> Any:
    return written.convert(written.attributes[key]) if key in written.attributes else None


def _is_fused(written: Written) -> bool:
    """Ops that share a kernel have a scope of 0 or more, and the op that replaces them has ports without names."""
    if written.op in _ROLES or written.subgraphs:
        return False
    scope, ports = _value(written, "fusion_scope"), _value(written, "_input_name_key")
    return (isinstance(scope, int) and scope >= 0) or (isinstance(ports, tuple) and "__input0" in ports)


def graph_key(name: str) -> tuple[str, str]:
    return "graph", name


def mention(at: At, name: str) -> Record:
    """A node's name among a graph's inputs or outputs. It states nothing, but follows a rename."""
    return Record(at, name, UNKNOWN)


def subgraph(at: At, name: str, members: Iterable[Node | Record]) -> Fact:
    """A graph that ops call. Its `data` is the caller's output port for each of its results."""
    items = list(members)
    nodes = [item for item in items if isinstance(item, Node)]
    parameters = [node for node in nodes if node.role is Role.INPUT and node.data.parent_index is not None]
    ports = [
        node.data.inputs[i].parent_index if i < len(node.data.inputs) else None
        for node in nodes
        if node.role is Role.OUTPUT
        for i in range(len(node.inputs))
    ]
    if all(port is None for port in ports):
        ports = list(range(len(ports)))
    return Fact(at, graph_key(name), Graph(at, name, items, parameters, data=tuple(ports)))
