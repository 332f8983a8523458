"""The dialect for ONNX's own syntax."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from shapelens.dialects.onnx import model
from shapelens.dialects.onnx.base import OnnxDialect
from shapelens.dialects.onnx.textual.read import read_declaration, read_function, read_header, read_node
from shapelens.dialects.onnx.writer import FormWriter
from shapelens.graph.context import FileFacts
from shapelens.graph.model import Fact, Item, Mark, Node, Record, Role
from shapelens.graph.spot import Spot
from shapelens.syntax.onnx.cursor import is_name
from shapelens.syntax.onnx.parser import OnnxSyntax
from shapelens.syntax.onnx.signature import NODES
from shapelens.syntax.onnx.tokens import quote, spelt
from shapelens.syntax.tree import At, Block, Edit


class TextualDialect(OnnxDialect):
    syntax = OnnxSyntax()

    def read(self, block: Block) -> Sequence[Item]:
        assert block.field is not None
        at = At(block, block.field, block.field_start)
        if block.path[0] == NODES:
            return (read_node(at),)
        if at.field.name == "header":
            return read_header(at)
        if at.field.name == "function":
            return (read_function(at),)
        items = read_declaration(at, main=True)
        inputs = [item for item in items if isinstance(item, Node) and item.role is Role.INPUT]
        return [*items, *map(model.input_fact, inputs)]

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        from shapelens.dialects.onnx.textual.marks import marks

        return marks(item)

    def writer(self, text: str) -> FormWriter:
        from shapelens.dialects.onnx.textual.write import TextualWriter

        return TextualWriter(text)

    def spell(self, name: str, mark: Mark, text: str) -> Edit | None:
        if not mark.word or not name:
            return None
        has_quotes = text.startswith('"', mark.place.start)
        written = quote(name) if has_quotes else spelt(name)
        return Edit(mark.place if has_quotes else mark.word, written) if is_name(written) else None

    def spot(self, block: Block, text: str, offset: int, facts: FileFacts) -> Spot | None:
        from shapelens.dialects.onnx.textual.spot import spot

        return spot(self, block, text, offset, facts)
