"""A node in its graph, and what inference found for it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from shapelens.graph.model import Node, Record
from shapelens.graph.uses import Use, WeightUse
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import UNKNOWN, Tensor

if TYPE_CHECKING:
    from shapelens.engine.scope import Scope


class Outcome(NamedTuple):
    """What a rule gave and said. Nodes with one signature and equal inputs share it."""

    outputs: tuple[Tensor, ...]
    refusal: Failure | None = None
    reports: tuple[Failure, ...] = ()
    uses: tuple[Use, ...] = ()
    remarks: tuple[str, ...] = ()
    facts_read: tuple[Hashable, ...] = ()
    bodies: tuple[Scope, ...] = ()
    complete: bool = True  # the node has no outputs but these
    assumption: str = ""  # why the rule is only a guess

    @property
    def weights(self) -> tuple[WeightUse, ...]:
        return tuple([use for use in self.uses if isinstance(use, WeightUse)])


class WrongRecord(NamedTuple):
    """A record that inference contradicts."""

    output: int
    record: Record
    inferred: Tensor


class State(NamedTuple):
    inputs: tuple[Tensor | None, ...]  # then its controls, then the outer names that its bodies use
    outcome: Outcome
    outputs: tuple[Tensor, ...]
    stale: bool = False  # an override or a mistake lies upstream, so records no longer apply
    faults: tuple[Failure | WrongRecord, ...] = ()
    assumption: str = ""  # one on which its outputs rest, made here or upstream

    def output(self, index: int) -> Tensor:
        return self.outputs[index] if index < len(self.outputs) else UNKNOWN


PENDING = State((), Outcome((), complete=False), ())


class Cell:
    __slots__ = ("cut", "level", "links", "names", "node", "state", "users")

    def __init__(self, node: Node, names: Sequence[str]) -> None:
        self.node = node
        self.names = names  # its inputs, controls and captured names
        self.links: Sequence[tuple[Cell, int] | None] = ()  # for each name, its producer and output
        self.users: list[Cell] = []
        self.level = 0.0  # above that of every producer that is not cut
        self.cut = node.feedback  # it lies on a cycle, so its users see unknown tensors
        self.state = PENDING

    def __lt__(self, other: Cell) -> bool:
        return self.order < other.order

    @property
    def order(self) -> tuple[bool, int]:
        """Rises along the text. Edits change the numbers but never the order."""
        node = self.node
        return not node.hoisted, node.at.block.anchor + node.at.start

    def sources(self) -> list[Cell]:
        return [link[0] for link in self.links if link and not link[0].cut]


def is_error(fault: Failure | WrongRecord) -> bool:
    return (fault.record.severity if isinstance(fault, WrongRecord) else fault.severity) == "error"
