"""A region of sizes: a set for each symbol, and the symbols that follow from others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from math import prod
from operator import or_

from shapelens.shapes.bounds import lower
from shapelens.shapes.expr import Atom, Expr, Poly
from shapelens.sizes.factors import alone, factored, names_in, with_arguments, with_atoms
from shapelens.sizes.periodic import least_value, staircase
from shapelens.sizes.sets import ANY, Sizes


class Region:
    """Never changed once made. A symbol that it does not name may be any size."""

    def __init__(self, sizes: Mapping[str, Sizes] | None = None, equal: Mapping[str, Poly] | None = None) -> None:
        self.sizes = sizes or {}
        self.equal = equal or {}
        self._normal: dict[Poly, Poly] = {}

    def __getitem__(self, name: str) -> Sizes:
        return self.sizes.get(name, ANY)

    def narrowed(self, name: str, sizes: Sizes) -> list[Region]:
        """Itself if nothing is lost, and no region if nothing is left."""
        if self[name] <= sizes:
            return [self]
        left = self[name] & sizes
        return [Region({**self.sizes, name: left}, self.equal)] if left else []

    def within(self, other: Region) -> bool:
        if not all(self[name] <= sizes for name, sizes in other.sizes.items()):
            return False
        return all(self.equal.get(name) == value for name, value in other.equal.items())

    def normal(self, p: Poly) -> Poly:
        """An expression that equals `p` here, in a form that lets equal ones cancel."""
        if isinstance(p, int) or p.hidden or not (self.sizes or self.equal or p.weight > 3):
            return p
        if p not in self._normal:
            try:
                self._normal[p] = self._stairs(with_atoms(p, self._normal_atom))
            except ZeroDivisionError:
                self._normal[p] = p
        return self._normal[p]

    def _stairs(self, p: Poly) -> Poly:
        if len(names_in(p)) != 1:
            return p
        (name,) = names_in(p)
        form = staircase(p, name, self[name])
        return p if form is None else form

    def _normal_atom(self, atom: Atom) -> Poly:
        if atom.kind == "symbol" and atom.name in self.equal:
            return self.normal(self.equal[atom.name])
        if atom.kind in ("min", "max"):
            args, sign = [self.normal(arg) for arg in atom.args], 1 if atom.kind == "max" else -1
            for arg in args:
                if all(self.never_below(sign * (arg - other), 0) for other in args):
                    return arg
        return self._stairs(with_arguments(atom, self.normal))

    def never_below(self, p: Poly, limit: int) -> bool:
        least = self.least(p)
        return least is not None and least >= limit

    def least(self, p: Poly) -> int | None:
        """A bound below `p`, which is exact for one symbol."""
        if isinstance(p, int):
            return p
        bounds = [lower(p, 1), self._least_power(p)]
        if not p.hidden and len(names := names_in(p)) == 1:
            bounds.append(least_value(p, self[min(names)]))
        elif not p.hidden:
            bounds += [self._least_product(p), self._least_sum(p)]
        return max((bound for bound in bounds if bound is not None), default=None)

    def _least_power(self, p: Expr) -> int | None:
        """Counted from each symbol's first size, `2 * n * n - n` has no term left that falls."""
        if p.hidden or any(atom.kind != "symbol" for monomial, _ in p.terms for atom in monomial):
            return None
        if not any(scale < 0 for _, scale in p.terms) or not 2 <= max(len(monomial) for monomial, _ in p.terms) <= 4:
            return None
        return lower(with_atoms(p, lambda atom: alone(atom) + self[atom.name].first), 0)

    def _least_product(self, p: Expr) -> int | None:
        constant = 0 if len(factored(p).factors) > 1 or p.terms[-1][0] else p.terms[-1][1]
        scale, factors = factored(p - constant)
        least = self._all_least(factors) if scale > 0 and len(factors) > 1 else None
        return None if least is None else scale * least + constant

    def _least_sum(self, p: Expr) -> int | None:
        total = 0
        for monomial, scale in p.terms:
            least = self._all_least([alone(atom) for atom in monomial]) if p.terms != ((monomial, 1),) else None
            if monomial and len(monomial) == 1 and least is None and scale == 1:
                least = self._least_atom(monomial[0])
            if least is None or (monomial and scale < 0):
                return None
            total += scale * least
        return total

    def _least_atom(self, atom: Atom) -> int | None:
        bounds = [self.least(arg) for arg in atom.args]
        known = [bound for bound in bounds if bound is not None]
        if atom.kind == "max" or (atom.kind == "min" and known == bounds):
            return (max if atom.kind == "max" else min)(known, default=None)
        return known[0] // known[1] if atom.kind == "//" and known == bounds and known[1] == atom.args[1] else None

    def _all_least(self, factors: Sequence[Poly]) -> int | None:
        known = [least for factor in factors if (least := self.least(factor)) is not None and least >= 0]
        return prod(known) if len(known) == len(factors) else None


def hull(regions: Sequence[Region]) -> Region:
    """What holds in each of them."""
    first, *others = regions
    if not others:
        return first
    sizes = {name: reduce(or_, dict.fromkeys(region[name] for region in regions)) for name in first.sizes}
    equal = {name: p for name, p in first.equal.items() if all(other.equal.get(name) == p for other in others)}
    return Region({name: one for name, one in sizes.items() if not one >= ANY}, equal)
