"""Prints a model in ONNX's own syntax, a node a line.

A weight has the length of its data where an external one has its location: `float[64, 3] w = ["length": "768"]`.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any

from shapelens.dialects.onnx.payload import Payload, left_out
from shapelens.dialects.onnx.protobuf.values import VALUE_FIELDS, data_field
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER, NAME_BY_DTYPE
from shapelens.shapes.dtypes import BITS
from shapelens.sources.onnx.view import LISTS
from shapelens.sources.printout import Printout
from shapelens.sources.proto.printing import shortest_float
from shapelens.sources.proto.wire import Message
from shapelens.syntax.onnx import tokens
from shapelens.text.files import decode

SPARSE = "sparse"  # a key in place of the data, for which the syntax has no spelling

# How raw bytes become the entries of a type's list. Other types are written byte by byte.
_CODES = {
    **{"float32": "f", "float64": "d", "complex64": "f", "complex128": "d", "float16": "H", "bfloat16": "H"},
    **{"int8": "b", "int16": "h", "int32": "i", "int64": "q", "uint16": "H", "uint32": "I", "uint64": "Q"},
}
_UNSET = {"int": 0, "float": 0.0, "string": b""}
# After these the parser would take a string for one that lacks its closing quote.
_MISLEADING = re.compile(rf'[\r\n]|[)>](?=\s*+[{{<=]|\s*+[\w\["][^=]*+=)|,(?=\s*+(?:{tokens.TYPE_START}|{tokens.KEY}))')


def print_model(model: Message) -> Printout:
    printer = _Printer()
    printer.header(
        model, ("ir_version", "opset_import", "producer_name", "producer_version", "domain", "model_version")
    )
    printer.graph(model["graph"], _name(model["graph"].get("name") or "main"), "")
    printer.write("\n")
    for function in model.get("functions", ()):
        printer.function(function)
    return printer.out


def _string(text: str) -> str:
    return _MISLEADING.sub(r"\\\g<0>", tokens.quote(text))


def _name(name: str) -> str:
    return name if tokens.spelt(name) == name else _string(name)


def _names(names: Iterable[str]) -> str:
    return ", ".join(map(_name, names))


def _element(number: int) -> str:
    return NAME_BY_DTYPE.get(DTYPE_BY_NUMBER.get(number, ""), "undefined")


def _type(message: Message) -> str:
    if "tensor_type" in message:
        return _tensor_type(message["tensor_type"])
    if "sparse_tensor_type" in message:
        return f"sparse_tensor({_tensor_type(message['sparse_tensor_type'])})"
    if "map_type" in message:
        entry = message["map_type"]
        return f"map({_element(entry.get('key_type', 0))}, {_type(entry.get('value_type', {}))})"
    if "opaque_type" in message:
        return f"opaque({_names(filter(None, map(message['opaque_type'].get, ('domain', 'name'))))})"
    for field, word in (("sequence_type", "seq"), ("optional_type", "optional")):
        if field in message:
            return f"{word}({_type(message[field].get('elem_type', {}))})"
    return "undefined[]"


def _tensor_type(tensor: Message) -> str:
    """`float` is a scalar, and `float[]` has an unknown rank."""
    dims = [
        str(dim["dim_value"]) if "dim_value" in dim else _name(dim["dim_param"]) if dim.get("dim_param") else "?"
        for dim in tensor.get("shape", {}).get("dim", ())
    ]
    return _element(tensor.get("elem_type", 0)) + (f"[{', '.join(dims)}]" if dims or "shape" not in tensor else "")


def _stored_type(number: int, dims: Sequence[int]) -> str:
    return _element(number) + (str(list(dims)) if dims else "")


def _pairs(pairs: Iterable[tuple[str, object]]) -> str:
    return "[" + ", ".join(f"{_string(key)}: {_string(str(value))}" for key, value in pairs) + "]"


def _data(tensor: Message) -> str:
    dtype, size = DTYPE_BY_NUMBER.get(tensor.get("data_type", 0)), prod(tensor.get("dims", ()))
    if tensor.get("data_location") == "EXTERNAL":
        pairs = [(entry.get("key", ""), entry.get("value", "")) for entry in tensor.get("external_data", ())]
        return _pairs(pairs or [("location", "")])
    if "segment" in tensor:
        return _pairs([("length", 0)])
    if note := left_out(tensor.get("doc_string", "")):
        return _pairs([("length", _bytes_in(note, dtype))])
    entries = tensor.get(data_field(dtype), ())
    if raw := tensor.get("raw_data"):
        if not Payload(len(raw), "bytes").fits(dtype, size):
            return _pairs([("length", len(raw))])
        entries = [entry for (entry,) in struct.iter_unpack("<" + _CODES.get(dtype or "", "B"), raw)]
    elif not entries and any(map(tensor.get, LISTS)):
        return _pairs([("length", 0)])
    spell = _SPELLINGS.get(data_field(dtype).removesuffix("_data"), str)
    return "{" + ", ".join(map(spell, entries)) + "}"


def _bytes_in(payload: Payload, dtype: str | None) -> int:
    """0 stands for a length that is not known."""
    width = struct.calcsize(_CODES.get(dtype or "", "B")) if dtype in BITS else 0
    return (payload.amount or 0) * (1 if payload.unit == "bytes" else width)


def _tensor(tensor: Message) -> str:
    declared, data = _stored_type(tensor.get("data_type", 0), tensor.get("dims", ())), _data(tensor)
    return f"{declared} {data}" if data.startswith("{") else f"{declared} = {data}"


def _sparse(sparse: Message, name: str = "") -> str:
    declared = _stored_type(sparse.get("values", {}).get("data_type", 0), sparse.get("dims", ()))
    return f"{declared} {name}{' ' * bool(name)}= {_pairs([(SPARSE, 'left out')])}"


def _initializer(tensor: Message) -> str:
    declared = _stored_type(tensor.get("data_type", 0), tensor.get("dims", ()))
    return f"{declared} {_name(tensor.get('name', ''))} = {_data(tensor)}"


def declaration(info: Message) -> str:
    return (_type(info["type"]) + " " if info.get("type") else "") + _name(info.get("name", ""))


_SPELLINGS: dict[str, Callable[[Any], str]] = {
    "float": shortest_float,
    "string": lambda value: _string(decode(value)),
    "tensor": _tensor,
    "sparse_tensor": _sparse,
    "type_proto": _type,
}


class _Printer:
    def __init__(self) -> None:
        self.out = Printout()
        self.write = self.out.pieces.append

    def _put(self, message: Message, text: str) -> None:
        self.write(text)
        self.out.note(message, len(self.out.pieces) - 1)

    def header(self, holder: Message, keys: Sequence[str]) -> None:
        present = [key for key in keys if key in holder]
        for index, key in enumerate(present):
            self.write((",\n" if index else "<\n") + f"  {key}: ")
            if key != "opset_import":
                self.write(_string(holder[key]) if isinstance(holder[key], str) else str(holder[key]))
                continue
            for position, opset in enumerate(holder[key]):
                self.write(", " if position else "[")
                self._put(opset, f"{_string(opset.get('domain', ''))}: {opset.get('version', 0)}")
            self.write("]")
        self.write("\n>\n" if present else "")

    def _declarations(self, brackets: str, items: Sequence[tuple[Message, str]], indent: str) -> None:
        self.write(brackets[0])
        for index, (message, text) in enumerate(items):
            self.write(f"{',' * bool(index)}\n{indent}  ")
            self._put(message, text)
        self.write((f"\n{indent}" if items else "") + brackets[1])

    def graph(self, graph: Message, name: str, indent: str) -> None:
        self.write(name + " ")
        self._declarations("()", [(each, declaration(each)) for each in graph.get("input", ())], indent)
        self.write(" => ")
        self._declarations("()", [(each, declaration(each)) for each in graph.get("output", ())], indent)
        self._body(graph, indent)

    def _body(self, holder: Message, indent: str) -> None:
        items = [(each, _initializer(each)) for each in holder.get("initializer", ())]
        for each in holder.get("sparse_initializer", ()):
            items.append((each, _sparse(each, _name(each.get("values", {}).get("name", "")))))
        items += [(each, declaration(each)) for each in holder.get("value_info", ())]
        if items:
            self.write(" ")
            self._declarations("<>", items, indent)
        self.write(" {\n")
        for node in holder.get("node", ()):
            self.write(indent + "  ")
            self._node(node, indent + "  ")
            self.write("\n")
        self.write(indent + "}")

    def _node(self, node: Message, indent: str) -> None:
        first = len(self.out.pieces)
        if node.get("name"):
            self.out.write_part(node, "name", 0, f"[{_name(node['name'])}]")
            self.write(" ")
        self._tensors(node, "output")
        path = [*(node["domain"].split(".") if node.get("domain") else ()), node.get("op_type", "")]
        overload = ":" + _name(node["overload"]) if node.get("overload") else ""
        self.write(" = ")
        self.out.write_part(node, "op_type", 0, ".".join(map(_name, path)) + overload)
        self.write(" ")
        self._attributes((), node.get("attribute", ()), indent)
        self.write("(")
        self._tensors(node, "input")
        self.write(")")
        self.out.note(node, first)

    def _tensors(self, node: Message, field: str) -> None:
        for index, name in enumerate(node.get(field, ())):
            self.write(", " if index else "")
            self.out.write_part(node, field, index, _name(name))

    def _attributes(self, bare: Sequence[str], attributes: Sequence[Message], indent: str) -> None:
        if bare or attributes:
            self.write("<" + _names(bare))
            for index, attribute in enumerate(attributes):
                self.write(", " if index or bare else "")
                first = len(self.out.pieces)
                self._attribute(attribute, indent)
                self.out.note(attribute, first)
            self.write("> ")

    def _attribute(self, attribute: Message, indent: str) -> None:
        name, kind = attribute.get("name", ""), attribute.get("type", "").lower()
        if kind not in VALUE_FIELDS:
            kind = next((kind for kind, field in VALUE_FIELDS.items() if field in attribute), "")
        if reference := attribute.get("ref_attr_name"):
            self.write(f"{_name(name)}{': ' * bool(kind)}{kind} = @{_name(reference)}")
            return
        value = attribute.get(VALUE_FIELDS.get(kind, ""), _UNSET.get(kind))
        if value is None:
            self.write(f"{_name(name)}: {kind if kind.endswith('s') else 'ints'} = []")
            return
        is_list = kind.endswith("s")
        # A sparse constant is shown as the dense one that it stands for.
        self.write(_name("value" if (name, kind) == ("sparse_value", "sparse_tensor") else name))
        self.write((f": {kind}" if kind.startswith("type_proto") else "") + " = " + "[" * is_list)
        if kind.startswith("graph"):
            for index, graph in enumerate(value if is_list else [value]):
                self.write(", " if index else "")
                self.graph(graph, _word(graph.get("name") or name), indent)
        else:
            self.write(", ".join(map(_SPELLINGS.get(kind.removesuffix("s"), str), value if is_list else [value])))
        self.write("]" * is_list)

    def function(self, function: Message) -> None:
        self.write("\n")
        first = len(self.out.pieces)
        self.header({"domain": "", **function}, ("domain", "overload", "opset_import"))
        self.write(_name(function.get("name", "")) + " ")
        self._attributes(function.get("attribute", ()), function.get("attribute_proto", ()), "")
        self.write(f"({_names(function.get('input', ()))}) => ({_names(function.get('output', ()))})")
        self._body(function, "")
        self.write("\n")
        self.out.note(function, first)


def _word(name: str) -> str:
    """A subgraph's name cannot have quotes, for it would be a string."""
    word = re.sub(r"\W", "_", name, flags=re.ASCII)
    return word if tokens.spelt(word) == word else "_" + word
