"""The Triton dialect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from shapelens.dialects.triton import graph
from shapelens.dialects.triton.audit import audit
from shapelens.dialects.triton.helping import completed, described, in_member
from shapelens.dialects.triton.message import Message
from shapelens.dialects.triton.templates import SYNTAX
from shapelens.graph.context import Context, FileFacts
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.dialect import Dialect
from shapelens.graph.files import Elsewhere, Neighbours
from shapelens.graph.model import Fact, Item, Mark, Node, Record
from shapelens.graph.proto_dialect import ProtoDialect
from shapelens.graph.spot import Spot, Word
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.document import Document
from shapelens.syntax.proto.cursor import locate
from shapelens.syntax.tree import At, Block


class Triton(ProtoDialect):
    name = "triton"
    syntax = SYNTAX
    node_word = "step"
    hides_rules = True
    unknown_field = "warning"
    structural_facts = frozenset({graph.IS_ENSEMBLE})
    tensor_fields = frozenset({("input_map", "value")})

    def read(self, block: Block) -> Sequence[Item]:
        assert block.field is not None
        return [*self.decode(block)[1], *graph.read_field(At(block, block.field, block.field_start))]

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        return graph.marks(item) if isinstance(item, Node) else ()

    def enabled(self, node: Node, facts: FileFacts, phase: str) -> bool:
        return graph.is_enabled(node, facts.fact(graph.IS_ENSEMBLE, False))

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        return graph.infer(node, context)

    def audit(self, document: Document, facts: FileFacts, found: Sequence[Diagnostic]) -> Sequence[Diagnostic]:
        return audit(document, Neighbours(facts), found)

    def document(self, op: str, facts: FileFacts) -> Word | None:
        return described(op, facts)

    def elsewhere(self, node: Node, offset: int, facts: FileFacts) -> Elsewhere | None:
        return in_member(node.data, offset, facts) if isinstance(node.data, Message) else None

    def spot(self, block: Block, text: str, offset: int, facts: FileFacts) -> Spot | None:
        cursor = locate(block, text, offset)
        return cursor and completed(super().spot(block, text, offset, facts), cursor, block, text, facts)


def load(form: str) -> Dialect:
    return Triton()
