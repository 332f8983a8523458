"""torchair's `.pbtxt`: TensorFlow's fields, with each attribute and desc as GE's own text inside a string."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from textwrap import dedent
from typing import Any

from shapelens.dialects.ge.descs import UNKNOWN_RANK, Desc
from shapelens.dialects.ge.forms.form import End, Value, each, text_of
from shapelens.dialects.ge.forms.ir import Change, IrForm, attribute_value, describe_value, read_desc, with_layouts
from shapelens.dialects.ge.nodes import Written, build_node
from shapelens.dialects.ge.schema import IR, TORCHAIR
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Item, Node
from shapelens.syntax.proto.decode import decode
from shapelens.syntax.proto.literals import quote, to_text
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.proto.writer import Description, Writer
from shapelens.syntax.tree import At, Edit, Place
from shapelens.text.edits import Replacement, apply, difference

_LONGEST_READ = 20_000  # a longer string holds weights
_PREFIXES = {"input": "[i]", "output": "[o]"}
_QUOTED = IR.message("Quoted")
_INNER = ProtoSyntax(_QUOTED)


def _parse(kind: str, inner: str) -> tuple[str, At] | None:
    """The text of an "attr" or a "desc", wrapped as a message, and that message if it is sound."""
    text = f"{kind} {{\n{inner}\n}}"
    block = next(_INNER.scan(text, _INNER.start))
    if block.field is None or block.parse_errors or block.size < len(text):
        return None
    return text, At(block, block.field, block.field_start)


@lru_cache(maxsize=1024)
def _decoded(kind: str, raw: str) -> Mapping[str, Any] | None:
    parsed = _parse(kind, to_text(raw))
    return decode(parsed[1].block, _QUOTED)[0] if parsed else None


def _unquoted(kind: str, value: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    if not value or "s" not in value:
        return None
    raw = value["s"].raw
    if len(raw) > _LONGEST_READ:
        raw = raw[:_LONGEST_READ].partition("data:")[0] + 'data: \\"?\\" }' + raw[0]
    return _decoded(kind, raw)


def _descs(entries: list[tuple[str, Any]], end: End) -> list[Desc]:
    found = (_unquoted("desc", value) for key, value in entries if key.startswith(_PREFIXES[end]))
    return [Desc(dims=UNKNOWN_RANK) if desc is None else read_desc(desc) for desc in found]


def _read_node(at: At, node: Mapping[str, Any]) -> Node:
    entries = [(entry.get("key", ""), entry.get("value")) for entry in node.get("attr", ())]
    attributes = dict(entries)
    written = Written(
        at,
        node.get("op", ""),
        node.get("name", ""),
        node.get("input", ()),
        attributes,
        lambda value: attribute_value(_unquoted("attr", value)),
        with_layouts(_descs(entries, "input"), _unquoted("attr", attributes.get("input_layout_info"))),
        with_layouts(_descs(entries, "output"), _unquoted("attr", attributes.get("output_layout_info"))),
    )
    return build_node(written)


class TorchairForm(IrForm):
    node_field = "node"
    op_field = "op"

    def __init__(self) -> None:
        self.syntax = ProtoSyntax(TORCHAIR.message("Graph"), [], ["node"])

    def read(self, at: At, value: Any) -> list[Item]:
        nodes = [_read_node(*pair) for pair in each(at, value)] if at.field.name == "node" else []
        return [*nodes, *(warning for node in nodes for warning in self._unreadable(node))]

    def _unreadable(self, node: Node) -> Iterator[Diagnostic]:
        for name, value in node.attrs.items():
            if value is None and not node.at.block.parse_errors and (entry := self.entry(node.at, name)):
                message = f"'{name}' needs GE's text for a value inside its quotes, such as 'i: 1'"
                yield Diagnostic("invalid-value", "warning", message, (entry.get("value") or entry).place, node.label)

    def _desc_entry(self, node: Node, end: End, port: int) -> At | None:
        entries = [entry for key, entry in self.entries(node.at) if key.startswith(_PREFIXES[end])]
        return entries[port] if port < len(entries) else None

    def entry_value(self, entry: Any) -> Any:
        return attribute_value(_unquoted("attr", entry.get("value")))

    def shape_at(self, node: Node, port: int) -> At | None:
        entry = self._desc_entry(node, "output", port)
        return entry and (entry.get("value", "s") or entry)

    def new_value(self, value: Value) -> Description:
        parsed = _parse("attr", "")
        assert parsed
        (edit,) = Writer(parsed[0]).replace_message(parsed[1], describe_value(value))
        return {"s": repr(dedent(edit.text[len("{\n") : -1]))}

    def in_attribute(self, node: Node, writer: Writer, name: str, change: Change) -> list[Edit] | None:
        return _change_quoted(self.entry(node.at, name), "attr", change)

    def in_desc(self, node: Node, writer: Writer, end: End, port: int, change: Change) -> list[Edit] | None:
        return _change_quoted(self._desc_entry(node, end, port), "desc", change)


def _change_quoted(entry: At | None, kind: str, change: Change) -> list[Edit] | None:
    """Edits the text inside an entry's string, and gives the characters of the string that differ."""
    string = entry and entry.get("value", "s")
    raw = string.field.raw if string else None
    parsed = _parse(kind, text_of(string).removesuffix("\n")) if string and raw else None
    edits = change(Writer(parsed[0]), parsed[1]) if parsed else None
    if not (edits and parsed and string and raw):
        return edits
    text = apply(parsed[0], (Replacement(place.start, place.end, new) for place, new in edits))
    inner = text[len(f"{kind} {{\n") : -1]
    start, end, new = difference(raw, repr(inner) if raw[0] == "'" else quote(inner))
    block, offset, _ = string.value_place
    return [Edit(Place(block, offset + start, offset + end), new)]
