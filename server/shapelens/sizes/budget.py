"""Ends a proof that costs too much. Work is counted, not timed, so that every machine gives the same answer."""

from __future__ import annotations

from collections.abc import Callable

from shapelens.graph.context import Inputs, Outputs
from shapelens.graph.model import Node, Role
from shapelens.sizes.comparisons import Choice
from shapelens.sizes.prover import Gap, Prover
from shapelens.sizes.solver import Solver

BUDGET = 40_000


class Exhausted(Gap):
    @property
    def message(self) -> str:
        return f"the conditions grew too many to follow, from '{self.node.label}' on"


class _CountingSolver(Solver[Node]):
    spent = 0

    def _narrow(self, choice: Choice, origin: Node) -> bool:
        self.spent += len(self.regions) * (1 + len(self.hull.sizes) // 8) + 8 * len(self.joint)
        return super()._narrow(choice, origin)


class BudgetedProver(Prover):
    """Past the budget no rule is run, so the rest is unknown and what was found stays necessary."""

    def __init__(self, budget: int) -> None:
        super().__init__()
        self.solver = self._counting = _CountingSolver()
        self._budget = budget
        self.exhausted: Exhausted | None = None

    def watch(self, node: Node, inputs: Inputs, rule: Callable[[Inputs], Outputs], *, always: bool) -> Outputs:
        if self._counting.spent <= self._budget or node.role is not Role.OPERATOR:
            return super().watch(node, inputs, rule, always=always)
        self.exhausted = self.exhausted or Exhausted("unknown", node)
        return ()
