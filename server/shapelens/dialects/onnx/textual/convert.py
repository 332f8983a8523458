"""Edits to ONNX's own syntax that mend a conversion."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from shapelens.dialects.onnx.converter import Edits, Literal, NewNode, Typed
from shapelens.dialects.onnx.model import Reference
from shapelens.dialects.onnx.textual.read import attributes_of
from shapelens.dialects.onnx.textual.values import text_of
from shapelens.dialects.onnx.types import NAME_BY_DTYPE
from shapelens.graph.copies import put_before
from shapelens.graph.model import Node, Role
from shapelens.shapes.encoding import from_listed, listed
from shapelens.syntax.onnx.tokens import spelt
from shapelens.syntax.tree import At, Edit

_REMARK = re.compile(r"(?:#|//)[^\r\n]*+")


class TextualConverter:
    """Implements converter.FormConverter."""

    def __init__(self, text: str) -> None:
        self._text = text

    def elements(self, node: Node, dtype: str) -> Sequence[float] | None:
        at = _tensor(node).get("elements")
        if at is None:
            return None
        return from_listed(dtype, re.findall(r"[^\s,{}\ufeff]+", _REMARK.sub("", at.field.raw or "")), int)

    def set_elements(self, node: Node, old: str, new: str, data: bytes) -> Edits:
        declared, elements = _tensor(node).get("type"), _tensor(node).get("elements")
        assert declared and elements
        edits = [Edit((declared.get("element") or declared).place, NAME_BY_DTYPE[new])]
        stays = {old, new} <= {"int32", "int64"} or (old, new) == ("float32", "float64")
        return edits if stays else [*edits, Edit(elements.place, _elements(new, data))]

    def put_attributes(self, node: Node, attributes: Mapping[str, Typed], replacing: str = "") -> Edits:
        text, written = _attributes(attributes), attributes_of(node.at)
        if old := [at for at in written if text_of(at.field, "name") == replacing]:
            return [Edit(old[0].place, text)]
        if written:
            return [_after(written[-1], f", {text}")]
        return [_after(node.at.get("overload") or node.at.all("op")[0], f"<{text}>")]

    def set_input(self, node: Node, index: int, name: str) -> Edits:
        return [Edit(node.at.all("input")[index].place, spelt(name))]

    def set_inputs(self, node: Node, kept: int, names: Sequence[str]) -> Edits:
        inputs = node.at.all("input")
        place = inputs[-1].place._replace(start=inputs[kept - 1].place.end)
        return [Edit(place, "".join(f", {name and spelt(name)}" for name in names))]

    def insert_before(self, node: Node, nodes: Sequence[NewNode]) -> Edits:
        edits = [put_before(node.at, self._text, _node(new)) for new in nodes]
        return [Edit(edits[0].place, "".join(edit.text for edit in edits))]


def _tensor(node: Node) -> At:
    return node.at if node.role is Role.CONSTANT else node.at.get("attributes", "attribute", "tensor") or node.at


def _after(at: At, text: str) -> Edit:
    return Edit(at.place._replace(start=at.place.end), text)


def _elements(dtype: str, data: bytes) -> str:
    return "{" + ", ".join(listed(dtype, data)) + "}"


def _node(node: NewNode) -> str:
    attributes = f" <{_attributes(node.attributes)}> " if node.attributes else ""
    return f"{spelt(node.output)} = {node.op}{attributes}({', '.join(map(spelt, node.inputs))})"


def _attributes(attributes: Mapping[str, Typed]) -> str:
    return ", ".join(_attribute(name, *attribute) for name, attribute in attributes.items())


def _attribute(name: str, kind: str, value: object) -> str:
    if isinstance(value, Literal):
        dims = f"[{', '.join(map(str, value.dims))}]" if value.dims else ""
        return f"{name} = {NAME_BY_DTYPE[value.dtype]}{dims} {_elements(value.dtype, value.data)}"
    if isinstance(value, Reference):
        return f"{name}: {kind} = @{spelt(value.name)}"
    if isinstance(value, tuple):
        return f"{name} = {list(value)}" if value else f"{name}: {kind} = []"
    return f"{name} = {value}"
