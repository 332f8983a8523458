"""Edits to ONNX's own syntax."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from shapelens.dialects.onnx.textual.convert import TextualConverter
from shapelens.dialects.onnx.textual.read import attributes_of
from shapelens.dialects.onnx.textual.values import read_type, text_of
from shapelens.dialects.onnx.types import MAP, NAME_BY_DTYPE, OPTIONAL, SEQUENCE
from shapelens.dialects.onnx.writer import Value, constant_list, kind_of
from shapelens.graph.model import Node, Record, Role
from shapelens.shapes.dims import Dim, is_known, show
from shapelens.shapes.dtypes import is_float, pack
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.onnx.tokens import quote, spelt
from shapelens.syntax.tree import At, Edit, Place

_CONTAINERS = {SEQUENCE: "seq", OPTIONAL: "optional", MAP: "map"}
_INDENTATION = re.compile(r"(?:\r\n?|\n)[ \t]*+\Z")
_TIGHT_LIST = re.compile(r"[0-9?],[-0-9?]")
_ELEMENT = re.compile(r"(?:#|//)[^\r\n]*+|([-\w.+]++)")


class TextualWriter(TextualConverter):
    """Implements writer.FormWriter."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._comma = "," if _TIGHT_LIST.search(text) else ", "

    def words(self, name: str, value: Value) -> str:
        return f"{name} = {_literal(value, ', ')}"

    def _replace(self, place: Place, text: str) -> list[Edit]:
        return [] if self._text[place.start : place.end] == text else [Edit(place, text)]

    def set_attributes(self, node: Node, changes: Mapping[str, Value | None]) -> Sequence[Edit] | None:
        op, listed, written = node.at.get("op"), node.at.get("attributes"), attributes_of(node.at)
        if op is None or node.at.block.parse_errors:
            return None
        names = [text_of(at.field, "name") for at in written]
        typed = any(at.get("kind") for at in written)
        added = [self._attribute(n, v, typed) for n, v in changes.items() if v is not None and n not in names]
        kept = [name not in changes or changes[name] is not None for name in names]
        if listed is None:
            end = (node.at.get("overload") or op).place.end
            text = " " * self._text.startswith(" ", end) + f"<{', '.join(added)}>"
            return [Edit(Place(op.block, end, end), text)] if added else []
        if not any(kept):
            if added:
                return [Edit(Place(op.block, written[0].start, written[-1].place.end), ", ".join(added))]
            return [Edit(listed.place._replace(start=len(self._text[: listed.start].rstrip(" \t"))), "")]
        edits = _removals(written, kept)
        for name, at in zip(names, written, strict=True):
            if (value := changes.get(name)) is not None:
                edits += self._set_value(at, value)
        if added:
            last = written[-1].place
            own_line = _INDENTATION.search(self._text, max(last.start - 200, 0), last.start)
            separator = "," + (own_line[0] if own_line else " ")
            edits.append(Edit(last._replace(start=last.end), "".join(separator + text for text in added)))
        return edits

    def _attribute(self, name: str, value: Value, typed: bool) -> str:
        kind = f": {kind_of(value)}" if typed or value == () else ""
        return f"{name}{kind} = {_literal(value, self._comma)}"

    def _set_value(self, attribute: At, value: Value) -> list[Edit]:
        kind, old = attribute.get("kind"), list(attribute.children())[-1]
        if value == () and kind is None:
            return [Edit(attribute.place, self._attribute(text_of(attribute.field, "name"), value, True))]
        edits = self._replace(kind.place, kind_of(value)) if kind else []
        if isinstance(value, tuple) and old.field.is_list and len(value) == len(old.field.children):
            pairs = zip(old.children(), value, strict=True)
            return edits + [edit for at, number in pairs for edit in self._replace(at.place, str(number))]
        return edits + self._replace(old.place, _literal(value, self._comma))

    def set_constant(self, node: Node, dims: Sequence[int], values: Sequence[float] | None) -> Sequence[Edit] | None:
        at = node.at if node.role is Role.CONSTANT else node.at.get("attributes", "attribute", "tensor")
        if at is None:
            changes = constant_list(node, dims, values)
            return self.set_attributes(node, changes) if changes else None
        declared, elements = at.get("type"), at.get("elements")
        if declared is None or at.block.parse_errors:
            return None
        edits = self._set_type(declared, Tensor(None, tuple(dims)))
        if values is None:
            return edits
        dtype = read_type(declared.field).dtype
        numbers = [float(value) if is_float(dtype) else int(value) for value in values]
        if elements is None or dtype == "float16" or pack(dtype, numbers) is None:
            return None
        return edits + self._set_elements(elements.place, numbers)

    def _set_elements(self, place: Place, numbers: Sequence[float]) -> list[Edit]:
        old = [match for match in _ELEMENT.finditer(self._text, place.start, place.end) if match[1]]
        texts = [str(number) if any("." in m[1] for m in old) else str(number).removesuffix(".0") for number in numbers]
        if len(old) != len(numbers):
            return [Edit(place, "{" + self._comma.join(texts) + "}")]
        changed = zip(old, numbers, texts, strict=True)
        return [
            Edit(Place(place.block, *match.span()), text)
            for match, number, text in changed
            if match[1] != text and (isinstance(number, int) or float(match[1]) != number)
        ]

    def set_type(self, item: Node | Record, tensor: Tensor) -> Sequence[Edit] | None:
        at = item.at
        if at.block.parse_errors:
            return None
        if declared := at.get("type"):
            return self._set_type(declared, tensor)
        return [Edit(at.place._replace(end=at.start), self._type(tensor) + " ")] if tensor.dtype else None

    def _set_type(self, at: At, new: Tensor) -> list[Edit]:
        old, inner, element = read_type(at.field), at.get("type"), at.get("element") or at
        if inner and (element.field.raw == "sparse_tensor" or (new.inner and new.dtype == old.dtype)):
            return self._set_type(inner, new.inner[-1] if new.inner else new)
        if new.inner or old.inner:
            return self._replace(at.place, self._type(new))
        edits = self._replace(element.place, NAME_BY_DTYPE[new.dtype]) if new.dtype in NAME_BY_DTYPE else []
        if new.shape is None:
            return edits
        if old.shape is None or len(old.shape) != len(new.shape):
            return edits + self._replace(at.place._replace(start=element.place.end), self._dims(new))
        dims = zip(at.all("dims"), old.shape, new.shape, strict=True)
        return edits + [
            Edit(dim.place, _dim(after)) for dim, before, after in dims if is_known(after) and before != after
        ]

    def _dims(self, tensor: Tensor) -> str:
        return "" if tensor.shape == () else f"[{self._comma.join(map(_dim, tensor.shape or ()))}]"

    def _type(self, tensor: Tensor) -> str:
        if tensor.inner and tensor.dtype in _CONTAINERS:
            keys = [NAME_BY_DTYPE.get(key.dtype or "", "undefined") for key in tensor.inner[:-1]]
            return f"{_CONTAINERS[tensor.dtype]}({', '.join([*keys, self._type(tensor.inner[-1])])})"
        return NAME_BY_DTYPE.get(tensor.dtype or "", "undefined") + self._dims(tensor)


def _removals(written: Sequence[At], kept: Sequence[bool]) -> list[Edit]:
    """Each attribute goes with the comma before it, or with the one after if no attribute stays before it."""
    first = kept.index(True)
    return [
        Edit(
            at.place._replace(end=written[i + 1].start)
            if i < first
            else at.place._replace(start=written[i - 1].place.end),
            "",
        )
        for i, at in enumerate(written)
        if not kept[i]
    ]


def _literal(value: Value, comma: str) -> str:
    if isinstance(value, tuple):
        return f"[{comma.join(map(str, value))}]"
    return quote(value) if isinstance(value, str) else str(value)


def _dim(dim: Dim) -> str:
    if isinstance(dim, int):
        return str(dim)
    return spelt(show(dim)) if is_known(dim) else "?"
