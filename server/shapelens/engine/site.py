"""A node with its surroundings, as dialects and editor features see it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from shapelens.engine.cell import Cell
from shapelens.engine.scope import Scope
from shapelens.graph.model import Fact, Node, Record
from shapelens.graph.uses import Use
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.document import Document
from shapelens.syntax.tree import Block


class Site(NamedTuple):
    """Implements graph.site.Site. Its tensors include guesses; `scope.certain(cell)` has none."""

    document: Document
    scope: Scope
    cell: Cell

    @property
    def node(self) -> Node:
        return self.cell.node

    @property
    def inputs(self) -> tuple[Tensor | None, ...]:
        return self.cell.state.inputs[: len(self.cell.node.inputs)]

    @property
    def outputs(self) -> tuple[Tensor, ...]:
        return self.cell.state.outputs

    @property
    def uses(self) -> Sequence[Use]:
        return (*self.cell.state.outcome.uses, *self.scope.environment.dialect.unnoted_uses(self))

    def producer(self, input: int) -> Site | None:
        links = self.cell.links
        link = links[input] if 0 <= input < len(links) else None
        return Site(self.document, self.scope, link[0]) if link else None

    def readers(self) -> Iterator[Site]:
        for user in dict.fromkeys(self.cell.users):
            controls = range(len(user.node.inputs), len(user.node.inputs) + len(user.node.controls))
            for index, link in enumerate(user.links):
                if link and link[0] is self.cell and index not in controls:
                    yield Site(self.document, self.scope, user)

    def is_taken(self, name: str) -> bool:
        """The text also has the names of other graphs, and those that no node binds."""
        return name in self.scope.wiring.writers or name in self.document.buffer.text

    def record(self, output: int) -> Record | None:
        records = self.scope.records_of(self.node, output)
        return records[-1] if records else None

    def fact(self, key: Hashable, default: Any = None) -> Any:
        return self.scope.environment.fact(key, default)

    def facts(self, key: Hashable) -> tuple[Any, ...]:
        return self.scope.environment.facts(key)

    def declarations(self, key: object) -> Sequence[Fact]:
        return self.scope.environment.declarations.get(key, ())

    def text(self, block: Block) -> str:
        return self.document.text(block)
