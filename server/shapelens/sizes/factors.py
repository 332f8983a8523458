"""Takes a polynomial apart by symbol."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce
from math import gcd, prod
from typing import NamedTuple

from shapelens.shapes.expr import Atom, Expr, Monomial, Poly, from_terms
from shapelens.shapes.simplify import extreme, quotient


@lru_cache(maxsize=16384)
def names_in(p: Poly) -> frozenset[str]:
    terms = p.terms if isinstance(p, Expr) else ()
    return frozenset().union(*(atom_names(atom) for monomial, _ in terms for atom in monomial))


def atom_names(atom: Atom) -> frozenset[str]:
    return frozenset([atom.name]) if atom.kind == "symbol" else frozenset().union(*map(names_in, atom.args))


def alone(atom: Atom) -> Expr:
    return Expr((((atom,), 1),))


def with_atoms(p: Poly, replace: Callable[[Atom], Poly]) -> Poly:
    if isinstance(p, int):
        return p
    return sum((prod(map(replace, monomial), start=scale) for monomial, scale in p.terms), start=0)


def with_arguments(atom: Atom, replace: Callable[[Poly], Poly]) -> Poly:
    """Raises ZeroDivisionError if a divisor becomes 0."""
    kind, args = atom.kind, [replace(arg) for arg in atom.args]
    if kind == "min" or kind == "max":
        return reduce(lambda a, b: extreme(kind, a, b), args)
    return quotient(*args) if args else alone(atom)


class Product(NamedTuple):
    """A number times factors, each with no common divisor. All that depends on one symbol alone is one factor."""

    scale: int
    factors: tuple[Poly, ...]

    @property
    def whole(self) -> Poly:
        return prod(self.factors, start=self.scale)


@lru_cache(maxsize=4096)
def factored(p: Poly) -> Product:
    if isinstance(p, int):
        return Product(p, ())
    scale = _content(p)
    rest: Poly = from_terms({monomial: c // scale for monomial, c in p.terms})
    factors: list[Poly] = []
    for names in sorted({atom_names(atom) for monomial, _ in p.terms for atom in monomial}, key=sorted):
        if isinstance(rest, Expr) and (parted := _parted(rest, names)):
            factor, rest = parted
            factors.append(factor)
    return Product(scale * rest, tuple(factors)) if isinstance(rest, int) else Product(scale, (*factors, rest))


def _content(p: Expr) -> int:
    return gcd(*(c for _, c in p.terms)) * (1 if p.terms[0][1] > 0 else -1)


def _parted(p: Expr, names: frozenset[str]) -> tuple[Poly, Poly] | None:
    """`p` as a factor in the atoms over just these names, times the rest."""
    rows: dict[Monomial, dict[Monomial, int]] = {}
    for monomial, c in p.terms:
        own = tuple([atom for atom in monomial if atom_names(atom) == names])
        rows.setdefault(tuple([atom for atom in monomial if atom not in own]), {})[own] = c
    factor: Poly | None = None
    rest: dict[Monomial, int] = {}
    for other, row in rows.items():
        part = from_terms(row)
        if isinstance(part, int):
            return None
        rest[other] = _content(part)
        part = from_terms({monomial: c // rest[other] for monomial, c in part.terms})
        if factor not in (None, part):
            return None
        factor = part
    return None if factor is None else (factor, from_terms(rest))
