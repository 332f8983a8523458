"""Protobuf text that is no graph, such as a solver or a label map. It gets a syntax check and nothing else."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from shapelens.graph.context import Context
from shapelens.graph.dialect import Dialect
from shapelens.graph.model import Fact, Item, Mark, Node, Record
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.tree import Block, Syntax


class Plain(Dialect):
    name = None
    syntax: Syntax = ProtoSyntax()

    def read(self, block: Block) -> Sequence[Item]:
        return ()

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        return ()

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        return ()


def load(form: str) -> Dialect:
    return Plain()
