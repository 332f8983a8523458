"""What a dialect tells someone who types: completion, documentation, and names from other files."""

from __future__ import annotations

from collections.abc import Iterable

from shapelens.graph.context import FileFacts
from shapelens.graph.files import Elsewhere
from shapelens.graph.model import Node
from shapelens.graph.spot import Spot, Word
from shapelens.syntax.tree import Block


class Helping:
    def operators(self) -> Iterable[str]:
        """The names of the operators that the format knows."""
        return ()

    def has_rule(self, op: str) -> bool:
        return False

    def document(self, op: str, facts: FileFacts) -> Word | None:
        """What an operator does."""
        return None

    def argument(self, node: Node, name: str, facts: FileFacts) -> Word | None:
        """What the attribute of a mark means, where the text does not name it."""
        return None

    def elsewhere(self, node: Node, offset: int, facts: FileFacts) -> Elsewhere | None:
        """What is named at an offset of a node's block, if another file defines it."""
        return None

    def inner_port(self, node: Node, output: int) -> str | None:
        """What follows a node's name where a subgraph reads this output; None if it is as in the main graph."""
        return None

    def spot(self, block: Block, text: str, offset: int, facts: FileFacts) -> Spot | None:
        """What belongs at an offset of a block, given its text, which may be half typed."""
        return None
