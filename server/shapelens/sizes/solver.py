"""Gathers requirements one by one, and keeps only what each adds to those before it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import lcm
from operator import or_
from typing import Generic, NamedTuple, TypeVar

from shapelens.shapes.expr import Atom, Poly
from shapelens.sizes.comparisons import MAX_REGIONS, Choice, Relation, meeting, reduced
from shapelens.sizes.factors import with_arguments, with_atoms
from shapelens.sizes.periodic import MAX_PERIOD
from shapelens.sizes.region import Region, hull
from shapelens.sizes.sets import ANY, NONE, Sizes

Origin = TypeVar("Origin")

_ROUNDS = 4
_MOST_PRUNED = 12  # conditions; each is tested against all the others


class Joint(NamedTuple, Generic[Origin]):
    """A condition that no one symbol's set of sizes can say."""

    choice: Choice
    origin: Origin

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(relation.names for relation in self.choice))


class Solver(Generic[Origin]):
    """`stated` and `joint` together say exactly what was added. `regions` cover all that, and serve to simplify."""

    def __init__(self, start: Region | None = None) -> None:
        self.hull = start or Region()
        self.regions = [self.hull]
        self.stated = dict(self.hull.sizes)
        self.joint: list[Joint[Origin]] = []
        self.history: dict[str, list[tuple[Origin, Sizes]]] = {}  # each narrowing of a symbol
        self._seen: set[Choice] = set()

    def add(self, choice: Choice, origin: Origin) -> bool:
        """Returns whether any size may be left. If none is, nothing changes."""
        if choice in self._seen:
            return True
        possible = tuple(dict.fromkeys(reduced(r, self.hull) for r in choice if meeting((r,), self.hull) != []))
        if possible not in self._seen and not self._narrow(possible, origin):
            return False
        self._seen.update((choice, possible))
        return True

    def normal(self, p: Poly) -> Poly:
        """As in the hull, and without each min or max that a joint condition decides."""
        p = self.hull.normal(p)
        if not self.joint:
            return p
        try:
            return self.hull.normal(self._decided(p))
        except ZeroDivisionError:
            return p

    def _decided(self, p: Poly) -> Poly:
        def chosen(atom: Atom) -> Poly:
            if atom.kind in ("min", "max") and len(atom.args) == 2:
                for high, low in (atom.args, atom.args[::-1]):
                    if any(_follows(joint.choice, (Relation(">=", high, low),)) for joint in self.joint):
                        return self._decided(high if atom.kind == "max" else low)
            return with_arguments(atom, self._decided)

        return with_atoms(p, chosen)

    def implies(self, choice: Choice) -> bool:
        known = any(_follows(joint.choice, choice) for joint in self.joint)
        return known or all(meeting(choice, region) == [region] for region in self.regions)

    def _narrow(self, choice: Choice, origin: Origin) -> bool:
        if meeting(choice, self.hull) == [self.hull] or any(_follows(joint.choice, choice) for joint in self.joint):
            return True
        found = [meeting(choice, region) for region in self.regions]
        if found == [[region] for region in self.regions]:
            return True
        pairs = zip(self.regions, found, strict=True)
        regions = [part for region, parts in pairs for part in ([region] if parts is None else parts)]
        if not regions:
            return False
        if not self._state(choice):
            self.joint.append(Joint(choice, origin))
        if len(regions) <= MAX_REGIONS and regions != self.regions:
            before, self.regions, self.hull = self.hull, regions, hull(regions)
            for name, sizes in self.hull.sizes.items():
                if not before[name] <= sizes:
                    self.history.setdefault(name, []).append((origin, sizes))
        return True

    def _state(self, choice: Choice) -> bool:
        names = Joint(choice, None).names
        if len(names) != 1:
            return False
        (name,) = names
        parts = meeting(choice, Region({name: self.stated.get(name, ANY)}))
        if parts is None or lcm(*(part[name].period for part in parts)) > MAX_PERIOD:
            return False
        self.stated[name] = reduce(or_, (part[name] for part in parts), NONE)
        return True

    def tidied(self) -> Solver[Origin]:
        """The same sizes in the fewest conditions: what came later also simplifies what came before."""
        solver, history = self, dict(self.history)
        for _ in range(_ROUNDS):
            start = solver._separate()
            solver = _replayed(start, solver.joint)
            history = solver.history | history  # a joint condition may have come down to one symbol
            if start.within(solver._separate()):
                break
        start = Region(solver.stated)
        for joint in solver.joint[:_MOST_PRUNED]:
            others = _replayed(
                start, [other for other in solver.joint if other.origin != joint.origin or other.choice != joint.choice]
            )
            if others.implies(joint.choice):
                solver, history = others, others.history | history
        solver.history = history
        return solver

    def _separate(self) -> Region:
        """The sets that can be said of each symbol by itself, without making the joint conditions harder to read."""
        alike = {name: s for name, s in self.hull.sizes.items() if all(s <= region[name] for region in self.regions)}
        return Region(self.stated | alike)


def _replayed(start: Region, joints: Sequence[Joint[Origin]]) -> Solver[Origin]:
    solver: Solver[Origin] = Solver(start)
    for joint in joints:
        if not solver.add(*joint):
            solver.joint.append(joint)
    return solver


def _follows(known: Choice, choice: Choice) -> bool:
    return all(any(_is_stronger(mine, other) for other in choice) for mine in known)


def _is_stronger(a: Relation, b: Relation) -> bool:
    if a == b:
        return True
    if a.left == b.left and isinstance(a.right, int) and isinstance(b.right, int) and b.right:
        if b.kind == "%":
            return a.kind != ">=" and a.right % b.right == 0
        return b.kind == ">=" and a.kind != "%" and a.right >= b.right
    if "%" in (a.kind, b.kind):
        return False
    gap, other = a.left - a.right, b.left - b.right
    slacks = [other - gap, other + gap] if a.kind == "==" else [other - gap] if b.kind == ">=" else []
    return any(isinstance(slack, int) and (slack == 0 or (slack > 0 and b.kind == ">=")) for slack in slacks)
