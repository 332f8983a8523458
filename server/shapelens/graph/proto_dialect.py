"""What the dialects in protobuf text have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.graph.context import FileFacts
from shapelens.graph.diagnostic import Diagnostic, from_flaw
from shapelens.graph.dialect import Dialect
from shapelens.graph.model import Mark, Node
from shapelens.graph.spot import Word
from shapelens.shapes.failure import Severity
from shapelens.syntax.proto.decode import decode
from shapelens.syntax.proto.literals import quote
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.tree import Block, Edit


class ProtoDialect(Dialect):
    """Completion and the documentation of fields follow from the schema and from the sets of fields below.

    Each set holds the ends of paths of field names, such as ("layer", "bottom").
    """

    syntax: ProtoSyntax
    unknown_field: Severity = "error"  # a warning where forks of the framework add fields
    tensor_fields: frozenset[tuple[str, ...]] = frozenset()  # strings that name a tensor
    operator_fields: frozenset[tuple[str, ...]] = frozenset()  # strings that name an operator
    attribute_fields: frozenset[tuple[str, ...]] = frozenset()  # strings that name an attribute

    def decode(self, block: Block) -> tuple[Any, Sequence[Diagnostic]]:
        """The value of a block's field, and what the schema has against it."""
        value, flaws = decode(block, self.syntax.message_at(block.path))
        if not flaws or block.flaws:
            return value, ()
        lenient = ("unknown-field", "unknown-enum-value")
        return value, [from_flaw(block, f, self.unknown_field if f.code in lenient else "error") for f in flaws]

    def attributes(self, node: Node, facts: FileFacts) -> Sequence[Word]:
        """The attributes that a node's operator takes, where they are not fields of the schema."""
        return ()

    def spell(self, name: str, mark: Mark, text: str) -> Edit | None:
        return Edit(mark.word, quote(name)[1:-1].replace("'", "\\'")) if mark.word and name else None
