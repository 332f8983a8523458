"""Formats that name a layer by its index, absolute or relative.

The scanner's state counts the layers, so an inserted one makes each later block be read again under its new index. A
node's one output is then its index as text, and its inputs are the absolute indices that it means.

Marks: an "input" has the written number as its `word`; a layer that reads the one before without saying so has none. A
"name" has the number in an index comment as its `word`. An index that carries no data, such as that of a layer whose
weights are shared, is a "mention" with the number as its `word`. `Node.at` spans the whole layer.
"""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.graph.model import Mark, Node
from shapelens.graph.naming import Naming

IMAGE = "image"  # the graph's input, which stands before layer 0


class PositionNaming(Naming):
    """A reference is a layer's index, or if negative how far back that layer lies."""

    names_nodes = True

    def defined(self, node: Node, mark: Mark) -> tuple[str, int] | None:
        """No name is written, so the operator stands for the layer."""
        return (node.outputs[0], 0) if mark.kind == "op" and node.outputs else None

    def counts_plainly(self, layers: Sequence[Node]) -> bool:
        """Whether each of a file's layers is known to take one index. If not, its wiring is not judged."""
        return True

    def new_layer(self, beside: Node, text: str) -> str | None:
        """A layer that reads the one before it and keeps its shape, laid out like one whose block has this text.

        It is whole lines, each ended by a line feed. None where layers do not stand on lines of their own.
        """
        return None


def index_of(node: Node) -> int | None:
    """None for what is no layer."""
    return int(node.outputs[0]) if node.outputs and node.outputs[0].isdecimal() else None


def referred(index: int, written: int) -> str:
    """The name of what a number means in the layer at `index`."""
    meant = index + written if written < 0 else written
    return IMAGE if (index, written) == (0, -1) else str(meant)


def respelt(index: int, written: int, meant: int) -> int:
    """The number by which the layer at `index` names another, as relative or absolute as it was written."""
    return meant - index if written < 0 else meant
