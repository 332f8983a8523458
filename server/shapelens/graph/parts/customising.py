"""How a dialect's nodes meet the rules that users write for their own operators."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.graph.model import Node, Role
from shapelens.shapes.tensor import Shape, Tensor


class Customising:
    def operator_names(self, node: Node) -> Sequence[str]:
        """The names by which a user's rule may mean the node's operator, the most exact first."""
        return (node.op,) if node.role is Role.OPERATOR else ()

    def attribute(self, node: Node, name: str) -> object:
        """A number, a string or a list of these, for any operator; None if unknown. Raises KeyError if not written."""
        return node.attrs[name]

    def read_as(self, node: Node, op: str) -> bool:
        """Turns a node that was just read into one of a known operator, less the attributes that this lacks."""
        return False

    def likenesses(self, node: Node) -> Sequence[str] | None:
        """The known operators that a node without a rule may well be like; None if the format never hints at any."""
        return None

    def made(self, dtype: str | None, shape: Shape | None) -> Tensor:
        """The output of a user's rule."""
        return Tensor(dtype, shape)
