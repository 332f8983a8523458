"""Adds value_info to ONNX text in either syntax."""

from __future__ import annotations

from collections.abc import Mapping

from shapelens.dialects.onnx.types import MAP, NUMBER_BY_DTYPE, OPTIONAL, SEQUENCE
from shapelens.graph.model import Graph
from shapelens.shapes.dims import Dim, is_known, show
from shapelens.shapes.tensor import Tensor
from shapelens.sources.onnx.readable import declaration
from shapelens.sources.onnx.view import MODEL
from shapelens.sources.proto.printing import print_message
from shapelens.sources.proto.wire import Message
from shapelens.syntax.document import Document
from shapelens.syntax.onnx.cursor import Cursor
from shapelens.syntax.onnx.parser import OnnxSyntax
from shapelens.syntax.onnx.signature import INFO, OUTPUT
from shapelens.syntax.proto.tokens import line_start, newline_of
from shapelens.syntax.tree import At
from shapelens.text.edits import Replacement


def add_value_info(
    document: Document, graph: Graph | None, tensors: Mapping[str, Tensor]
) -> tuple[int, Replacement] | None:
    """How many of the tensors can be stated, and the edit for them. `graph` is None for the main one."""
    infos = [{"name": name, "type": kind} for name, tensor in tensors.items() if (kind := _type(tensor))]
    add = _declared if isinstance(document.syntax, OnnxSyntax) else _listed
    found = add(document, graph, infos) if infos else None
    if found is None:
        return None
    offset, text = found
    return len(infos), Replacement(offset, offset, text.replace("\n", newline_of(document.buffer.text)))


def _type(tensor: Tensor) -> Message | None:
    """ONNX has no way to state a shape without an element type."""
    if tensor.inner and tensor.dtype in (SEQUENCE, OPTIONAL):
        inner = _type(tensor.inner[0])
        return inner and {f"{tensor.dtype}_type": {"elem_type": inner}}
    if tensor.dtype == MAP or tensor.dtype not in NUMBER_BY_DTYPE:
        return None
    shape = {} if tensor.shape is None else {"shape": {"dim": list(map(_dim, tensor.shape))}}
    return {"tensor_type": {"elem_type": NUMBER_BY_DTYPE[tensor.dtype], **shape}}


def _dim(dim: Dim) -> Message:
    if isinstance(dim, int):
        return {"dim_value": dim}
    return {"dim_param": show(dim)} if is_known(dim) else {}


def _indent_at(text: str, offset: int) -> str:
    line = text[line_start(text, 0, offset) : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _listed(document: Document, graph: Graph | None, infos: list[Message]) -> tuple[int, str]:
    """Protobuf text: before the graph's closing brace."""
    text, printed = document.buffer.text, print_message({"value_info": infos}, MODEL.inner("graph")).pieces
    closing = next((block for block in document.blocks if block.nesting < 0), None)
    if graph:
        brace = document.span(graph.at.place)[1] - 1
    elif closing:
        start = document.start(closing)
        brace = start + len(document.text(closing).rstrip(",; \t\r\n")) - 1
    else:  # a bare graph
        return len(text), "\n" * (not text.endswith("\n")) + "".join(printed)
    indent, start = _indent_at(text, brace), line_start(text, 0, brace)
    lines = "".join(f"{indent}  {line}" for line in printed)
    return (brace, f"\n{lines}{indent}") if text[start:brace].strip() else (start, lines)


def _declared(document: Document, graph: Graph | None, infos: list[Message]) -> tuple[int, str] | None:
    """ONNX's syntax: at the end of the list that follows the outputs."""
    text = document.buffer.text
    main = (At(block, block.field, block.field_start) for block in document.blocks if block.field)
    declared = [at for at in (graph.at.children() if graph else main) if at.field.name in (OUTPUT, INFO)]
    if not declared:
        return None
    start, end = document.span(declared[-1].place)
    indent = _indent_at(text, start)
    if text[line_start(text, 0, start) : start].strip():
        indent += "  "
    lines = ",".join(f"\n{indent}{declaration(info)}" for info in infos)
    if declared[-1].field.name == INFO:
        return end, "," + lines
    cursor = Cursor(text)
    cursor.move(end)
    cursor.take(")")
    return (cursor.end, lines) if cursor.take("<") else (cursor.end, f" <{lines}\n{indent[:-2]}>")
