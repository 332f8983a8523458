"""Protobuf text that is no graph, such as a solver or a label map. It gets a syntax check and nothing else."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from shapelens.graph.context import Context, FileFacts, Outside
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.dialect import Dialect
from shapelens.graph.model import Fact, Item, Mark, Node, Record
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.tree import Block


class Plain(Dialect):
    name = None
    syntax = ProtoSyntax()

    def read(self, block: Block) -> Sequence[Item]:
        return ()

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        return ()

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        return ()

    def review(self, diagnostic: Diagnostic, facts: FileFacts) -> Diagnostic | None:
        """Other programs' settings are no protobuf."""
        return None if facts.fact(Outside.FILENAME).lower().endswith((".cfg", ".yaml", ".yml")) else diagnostic


def load(form: str) -> Dialect:
    return Plain()
