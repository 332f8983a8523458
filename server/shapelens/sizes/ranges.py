"""Whether a proof's conditions hold over whole ranges of sizes, and the sizes at which they do not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import TypeAlias

from shapelens.graph.model import Node
from shapelens.shapes.dims import evaluate
from shapelens.shapes.expr import Poly
from shapelens.sizes.comparisons import Choice, Relation, definitions, meeting
from shapelens.sizes.factors import names_in
from shapelens.sizes.proof import Condition, Proof
from shapelens.sizes.region import Region
from shapelens.sizes.search import nearest
from shapelens.sizes.sets import ANY, Sizes
from shapelens.sizes.solver import Joint, Solver

Point: TypeAlias = dict[str, int]

_MOST_POINTS = 4096  # a region with no more is gone through whole, where the solver cannot decide
_MOST_CORNERS = 32


def holds_in(choice: Choice, region: Region) -> bool:
    """True only if that is proved."""
    if meeting(choice, region) == [region]:
        return True
    points = _every_point(Joint(choice, None).names, region)
    return points is not None and all(_holds(choice, point) for point in points)


def breaking(choice: Choice, region: Region) -> Iterator[Point]:
    """Sizes of its symbols that break it. To find none proves nothing."""
    names = sorted(Joint(choice, None).names)
    for corner in _corners(names, region):
        if not _holds(choice, corner):
            yield corner
        for name in names:
            line = Region({**{other: Sizes.listed([size]) for other, size in corner.items()}, name: region[name]})
            left = region[name]
            for part in meeting(choice, line) or ():
                left -= part[name]
            points = (corner | {name: size} for size in islice(left, 2))
            yield from (point for point in points if not _holds(choice, point))
    yield from (point for point in _every_point(names, region) or () if not _holds(choice, point))


def _holds(choice: Choice, point: Point) -> bool:
    return any(relation.holds(point) for relation in choice)


def _every_point(names: Iterable[str], region: Region) -> list[Point] | None:
    sizes = {name: list(islice(region[name], _MOST_POINTS + 1)) for name in sorted(names)}
    points = list(islice(product(*sizes.values()), _MOST_POINTS + 1))
    return [dict(zip(sizes, point, strict=True)) for point in points] if len(points) <= _MOST_POINTS else None


def _corners(names: Iterable[str], region: Region) -> Iterator[Point]:
    ends = {
        name: dict.fromkeys([*islice(region[name], 2), *[region[name].last] * (not region[name].endless)])
        for name in names
    }
    return (dict(zip(ends, point, strict=True)) for point in islice(product(*ends.values()), _MOST_CORNERS))


class Ranges:
    """Each combination of the wanted sizes must run, at some sizes of the other symbols."""

    def __init__(self, proof: Proof, wanted: Mapping[str, Sizes]) -> None:
        self._proof = proof
        self._wanted = wanted
        self._box = Region(wanted)

    def accepted(self, fixed: Mapping[str, int]) -> tuple[Solver[Node], bool]:
        """The wanted sizes that the graph accepts, and whether there may be any. What none meets is left out."""
        stated = self._proof.solver.stated
        sizes = {name: (self._box[name] & stated.get(name, ANY)) or self._box[name] for name in self._proof.names}
        solver: Solver[Node] = Solver(Region(sizes | {name: Sizes.listed([size]) for name, size in fixed.items()}))
        met = [solver.add(*joint) for joint in self._proof.solver.joint]
        return solver, all(met)

    def completed(self, fixed: Mapping[str, int]) -> Point:
        """A size for every symbol. Those that are not fixed break as little as they can."""
        solver, _ = self.accepted(fixed)
        start = {name: solver.hull[name].first for name in self._proof.names}
        return {**(nearest(replace(self._proof, solver=solver), start) or start), **fixed}

    def ends(self) -> list[Point]:
        """The least and the greatest of the wanted sizes."""
        first = {name: sizes.first for name, sizes in self._wanted.items()}
        last = {name: sizes.last for name, sizes in self._wanted.items()}
        return [first] if first == last else [first, last]

    def doubts(self) -> Iterator[tuple[Condition, Point | None]]:
        """Each condition that is not proved, with wanted sizes that it refuses whatever the others are, if found."""
        mixed = []
        for condition in self._proof.conditions:
            name = min(condition.names)
            if condition.names.isdisjoint(self._wanted):
                continue
            if condition.sizes is not None:
                if refused := self._wanted[name] - condition.sizes:
                    yield condition, {name: refused.first}
            elif not condition.names <= self._wanted.keys():
                mixed.append(condition)
            elif not holds_in(condition.choice, self._box):
                yield condition, next(breaking(condition.choice, self._box), None)
        if mixed and not any(map(self._suffices, self._choices(mixed))):
            yield mixed[0], next((point for point in self._suspects() if not self.accepted(point)[1]), None)

    def _suspects(self) -> Iterator[Point]:
        for name, sizes in self._wanted.items():
            if refused := sizes - self._proof.solver.hull[name]:
                yield {name: refused.first}
        yield from self.ends()
        yield from _corners(self._wanted, self._box)

    def _choices(self, mixed: list[Condition]) -> Iterator[dict[str, Poly]]:
        """Ways to choose the other symbols: as numbers, or as an equation defines them."""
        defined: dict[str, Poly] = {}
        taken = set(self._wanted)
        for relation in (relation for condition in mixed for relation in condition.choice if relation.kind == "=="):
            for name, value in definitions(relation.left - relation.right):
                if name not in taken and names_in(value).isdisjoint(defined) and _is_positive(value):
                    defined[name] = value
                    taken |= {name, *names_in(value)}
        for end in self.ends():
            numbers: dict[str, Poly] = {n: size for n, size in self.completed(end).items() if n not in self._wanted}
            yield numbers
            values = {name: evaluate(value, numbers) for name, value in defined.items()}
            yield numbers | {name: value for name, value in values.items() if value is not None}

    def _suffices(self, chosen: Mapping[str, Poly]) -> bool:
        """Whether every condition on the other symbols then holds at all the wanted sizes."""
        for condition in self._proof.conditions:
            if condition.names.isdisjoint(chosen):
                continue
            if condition.sizes is not None:
                holds = self._stays_in(chosen[min(condition.names)], condition.sizes)
            else:
                sides = [(kind, evaluate(a, chosen), evaluate(b, chosen)) for kind, a, b in condition.choice]
                choice = tuple(Relation(kind, a, b) for kind, a, b in sides if a is not None and b is not None)
                holds = holds_in(choice, self._box)
            if not holds:
                return False
        return True

    def _stays_in(self, value: Poly, sizes: Sizes) -> bool:
        if isinstance(value, int):
            return value in sizes
        step = (sizes.at_least(sizes.first + 1) or sizes.first + 1) - sizes.first
        needs = [Relation(">=", value, sizes.first), Relation("%", value - sizes.first, step)]
        needs += [Relation(">=", sizes.last, value)] * (not sizes.endless)
        regular = step <= sizes.period and Sizes.between(sizes.first, sizes.last, step) <= sizes
        return regular and all(holds_in((need,), self._box) for need in needs)


def _is_positive(value: Poly) -> bool:
    return Region().never_below(value, 1)
