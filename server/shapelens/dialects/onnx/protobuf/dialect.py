"""The dialect for protobuf text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from shapelens.dialects.onnx.base import OnnxDialect
from shapelens.dialects.onnx.protobuf.read import read_field, read_node
from shapelens.dialects.onnx.protobuf.schema import SCHEMA
from shapelens.dialects.onnx.protobuf.shared import familiar_node, share
from shapelens.dialects.onnx.types import DTYPE_BY_NAME, NUMBER_BY_DTYPE
from shapelens.dialects.onnx.writer import FormWriter
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Item, Mark, Node, Record
from shapelens.graph.proto_dialect import ProtoDialect
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.tree import At, Block

_GRAPH_STARTS = ("node", "initializer", "sparse_initializer", "input", "output", "value_info")
_TYPE_FIELDS = ("elem_type", "data_type", "key_type")


class ProtobufDialect(OnnxDialect, ProtoDialect):
    tensor_fields = frozenset({("node", "input"), ("output", "name"), ("value_info", "name"), ("functions", "output")})
    operator_fields = frozenset({("node", "op_type")})
    attribute_fields = frozenset({("node", "attribute", "name")})

    def __init__(self, *, bare: bool) -> None:
        self.bare = bare
        if bare:
            self.syntax = ProtoSyntax(SCHEMA.message("GraphProto"), (), _GRAPH_STARTS)
        else:
            starts = (*_GRAPH_STARTS, "opset_import", "functions")
            self.syntax = ProtoSyntax(SCHEMA.message("ModelProto"), [("graph",)], starts)

    def read(self, block: Block) -> Sequence[Item]:
        field = block.field
        assert field is not None
        at = At(block, field, block.field_start)
        is_node = field.name == "node" and not block.parse_errors and bool(block.path) != self.bare
        if is_node and (node := familiar_node(at)):
            return (node,)
        value, faults = self.decode(block)
        if isinstance(value, dict) and not faults:
            return (share(read_node(at, value)),) if is_node else read_field(at, value)
        pairs = zip(at.values(), value, strict=False) if isinstance(value, list) else [(at, value)]
        return [*_with_type_numbers(faults, at), *(item for pair in pairs for item in read_field(*pair))]

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        from shapelens.dialects.onnx.protobuf.marks import marks

        return marks(item)

    def writer(self, text: str) -> FormWriter:
        from shapelens.dialects.onnx.protobuf.write import ProtobufWriter

        return ProtobufWriter(text)


def _with_type_numbers(faults: Iterable[Diagnostic], at: At) -> Iterator[Diagnostic]:
    """Element types were once an enum, and old files still name them."""
    numbers = dict(_named_types(at)) if faults else {}
    for fault in faults:
        if fault.code == "invalid-value" and (number := numbers.get(fault.place.end)):
            fault = fault._replace(message=f"{fault.message}, whose number is {number}", replacement=str(number))
        yield fault


def _named_types(at: At) -> Iterator[tuple[int, int]]:
    """Where each name of an element type ends, with its number."""
    if at.field.name in _TYPE_FIELDS and (dtype := DTYPE_BY_NAME.get((at.field.raw or "").lower())):
        yield at.place.end, NUMBER_BY_DTYPE[dtype]
    for child in at.children():
        yield from _named_types(child)
