"""What a graph requires of its inputs' sizes."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from shapelens.engine.site import Net
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.model import Node, Role
from shapelens.shapes.dims import Dim, Expr
from shapelens.shapes.notation import identifier
from shapelens.shapes.tensor import Shape
from shapelens.sizes.budget import BUDGET, BudgetedProver
from shapelens.sizes.clauses import clauses, condition_of, words_of
from shapelens.sizes.comparisons import Choice
from shapelens.sizes.factors import names_in
from shapelens.sizes.prover import Clash, Gap, is_followed
from shapelens.sizes.sets import ANY, Sizes
from shapelens.sizes.solver import Solver


class Condition(NamedTuple):
    """One requirement, with the node that first needs it: a set of sizes for one symbol, or a choice of relations."""

    expression: str  # in Python
    words: str
    node: Node
    names: frozenset[str]  # as the symbols have them; `expression` has their identifiers
    sizes: Sizes | None = None
    choice: Choice = ()

    def holds(self, sizes: Mapping[str, int]) -> bool:
        """`sizes` has all its names."""
        if self.sizes is not None:
            return sizes[min(self.names)] in self.sizes
        return any(relation.holds(sizes) for relation in self.choice)


@dataclass(frozen=True)
class Proof:
    """Every condition is necessary. Without gaps, they are sufficient too."""

    inputs: Mapping[str, Shape]
    solver: Solver[Node]
    gaps: tuple[Gap, ...]
    clash: Clash | None
    net: Net  # the main graph, with dims that are exact at every size that it accepts

    @property
    def complete(self) -> bool:
        return not self.gaps

    @cached_property
    def names(self) -> list[str]:
        """The inputs' symbols, in order."""
        dims = (dim for shape in self.inputs.values() for dim in shape if isinstance(dim, Expr))
        return list(dict.fromkeys(name for dim in dims for name in sorted(names_in(dim))))

    @cached_property
    def conditions(self) -> list[Condition]:
        """Those on one symbol first. Each is true wherever the graph runs."""
        alone = [condition for name in self.names for condition in self._on(name)]
        own = set(self.names)
        joint = [(condition_of(j.choice), j) for j in self.solver.joint if j.names <= own]
        return alone + [Condition(text, words_of(j.choice), j.origin, j.names, choice=j.choice) for text, j in joint]

    def _on(self, name: str) -> Iterator[Condition]:
        sizes, history = self.solver.stated.get(name, ANY), self.solver.history.get(name, [])
        for clause in clauses(name, sizes) if history and not sizes >= ANY else ():
            node = next((node for node, left in history if left <= clause.sizes), history[-1][0])
            words = f"{identifier(name)} must be {clause.words}"
            yield Condition(clause.condition, words, node, frozenset([name]), clause.sizes)

    def broken_by(self, sizes: Mapping[str, int]) -> Condition | None:
        """The first condition that these sizes break, of those whose symbols they all give."""
        return next((c for c in self.conditions if c.names <= sizes.keys() and not c.holds(sizes)), None)

    def normal(self, dim: Dim) -> Dim:
        return None if dim is None else self.solver.hull.normal(dim)


def prove(snapshot: Snapshot, inputs: Mapping[str, Shape], budget: int = BUDGET) -> Generator[None, None, Proof]:
    """Infers the graph once more, with these shapes for its inputs and without its records."""
    prover = BudgetedProver(budget)
    net = yield from snapshot.supposing(inputs, prover)
    unknown = (port.site.node for port in net.named_inputs().values() if not is_followed(port.site.output(port.output)))
    solver, gaps = prover.concluded()
    if snapshot.dialect.hides_rules:
        gaps = (*[Gap("model", node) for node in net.nodes if node.role is Role.OPERATOR][:1], *gaps)
    return Proof(inputs, solver, (*[Gap("input", node) for node in unknown][:1], *gaps), prover.clash, net)
