"""Watches a graph being inferred on symbols: hears what each rule needs, and simplifies the dims that the next sees."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from shapelens.graph.context import Inputs, Outputs
from shapelens.graph.model import Node, Role
from shapelens.shapes.dims import Dim, Expr, evaluate, floordiv, is_known, mod, mul, product
from shapelens.shapes.dtypes import is_float, is_integer
from shapelens.shapes.expr import Poly
from shapelens.shapes.failure import Failure
from shapelens.shapes.positions import is_positional
from shapelens.shapes.requirements import Listener, Lookup, Requirement, listening
from shapelens.shapes.tensor import Tensor
from shapelens.sizes.comparisons import Choice, Relation, meeting, reduced
from shapelens.sizes.factors import names_in
from shapelens.sizes.solver import Joint, Solver

GapKind: TypeAlias = Literal["input", "model", "operator", "error", "unknown", "branch", "empty", "unstated", "table"]

_GAPS: dict[GapKind, str] = {
    "input": "the input '{node}' has no full shape; give it one",
    "model": "'{node}' stands for a model, whose own file has its requirements",
    "operator": "no rule could be applied to {op} at '{node}'",
    "error": "'{node}' has an error at every size",
    "unknown": "the size that {op} gives at '{node}' depends on the data, or could not be worked out",
    "branch": "what '{node}' needs holds only if its branch or loop runs",
    "empty": "'{node}' works only if an input is empty",
    "unstated": "{op} at '{node}' may need more of its sizes than can be stated",
    "table": "{op} at '{node}' looks up positions, which at a large size may pass its table of {entries}",
}


class Gap(NamedTuple):
    """A place where the proof loses sight of the graph, so that it may need more than is said."""

    kind: GapKind
    node: Node
    entries: int | None = None  # of a table

    @property
    def message(self) -> str:
        return _GAPS[self.kind].format(op=self.node.written_op, node=self.node.label, entries=self.entries)


class Clash(NamedTuple):
    """A node that refuses every size that the nodes before it accept."""

    node: Node
    needs: Choice | Failure  # a Failure if its rule refuses the very dims that those sizes give


class Prover:
    """Implements graph.context.Watcher."""

    def __init__(self) -> None:
        self.solver: Solver[Node] = Solver()
        self.gaps: dict[GapKind, Gap] = {}  # the first of each kind
        self.clash: Clash | None = None
        self._even: dict[tuple[Poly, Poly], None] = {}  # the divisions that must leave nothing over, in order

    def watch(self, node: Node, inputs: Inputs, rule: Callable[[Inputs], Outputs], *, always: bool) -> Outputs:
        heard: list[Requirement] = []
        lookups: list[Lookup] = []
        with listening(Listener(heard, lookups, self._least, self._count)):
            outputs = rule(tuple([x and self.normal(x) for x in inputs]))
        self._note("unstated", node, unless=all(heard))
        for choice in (tuple(map(self._undivided, known)) for known in _known(heard)):
            if not always:
                self._note("branch", node, unless=self.solver.implies(choice))
            elif self.clash is None and not self.solver.add(choice, node):
                self._impossible(node, choice)
            elif len(choice) == 1 and choice[0].kind == "%" and mod(*choice[0][1:]) != 0:
                self._even[choice[0][1:]] = None
        self._note("unknown", node, unless=node.role is not Role.OPERATOR or all(map(is_followed, outputs)))
        for entries, unchecked in lookups:
            if unchecked and isinstance(entries, int):
                self.gaps.setdefault("table", Gap("table", node, entries))
        return _with_positions(inputs[:1] if lookups else inputs, outputs)

    def refuse(self, node: Node, failure: Failure, *, always: bool) -> None:
        self._note("operator" if failure.severity != "error" else "error" if always else "branch", node)
        if failure.severity == "error" and always:
            self.clash = self.clash or Clash(node, failure)

    def _impossible(self, node: Node, choice: Choice) -> None:
        """Symbols count as at least 1, but an empty cache is a real input."""
        for name in Joint(choice, node).names - self.solver.history.keys():
            sides = [(kind, evaluate(left, {name: 0}), evaluate(right, {name: 0})) for kind, left, right in choice]
            at_zero = tuple(Relation(kind, a, b) for kind, a, b in sides if a is not None and b is not None)
            if meeting(at_zero, self.solver.hull) != []:
                self._note("empty", node)
                return
        self._note("error", node)
        self.clash = Clash(node, choice)

    def _note(self, kind: GapKind, node: Node, *, unless: bool = False) -> None:
        if not unless:
            self.gaps.setdefault(kind, Gap(kind, node))

    def _least(self, dim: Dim) -> int | None:
        return None if dim is None else self.solver.hull.least(dim)

    def _undivided(self, relation: Relation) -> Relation:
        """`n // 12 == 4` is `n == 48` where 12 divides `n`."""
        kind, left, right = reduced(relation, self.solver.hull) if self._even else relation
        for top, bottom in self._even if kind == "==" else ():
            if not isinstance(bottom, int) or len(names_in(top)) < 2:
                continue
            if (share := self._normal(floordiv(top, bottom))) in (left, right):
                return Relation(kind, top, bottom * (right if share == left else left))
        return relation

    def _count(self, shape: Sequence[Dim]) -> Dim:
        for top, bottom in reversed(self._even):
            share = self._normal(floordiv(top, bottom))
            if isinstance(share, Expr) and share in shape:
                at = shape.index(share)
                rest, divisor = product([*shape[:at], *shape[at + 1 :]]), self._normal(bottom)
                if mod(rest, divisor) == 0:
                    return mul(floordiv(rest, divisor), self._normal(top))
        return product(shape)

    def normal(self, x: Tensor) -> Tensor:
        parts = x.shape or (), x.value or (), x.bounds or (), x.strides or ()
        if not x.inner and not any(isinstance(dim, Expr) for part in parts for dim in part):
            return x
        normal = self._normal
        return x._replace(
            shape=x.shape and tuple(map(normal, x.shape)),
            value=x.value and tuple([normal(e) if isinstance(e, Expr) else e for e in x.value]),
            bounds=x.bounds and (normal(x.bounds[0]), normal(x.bounds[1])),
            strides=x.strides and tuple(map(normal, x.strides)),
            inner=x.inner and tuple(map(self.normal, x.inner)),
        )

    def _normal(self, dim: Dim) -> Dim:
        return self.solver.normal(dim) if isinstance(dim, Expr) and not dim.hidden else dim


def _with_positions(sources: Inputs, outputs: Outputs) -> Outputs:
    """Marks what a rule made of positions without following its elements, since that may index a table later.

    Floats that have met weights or data are features, and no longer positions.
    """
    if not any(x and is_positional(x) for x in sources):
        return outputs
    pure = all(x is None or x.value is not None or is_positional(x) for x in sources)
    return tuple(
        y._replace(positional=True)
        if y.value is None and y.bounds is None and (is_integer(y.dtype) or (pure and is_float(y.dtype)))
        else y
        for y in outputs
    )


def _known(heard: Sequence[Requirement]) -> Iterator[Choice]:
    """A requirement on an unknown dim says nothing. The gap is noted where the dim arises."""
    for requirement in filter(None, heard):
        sides = [(kind, a, b) for kind, a, b in requirement if a is not None and b is not None]
        if len(sides) == len(requirement) and all(is_known(a) and is_known(b) for _, a, b in sides):
            yield tuple([Relation(*parts) for parts in sides])


def is_followed(x: Tensor) -> bool:
    if x.shape is None:
        return bool(x.inner) and all(map(is_followed, x.inner or ()))
    return all(map(is_known, x.shape))
