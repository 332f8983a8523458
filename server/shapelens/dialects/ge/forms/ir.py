"""GE's own messages: a `ge_proto` model, or the bare graph that torchair writes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from shapelens.dialects.ge import dtypes
from shapelens.dialects.ge.descs import UNKNOWN_RANK, Desc
from shapelens.dialects.ge.forms.form import DescChange, End, Form, Value, each, text_of
from shapelens.dialects.ge.nodes import PARENT_INDEX, Constant, Written, build_node, mention, split_edge, subgraph
from shapelens.dialects.ge.schema import IR
from shapelens.graph.model import Item, Node, Record
from shapelens.syntax.proto.decode import INVALID, decode_message
from shapelens.syntax.proto.literals import quote, quote_bytes
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.proto.writer import Description, Writer
from shapelens.syntax.tree import At, Edit, Field

Change: TypeAlias = Callable[[Writer, At], list[Edit] | None]

_NOTHING: Mapping[str, Any] = {}
_FORMAT_NUMBERS = {"NCHW": 0, "NHWC": 1}


def attribute_value(attr: Mapping[str, Any] | None) -> Any:
    """A decoded AttrDef as a number, a string, a tuple or a Constant."""
    if not attr or INVALID in attr:
        return None
    kind, value = next(iter(attr.items()))
    if kind == "list":
        if INVALID in value:
            return None
        numbers = value.get("i") or value.get("f") or value.get("b")
        return tuple(numbers or (string.text for string in value.get("s", ())))
    if kind == "t":
        return Constant(read_desc(value.get("desc", _NOTHING)), value.get("data"))
    if kind == "list_list_int":
        return tuple(tuple(row.get("list_i", ())) for row in value.get("list_list_i", ()))
    return value.text if kind == "s" else value if kind in ("i", "f", "b", "dt") else None


def _attributes(message: Mapping[str, Any]) -> dict[str, Any]:
    return {entry.get("key", ""): entry.get("value") for entry in message.get("attr", ())}


def read_desc(desc: Mapping[str, Any]) -> Desc:
    shape = desc.get("shape", _NOTHING)
    dims = UNKNOWN_RANK if INVALID in shape else tuple(shape.get("dim", ()))
    notes = _attributes(desc)

    def note(key: str, kind: type) -> Any:
        value = attribute_value(notes[key]) if key in notes else None
        return value if isinstance(value, kind) else None

    return Desc(
        dtypes.BY_NAME.get(desc.get("dtype", "")),
        dims,
        desc.get("layout", ""),
        dtypes.BY_NAME.get(note("origin_data_type", str)),
        tuple([dim for dim in note("origin_shape", tuple) or () if isinstance(dim, int)]),
        note("origin_format", str) or "",
        note("origin_shape_initialized", bool),
        note(PARENT_INDEX, int),
    )


@lru_cache(maxsize=1024)
def _shared_desc(field: Field) -> Desc:
    """Most descs repeat to the letter, and the parser then gives them one Field."""
    return read_desc(decode_message(field, IR.message("Desc"))[0])


def _descs(op: Field, name: str) -> list[Desc]:
    fields = [child for child in op.children if child.name == name]
    return [_shared_desc(desc) for field in fields for desc in (field.children if field.is_list else (field,))]


def with_layouts(descs: Sequence[Desc], info: Mapping[str, Any] | None) -> Sequence[Desc]:
    """torchair leaves its descs in ND, and lists ports and their layouts side by side in an attribute."""
    if not info:
        return descs
    lists = info.get("list", _NOTHING)
    layouts = {port: name.text for port, name in zip(lists.get("i", ()), lists.get("s", ()), strict=False)}
    return [desc._replace(format=layouts.get(port, desc.format)) for port, desc in enumerate(descs)]


def _read_op(at: At, op: Mapping[str, Any]) -> Node:
    attributes = _attributes(op)
    written = Written(
        at,
        op.get("type", ""),
        op.get("name", ""),
        op.get("input", ()),
        attributes,
        attribute_value,
        with_layouts(_descs(at.field, "input_desc"), attributes.get("input_layout_info")),
        with_layouts(_descs(at.field, "output_desc"), attributes.get("output_layout_info")),
        op.get("subgraph_name", ()),
    )
    return build_node(written)


def _members(at: At, value: Any) -> Iterator[Node | Record]:
    """What one field of a graph holds."""
    if at.field.name == "op":
        yield from (_read_op(*pair) for pair in each(at, value))
    elif at.field.name in ("input", "output"):
        yield from (mention(place, split_edge(edge)[0]) for place, edge in each(at, value))


def _graph_members(graph: At) -> Iterator[Node | Record]:
    for at in graph.all("op"):
        if at.field.raw is None:
            yield _read_op(at, decode_message(at.field, IR.message("Op"))[0])
    for at in (*graph.all("input"), *graph.all("output")):
        yield mention(at, split_edge(text_of(at))[0])


class IrForm(Form):
    node_field = "op"
    op_field = "type"

    def __init__(self, root: str) -> None:
        self.graph_path = ("graph",) if root == "Model" else ()
        self.syntax = ProtoSyntax(IR.message(root), [self.graph_path] if self.graph_path else [], ["op"])

    def read(self, at: At, value: Any) -> list[Item]:
        # The parser splits only the first graph into blocks, so one that comes whole is a subgraph.
        if at.field.name == "graph":
            return [subgraph(place, graph.get("name", ""), _graph_members(place)) for place, graph in each(at, value)]
        return list(_members(at, value))

    def entry_value(self, entry: Any) -> Any:
        return attribute_value(entry.get("value"))

    def shape_at(self, node: Node, port: int) -> At | None:
        descs = node.at.all("output_desc")
        if port >= min(len(descs), len(node.data.outputs)):
            return None
        origin = self.entry(descs[port], "origin_shape") if node.data.outputs[port].internal else None
        return origin or descs[port].get("shape") or descs[port]

    def set_attribute(self, node: Node, writer: Writer, name: str, value: Value) -> list[Edit] | None:
        if self.entry(node.at, name) is None:
            entry: Description = {"key": quote(name), "value": self.new_value(value)}
            last = node.at.get("attr") or node.at.get("input")
            return writer.insert(node.at, {"attr": entry}, after=last)
        return self.in_attribute(node, writer, name, lambda writer, at: _set_value(writer, at, value))

    def set_desc(self, node: Node, writer: Writer, end: End, port: int, change: DescChange) -> list[Edit] | None:
        if change.layout and self.entry(node.at, f"{end}_layout_info"):
            return None
        return self.in_desc(node, writer, end, port, lambda writer, at: self._change_desc(writer, at, change))

    def set_constant(self, node: Node, writer: Writer, dims: tuple[int, ...], data: bytes | None) -> list[Edit] | None:
        def change(writer: Writer, at: At) -> list[Edit] | None:
            tensor, desc = at.get("t"), at.get("t", "desc")
            if tensor is None or desc is None:
                return None
            edits = self._change_desc(writer, desc, DescChange(dims, dims))
            return edits if data is None else edits + writer.set_scalar(tensor, "data", quote_bytes(data))

        return self.in_attribute(node, writer, "value", change)

    def new_value(self, value: Value) -> Description:
        return describe_value(value)

    def in_attribute(self, node: Node, writer: Writer, name: str, change: Change) -> list[Edit] | None:
        entry = self.entry(node.at, name)
        value = entry and entry.get("value")
        return change(writer, value) if value else None

    def in_desc(self, node: Node, writer: Writer, end: End, port: int, change: Change) -> list[Edit] | None:
        descs = node.at.all(f"{end}_desc")
        return change(writer, descs[port]) if port < len(descs) else None

    def _change_desc(self, writer: Writer, desc: At, change: DescChange) -> list[Edit]:
        edits: list[Edit] = []
        notes: dict[str, Value] = {}
        if change.dtype in dtypes.ENUM_NAMES:
            edits += writer.set_scalar(desc, "dtype", dtypes.ENUM_NAMES[change.dtype])
            notes["origin_data_type"] = dtypes.STRING_NAMES[change.dtype]
        if change.dims is not None:
            shape, texts = desc.get("shape"), [str(dim) for dim in change.dims]
            edits += writer.set_values(shape, "dim", texts) if shape else writer.insert(desc, {"shape": {"dim": texts}})
        if change.layout:
            edits += writer.set_scalar(desc, "layout", quote(change.layout))
            number = _FORMAT_NUMBERS[change.layout]
            notes |= {"origin_format": change.layout, "format_for_int": number, "origin_format_for_int": number}
        if change.origin_dims is not None and self.entry(desc, "origin_shape"):
            notes |= {"origin_shape": change.origin_dims, "origin_shape_initialized": True}
        for key, entry in self.entries(desc):
            if key in notes and (value := entry.get("value")):
                edits += _set_value(writer, value, notes[key])
        return edits


def describe_value(value: Value) -> Description:
    if isinstance(value, str):
        return {"s": quote(value)}
    if isinstance(value, int):
        return {"b": str(value).lower()} if isinstance(value, bool) else {"i": str(value)}
    rows = [{"list_i": [str(number) for number in row]} for row in value if isinstance(row, tuple)]
    if rows:
        return {"list_list_int": {"list_list_i": rows}}
    return {"list": {"i": [str(number) for number in value], "val_type": "VT_LIST_INT"}}


def _set_value(writer: Writer, at: At, value: Value) -> list[Edit]:
    """Changes an AttrDef in place where it already holds a value of this kind."""
    description = describe_value(value)
    ((kind, text),) = description.items()
    old = at.get(kind)
    if old and isinstance(text, str):
        return writer.replace_value(old, text)
    if old and isinstance(value, tuple) and old.get("i"):
        return writer.set_values(old, "i", [str(number) for number in value])
    return writer.replace_message(at, description)
