"""How a format names a tensor, and refers to it."""

from __future__ import annotations

from collections.abc import Iterable

from shapelens.graph.model import Mark, Node
from shapelens.shapes.tensor import UNKNOWN, Tensor

_MOST_PORTS = 1000


class Naming:
    """A node lists a name for each of its outputs, and a reference is that name."""

    names_nodes = False  # a reference names a node, so a node's outputs have no names of their own

    def name(self, node: Node, output: int) -> str:
        return node.outputs[output]

    def id(self, node: Node, output: int) -> str:
        return node.outputs[output]

    def has_name(self, node: Node, output: int) -> bool:
        return output < len(node.outputs)

    def fitted(self, node: Node, outputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        """What a rule gave, as the outputs that the node has."""
        count = len(node.outputs)
        return outputs if len(outputs) == count else (outputs + (UNKNOWN,) * count)[:count]

    def implied_outputs(self, node: Node, inferred: int, read: Iterable[int] | None) -> range | None:
        """None where the node lists its outputs. `read` are those that others read, if the rule may have missed any."""
        return None

    def output_named(self, node: Node, name: str) -> int | None:
        """The output that a user means by a name; none of a node that works in place."""
        return node.outputs.index(name) if name in node.outputs and name not in node.inputs else None

    def output_meant(self, producer: Node, name: str, port: int) -> int:
        """The output that a reference stands for. It is negative for a control dependency."""
        return producer.outputs.index(name)

    def defined(self, node: Node, mark: Mark) -> tuple[str, int] | None:
        """The name and port that a mark of a node defines."""
        key = mark.key
        if mark.kind == "output" and isinstance(key, int) and key < len(node.outputs) and node.outputs[key]:
            return node.outputs[key], 0
        return None

    def is_control(self, text: str, offset: int) -> bool:
        """Whether the reference that starts at an offset only waits for a node."""
        return False


class PortNaming(Naming):
    """A reference is a node's name and an output's index, as in `split:1`. The rule decides how many there are."""

    names_nodes = True

    def name(self, node: Node, output: int) -> str:
        return f"{node.outputs[0]}:{output}" if output else node.outputs[0]

    def id(self, node: Node, output: int) -> str:
        return f"{node.outputs[0]}:{output}"

    def has_name(self, node: Node, output: int) -> bool:
        return bool(node.outputs)

    def fitted(self, node: Node, outputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return outputs

    def implied_outputs(self, node: Node, inferred: int, read: Iterable[int] | None) -> range | None:
        if not node.outputs:
            return None
        return range(inferred if read is None else max(inferred, 1, *(p + 1 for p in read if p + 1 < _MOST_PORTS)))

    def output_named(self, node: Node, name: str) -> int | None:
        if name in node.outputs:
            return super().output_named(node, name)
        head, _, port = name.rpartition(":")
        return int(port) if port.isdecimal() and len(port) < 4 and head in node.outputs else None

    def output_meant(self, producer: Node, name: str, port: int) -> int:
        return port

    def defined(self, node: Node, mark: Mark) -> tuple[str, int] | None:
        if mark.kind in ("name", "output") and node.outputs and node.outputs[0]:
            return node.outputs[0], mark.key if isinstance(mark.key, int) else 0
        return None

    def is_control(self, text: str, offset: int) -> bool:
        return offset >= 0 and text.startswith("^", offset)
