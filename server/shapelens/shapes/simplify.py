"""Floor division, min and max of polynomials, brought to a normal form. Visible symbols count as at least 1."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from math import gcd
from typing import Literal

from shapelens.shapes.bounds import lower, never_below, upper
from shapelens.shapes.expr import Expr, Monomial, Poly, canonical, compound, from_terms, lone_atom, terms_of

ENDLESS = 2**31 - 1  # frameworks write "to the end" as the largest int32 or int64
_DIVISION_STEPS = 64


@lru_cache(maxsize=8192)
def quotient(a: Poly, b: Poly) -> Poly:
    """a // b"""
    if isinstance(b, Expr):
        return _by_polynomial(a, b)
    if b == 0:
        raise ZeroDivisionError("a dim divided by zero")
    return _by_constant(a, b) if b > 0 else _by_constant(-a, -b)


def _by_constant(a: Poly, d: int) -> Poly:
    """Moves every multiple of `d` out of the division, so that equal quotients get the same atom."""
    if isinstance(a, int):
        return a // d
    whole = {m: -(-c // d) if m and c < 0 else c // d for m, c in a.terms}
    rest = from_terms({m: c - d * whole[m] for m, c in a.terms})
    return from_terms(whole) + (_remainder_by_constant(rest, d) if isinstance(rest, Expr) else 0)


def _remainder_by_constant(a: Expr, d: int) -> Poly:
    common = gcd(d, *(c for m, c in a.terms if m))
    if common > 1:
        return _by_constant(from_terms({m: c // common for m, c in a.terms}), d // common)
    if a.terms[0][1] < 0:
        return -_by_constant(d - 1 - a, d)
    for monomial, coefficient in a.terms:
        if coefficient == 1 and len(monomial) == 1 and monomial[0].kind == "//":
            top, inner = monomial[0].args
            if isinstance(inner, int):
                others = from_terms({m: c for m, c in a.terms if m != monomial})
                return _by_constant(top + others * inner, inner * d)
    low, high = lower(a, 1), upper(a, 1)
    if low is not None and high is not None and low // d == high // d:
        return low // d
    return compound("//", a, d)


def _by_polynomial(a: Poly, b: Expr) -> Poly:
    content = gcd(*(c for _, c in b.terms)) * (1 if b.terms[0][1] > 0 else -1)
    exact = _exact(a, Expr(tuple((m, c // content) for m, c in b.terms)))
    if exact is not None:
        return quotient(exact, content)
    top, bottom = _cancel(a, b)
    if isinstance(bottom, int):
        return quotient(top, bottom)
    if never_below(top, 0, 1) and never_below(bottom - top, 1, 1):
        return 0
    return compound("//", top, bottom)


def _without(monomial: Monomial, factors: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in factors:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def _exact(a: Poly, b: Expr) -> Poly | None:
    """Long division, if it leaves no remainder."""
    lead, lead_coefficient = b.terms[0]
    result: Poly = 0
    for _ in range(_DIVISION_STEPS):
        if isinstance(a, int):
            return result if a == 0 else None
        monomial, coefficient = a.terms[0]
        factors = _without(monomial, lead)
        if factors is None or coefficient % lead_coefficient:
            return None
        step = from_terms({factors: coefficient // lead_coefficient})
        result, a = result + step, a - step * b
    return None


def _cancel(a: Poly, b: Expr) -> tuple[Poly, Poly]:
    """Takes out what every term of both has in common."""
    terms = terms_of(a) + b.terms
    number = gcd(*(c for _, c in terms)) * (1 if b.terms[0][1] > 0 else -1)
    shared = Counter(terms[0][0])
    for monomial, _ in terms:
        shared &= Counter(monomial)
    factors = tuple(shared.elements())
    top, bottom = (from_terms({_without(m, factors) or (): c // number for m, c in terms_of(p)}) for p in (a, b))
    return top, bottom


@lru_cache(maxsize=8192)
def extreme(kind: Literal["min", "max"], a: Poly, b: Poly) -> Poly:
    """min(a, b) or max(a, b), flattened and without the arguments that cannot win."""

    def beats(x: Poly, y: Poly) -> bool:
        return _at_most(x, y) if kind == "min" else _at_most(y, x)

    if beats(a, b):
        return b if beats(b, a) and _plainness(b) < _plainness(a) else a
    if beats(b, a):
        return b
    candidates: list[Poly] = []
    for side in (a, b):
        atom = lone_atom(side)
        candidates.extend(atom.args if atom is not None and atom.kind == kind else (side,))
    kept: list[Poly] = []
    for candidate in sorted(candidates, key=_plainness):
        if not any(beats(other, candidate) for other in kept):
            kept = [other for other in kept if not beats(candidate, other)] + [candidate]
    return (
        kept[0] if len(kept) == 1 else compound(kind, *sorted(kept, key=lambda p: (isinstance(p, int), canonical(p))))
    )


def absorbed(p: Poly) -> Poly:
    """`max(n - 1, 0) + 1` as `max(n, 1)`, where that is shorter. A product of the first spreads into many terms."""
    if isinstance(p, int) or len(p.terms) != 2 or p.terms[1][0]:
        return p
    constant = p.terms[1][1]
    atom = lone_atom(p - constant)
    if atom is None or atom.kind not in ("min", "max"):
        return p
    result, *others = (absorbed(arg + constant) for arg in atom.args)
    for other in others:
        result = extreme(atom.kind, result, other)
    return result if _plainness(result)[0] < p.weight - 1 else p


def _plainness(p: Poly) -> tuple[int, str]:
    return p.weight if isinstance(p, Expr) else 0, canonical(p)


def _at_most(a: Poly, b: Poly) -> bool:
    if isinstance(a, Expr) and isinstance(b, int) and abs(b) >= ENDLESS:
        return b > 0
    if isinstance(b, Expr) and isinstance(a, int) and abs(a) >= ENDLESS:
        return a < 0
    return never_below(b - a, 0, 1)
