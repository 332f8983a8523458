"""Edited text in either syntax, as the messages that the reader of the binary format gives."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from shapelens.dialects.detect import HEAD, classify, load
from shapelens.dialects.onnx.payload import Payload
from shapelens.dialects.onnx.protobuf.values import VALUE_FIELDS, data_field
from shapelens.dialects.onnx.textual.values import part, text_of, value_of
from shapelens.dialects.onnx.types import DTYPE_BY_NAME, NUMBER_BY_DTYPE
from shapelens.shapes.dtypes import round_float
from shapelens.sources.onnx.readable import SPARSE
from shapelens.sources.onnx.view import MODEL
from shapelens.sources.proto.wire import Message
from shapelens.sources.source import SaveError
from shapelens.syntax.onnx.cursor import Cursor
from shapelens.syntax.onnx.signature import INFO, INPUT, NODES, OUTPUT
from shapelens.syntax.onnx.tokens import unquote
from shapelens.syntax.proto.decode import decode
from shapelens.syntax.proto.schema import FieldType
from shapelens.syntax.tree import Block, Field, ParseError
from shapelens.text.files import encode

_ENTRY = re.compile(r'(?:#|//)[^\r\n]*+|("(?:[^"\\]++|\\[\s\S])*+"|[-+.\w]++)')
_CONTAINERS = {"seq": "sequence_type", "optional": "optional_type"}
_KINDS = {"type": "type_proto"}


def is_readable(text: str) -> bool:
    """Whether it is in ONNX's own syntax."""
    return classify(text[:HEAD], "")[0] == ("onnx", "syntax")


def _blocks(text: str, form: str, what: str) -> Iterator[tuple[Block, int]]:
    syntax, start = load("onnx", form).syntax, 0
    for block in syntax.scan(text, syntax.start):
        _refuse(block.parse_errors, text, start, what)
        yield block, start
        start += block.size


def _refuse(parse_errors: Sequence[ParseError], text: str, start: int, what: str) -> None:
    if parse_errors:
        line = text.count("\n", 0, start + parse_errors[0].start) + 1
        raise SaveError(f"line {line} of {what}: {parse_errors[0].message}")


def parse_protobuf(text: str) -> Message:
    """Raises SaveError."""
    model: Message = {}
    for block, start in _blocks(text, "model", "the text"):
        if block.nesting > 0:
            model["graph"] = {}
        if block.field is None:
            continue
        owner, holder = (MODEL.inner("graph"), model["graph"]) if block.path else (MODEL, model)
        value, parse_errors = decode(block, owner)
        _refuse(parse_errors, text, start, "the text")
        field = owner.fields[block.field.name]
        if field.repeated:
            holder.setdefault(field.name, []).extend(_plain(field, value if block.field.is_list else [value]))
        elif field.name in holder:
            _refuse(
                [ParseError(block.field_start, 0, f"'{field.name}' can be given only once")], text, start, "the text"
            )
        else:
            holder[field.name] = _plain(field, value)
    return model


def _plain(field: FieldType, value: Any) -> Any:
    values = value if field.repeated else [value]
    if field.message:
        fields = field.message.fields
        values = [{name: _plain(fields[name], held) for name, held in each.items() if held != []} for each in values]
    elif field.type == "bytes":
        values = [each.data for each in values]
    elif field.type == "float":
        values = [round_float("float32", each) for each in values]
    return list(values) if field.repeated else values[0]


def parse_readable(text: str, what: str = "the text") -> Message:
    """Raises SaveError."""
    graph: Message = {}
    model: Message = {"graph": graph}
    for block, start in _blocks(text, "syntax", what):
        field = block.field
        if block.path == ("name",) and (cursor := Cursor(text[start : start + block.size])).name("name"):
            graph["name"] = unquote(cursor.children[0].raw)
        elif field and block.path == (NODES,):
            _add(graph, "node", _node(field))
        elif field and field.name == "header":
            model |= _header(field)
        elif field and field.name == "function":
            _add(model, "functions", _function(field))
        elif field:
            _declare(graph, field)
    return model


def _add(message: Message, name: str, value: Any) -> None:
    message.setdefault(name, []).append(value)


def _header(header: Field) -> Message:
    message: Message = {}
    for entry in header.children:
        key, value = text_of(entry, "key"), entry.children[-1]
        if key == "opset_import":
            message[key] = [{"domain": domain, "version": int(version)} for domain, version in _pairs(value)]
        elif value.is_list:
            message[key] = [{"key": name, "value": text} for name, text in _pairs(value)]
        else:
            message[key] = int(value.raw or "") if value.name == "int" else unquote(value.raw)
    return message


def _pairs(pairs: Field) -> list[tuple[str, str]]:
    return [(unquote(pair.children[0].raw), unquote(pair.children[1].raw)) for pair in pairs.children]


def _info(field: Field) -> Message:
    declared = part(field, "type")
    return {"name": text_of(field, "name"), **({"type": _type(declared)} if declared else {})}


def _declare(graph: Message, field: Field) -> None:
    has_data = part(field, "equals") is not None
    if has_data:
        tensor = _tensor(field)
        _add(graph, "sparse_initializer" if "values" in tensor else "initializer", tensor)
    if field.name != INFO or not has_data:
        _add(graph, "value_info" if field.name == INFO else field.name, _info(field))


def _number(word: str) -> int:
    return NUMBER_BY_DTYPE.get(DTYPE_BY_NAME.get(word, ""), 0)


def _type(field: Field | None) -> Message:
    if field is None:
        return {}
    word, inner = text_of(field, "element"), _type(part(field, "type"))
    if word in _CONTAINERS:
        return {_CONTAINERS[word]: {"elem_type": inner}}
    if word == "map":
        return {"map_type": {"key_type": _number(text_of(field, "key")), "value_type": inner}}
    if word == "sparse_tensor":
        return {"sparse_tensor_type": inner.get("tensor_type", {})}
    if word == "opaque":
        names = [unquote(child.raw) for child in field.children if child.name == "name"]
        return {"opaque_type": {"domain": ".".join(names[:-1]), "name": names[-1]} if names else {}}
    dims, tensor = part(field, "dims"), dict[str, Any](elem_type=_number(word))
    if dims is None or dims.children:
        tensor["shape"] = {"dim": [_dim(dim) for dim in dims.children]} if dims else {}
    return {"tensor_type": tensor}


def _dim(dim: Field) -> Message:
    if dim.name == "int":
        return {"dim_value": int(dim.raw or "")}
    return {} if dim.raw == "?" else {"dim_param": unquote(dim.raw)}


def _tensor(field: Field) -> Message:
    """A SparseTensorProto, if it is the dump's stand-in for one."""
    declared, name = part(field, "type"), text_of(field, "name")
    word, listed = text_of(declared, "element"), part(declared, "dims")
    dims = [int(dim.raw or "") for dim in listed.children] if listed else []
    tensor: Message = {"data_type": _number(word), **({"name": name} if name else {})}
    if pairs := part(field, "pairs"):
        entries = dict(_pairs(pairs))
        if SPARSE in entries:
            return {"values": tensor, "dims": dims}
        if "location" in entries:
            tensor["external_data"] = [{"key": key, "value": value} for key, value in entries.items()]
            tensor["data_location"] = "EXTERNAL"
        else:
            tensor["doc_string"] = Payload(0, "bytes").note
    elif (elements := part(field, "elements")) and (words := list(filter(None, _ENTRY.findall(elements.raw or "")))):
        holder = data_field(DTYPE_BY_NAME.get(word))
        tensor[holder] = [_scalar(holder.removesuffix("_data"), each) for each in words]
    return {**tensor, "dims": dims} if dims else tensor


def _scalar(kind: str, raw: str) -> Any:
    if kind in ("float", "double"):
        return round_float("float32", float(raw)) if kind == "float" else float(raw)
    return encode(unquote(raw)) if kind == "string" else int(raw)


def _node(field: Field) -> Message:
    node: Message = {}
    for child in field.children:
        text = unquote(child.raw)
        if child.name in (INPUT, OUTPUT):
            _add(node, child.name, text)
        elif child.name == "attributes":
            node["attribute"] = [_attribute(each) for each in child.children]
        elif child.name == "domain":
            node["domain"] = f"{node['domain']}.{text}" if "domain" in node else text
        else:
            node[{"label": "name", "op": "op_type"}.get(child.name, child.name)] = text
    return node


def _attribute(field: Field) -> Message:
    name, stated, value = text_of(field, "name"), text_of(field, "kind"), value_of(field)
    if value is None:
        raise SaveError(f"the attribute '{name}' needs a value")
    if value.name == "reference":
        return {"name": name, "ref_attr_name": text_of(value, "name"), **({"type": stated.upper()} if stated else {})}
    fields = value.children if value.is_list else [value]
    kind = stated.removesuffix("s") or (_KINDS.get(fields[0].name, fields[0].name) if fields else "")
    if not kind:
        raise SaveError(f"the attribute '{name}' is an empty list, so it needs a type such as ': ints'")
    values = [_value(each, kind, name) for each in fields]
    if not value.is_list:
        return {"name": name, VALUE_FIELDS[kind]: values[0], "type": kind.upper()}
    return {"name": name, **({kind + "s": values} if values else {}), "type": kind.upper() + "S"}


def _value(field: Field, kind: str, name: str) -> Any:
    found = _KINDS.get(field.name, field.name)
    if found != kind and (found, kind) != ("int", "float"):
        raise SaveError(f"the attribute '{name}' has type {kind.upper()}, but holds a value of type {found.upper()}")
    if kind == "tensor":
        tensor = _tensor(field)
        return {**tensor["values"], "dims": tensor["dims"]} if "values" in tensor else tensor
    if kind in ("graph", "type_proto"):
        return _graph(field) if kind == "graph" else _type(field)
    value = _scalar(kind, field.raw or "")
    if kind == "int" and not -(1 << 63) <= value < 1 << 63:
        raise SaveError(f"the attribute '{name}' does not fit in 64 bits")
    return value


def _graph(field: Field) -> Message:
    graph: Message = {"name": text_of(field, "name")}
    for child in field.children:
        if child.name == NODES:
            graph["node"] = [_node(each) for each in child.children]
        elif child.name in (INPUT, OUTPUT, INFO):
            _declare(graph, child)
    return graph


def _function(field: Field) -> Message:
    function: Message = {"name": text_of(field, "name")}
    for child in field.children:
        if child.name == "header":
            function |= _header(child)
        elif child.name == NODES:
            function["node"] = [_node(each) for each in child.children]
        elif child.name == "attributes":
            for each in child.children:
                if value_of(each):
                    _add(function, "attribute_proto", _attribute(each))
                else:
                    _add(function, "attribute", text_of(each, "name"))
        elif child.name in (INPUT, OUTPUT, INFO):
            if child.name != INFO:
                _add(function, child.name, text_of(child, "name"))
            if child.name == INFO or part(child, "type"):
                _add(function, "value_info", _info(child))
    return function
