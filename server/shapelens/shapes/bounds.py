"""The least and greatest values of a polynomial, where visible symbols start at `least`. None is unbounded."""

from __future__ import annotations

from functools import lru_cache
from typing import TypeAlias

from shapelens.shapes.expr import Atom, Expr, Poly, from_terms, plus

Interval: TypeAlias = tuple[int | None, int | None]

_EXPANSIONS = 4  # atoms opened along one line of reasoning; each min or max multiplies the work


def lower(p: Poly, least: int) -> int | None:
    return p if isinstance(p, int) else _lower(p, least, _EXPANSIONS)


def upper(p: Poly, least: int) -> int | None:
    low = lower(-p, least)
    return None if low is None else -low


def never_below(p: Poly, limit: int, least: int) -> bool:
    low = lower(p, least)
    return low is not None and low >= limit


@lru_cache(maxsize=8192)
def _lower(p: Poly, least: int, budget: int) -> int | None:
    """Intervals forget that `h` and `h // 2` move together, so the largest atom is also opened to let terms cancel."""
    if isinstance(p, int):
        return p
    rough = _interval(p, least)[0]
    linear = [(m[0], c) for m, c in p.terms if len(m) == 1 and _can_open(m[0])]
    if not linear or budget == 0:
        return rough
    atom, scale = max(linear, key=lambda term: term[0].weight)
    rest = from_terms({m: c for m, c in p.terms if m != (atom,)})
    if atom.kind == "//":
        top, d = atom.args
        assert isinstance(d, int)
        # d * (top // d) is top less a remainder from 0 to d - 1.
        low = _lower(plus(rest * d, top, scale), least, budget - 1)
        fine = None if low is None else -((max(scale, 0) * (d - 1) - low) // d)
    else:
        cases = [_lower(plus(rest, arg, scale), least, budget - 1) for arg in atom.args]
        fine = _all(cases, smallest=True) if (atom.kind == "min") == (scale > 0) else _any(cases, smallest=False)
    return _any([rough, fine], smallest=False)


def _can_open(atom: Atom) -> bool:
    return atom.kind in ("min", "max") or (atom.kind == "//" and isinstance(atom.args[1], int))


def _any(ends: list[int | None], *, smallest: bool) -> int | None:
    return (min if smallest else max)((end for end in ends if end is not None), default=None)


def _all(ends: list[int | None], *, smallest: bool) -> int | None:
    return None if None in ends else _any(ends, smallest=smallest)


def _interval(p: Expr, least: int) -> Interval:
    low: int | None = 0
    high: int | None = 0
    for monomial, coefficient in p.terms:
        term: Interval = (1, 1)
        for atom in monomial:
            term = _multiply(term, _atom_interval(atom, least))
        start, end = term if coefficient > 0 else term[::-1]
        low = None if low is None or start is None else low + coefficient * start
        high = None if high is None or end is None else high + coefficient * end
    return low, high


def _multiply(a: Interval, b: Interval) -> Interval:
    if a == (1, 1):
        return b
    (a_low, a_high), (b_low, b_high) = a, b
    if a_low is None or b_low is None:
        return None, None
    if a_high is None or b_high is None:
        return a_low * b_low if a_low >= 0 and b_low >= 0 else None, None
    corners = (a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high)
    return min(corners), max(corners)


@lru_cache(maxsize=4096)
def _atom_interval(atom: Atom, least: int) -> Interval:
    if atom.kind == "symbol":
        return 0 if atom.hidden else least, None
    if atom.kind == "/":
        return None, None
    lows = [lower(arg, least) for arg in atom.args]
    highs = [upper(arg, least) for arg in atom.args]
    if atom.kind == "min":
        return _all(lows, smallest=True), _any(highs, smallest=True)
    if atom.kind == "max":
        return _any(lows, smallest=False), _all(highs, smallest=False)
    low, high, divisor = lows[0], highs[0], atom.args[1]
    if isinstance(divisor, int):
        return None if low is None else low // divisor, None if high is None else high // divisor
    if lows[1] is None or lows[1] < 0:
        return None, None
    return None if low is None else min(low, 0), None if high is None else max(high, 0)
