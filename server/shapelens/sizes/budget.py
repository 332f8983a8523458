"""Ends a proof that costs too much. Work is counted, not timed, so that every machine gives the same answer."""

from __future__ import annotations

from collections.abc import Callable

from shapelens.graph.context import Inputs, Outputs
from shapelens.graph.model import Node, Role
from shapelens.shapes.expr import Expr
from shapelens.sizes.comparisons import Choice
from shapelens.sizes.prover import Gap, Prover
from shapelens.sizes.solver import Solver

BUDGET = 20_000  # terms that are compared, counted once for each region
_TIDYING = 8


class Exhausted(Gap):
    @property
    def message(self) -> str:
        return f"the conditions grew too many to follow, from '{self.node.label}' on"


class _CountingSolver(Solver[Node]):
    """Past the budget it drops what it is told, which leaves the conditions necessary."""

    def __init__(self, budget: int) -> None:
        super().__init__()
        self.left = budget
        self.dropped: Node | None = None

    def add(self, choice: Choice, origin: Node) -> bool:
        if self.left < 0:
            self.dropped = self.dropped or origin
            return True
        return super().add(choice, origin)

    def _narrow(self, choice: Choice, origin: Node) -> bool:
        weight = sum(side.weight for relation in choice for side in relation[1:] if isinstance(side, Expr))
        self.left -= len(self.regions) * (weight + len(self.hull.sizes) + len(self.hull.equal)) + len(self.joint)
        return super()._narrow(choice, origin)


class BudgetedProver(Prover):
    """Once a condition is dropped no more rules are run, so the rest of the graph is unknown."""

    def __init__(self, budget: int) -> None:
        super().__init__()
        self.solver = self._counting = _CountingSolver(budget)
        self._budget = budget

    def watch(self, node: Node, inputs: Inputs, rule: Callable[[Inputs], Outputs], *, always: bool) -> Outputs:
        if self._counting.dropped and node.role is Role.OPERATOR:
            return ()
        return super().watch(node, inputs, rule, always=always)

    def concluded(self) -> tuple[Solver[Node], tuple[Gap, ...]]:
        """Tidying replays the conditions many times over, so it is left out after a costly proof."""
        if node := self._counting.dropped:
            earlier = (gap for gap in self.gaps.values() if gap.kind != "unknown")
            return self.solver, (Exhausted("unknown", node), *earlier)
        is_cheap = self._budget - self._counting.left <= self._budget // _TIDYING
        return self.solver.tidied() if is_cheap else self.solver, tuple(self.gaps.values())
