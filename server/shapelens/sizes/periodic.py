"""Exact answers about an expression in one symbol, made of sums, min, max and division by numbers.

Cut the sizes into blocks of one period. From block to block every part of the expression moves by a fixed step, until
a min or a max turns. So if two blocks make the same choices, all between them do, and a few blocks tell of all sizes.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import gcd, lcm, prod
from typing import NamedTuple

from shapelens.shapes.bounds import never_below
from shapelens.shapes.dims import floordiv, maximum, symbol
from shapelens.shapes.expr import Atom, Expr, Poly
from shapelens.sizes.factors import alone
from shapelens.sizes.sets import HORIZON, Sizes

MAX_PERIOD = 1 << 14


@lru_cache(maxsize=4096)
def period_of(p: Poly) -> int | None:
    """None if it is no such expression, or repeats too slowly."""
    period = 1
    for monomial, _ in p.terms if isinstance(p, Expr) else ():
        periods = [own for atom in monomial if (own := _atom_period(atom))]
        if len(periods) < len(monomial) or (len(monomial) > 1 and sum(map(is_switch, monomial)) < len(monomial) - 1):
            return None
        period = lcm(period, *periods)
    return period if period <= MAX_PERIOD else None


def is_switch(atom: Atom) -> bool:
    """Whether it is 0 or 1, so that a product with it moves as its other factor does."""
    return atom.kind == "min" and 1 in atom.args and never_below(alone(atom), 0, 1)


def _atom_period(atom: Atom) -> int | None:
    periods = [period for arg in atom.args if (period := period_of(arg))]
    if len(periods) < len(atom.args) or atom.kind == "/":
        return None
    if atom.kind == "//":
        return periods[0] * atom.args[1] if isinstance(atom.args[1], int) else None
    return lcm(*periods)


def values(p: Poly, sizes: Sequence[int], choices: list[object] | None = None) -> list[int]:
    """`p` at each size. `choices` gains which argument each min and max takes."""
    if isinstance(p, int):
        return [p] * len(sizes)
    result = [0] * len(sizes)
    for monomial, scale in p.terms:
        columns = [_atom_values(atom, sizes, choices) for atom in monomial] or [[1] * len(sizes)]
        if len(monomial) > 1 and choices is not None:
            choices += [column for atom, column in zip(monomial, columns, strict=True) if is_switch(atom)]
        column = columns[0] if len(columns) == 1 else map(prod, zip(*columns, strict=True))
        result = [a + scale * b for a, b in zip(result, column, strict=True)]
    return result


def _atom_values(atom: Atom, sizes: Sequence[int], choices: list[object] | None) -> Sequence[int]:
    if atom.kind == "symbol":
        return sizes
    rows = list(zip(*(values(arg, sizes, choices) for arg in atom.args), strict=True))
    if atom.kind == "//":
        return [top // bottom for top, bottom in rows]
    result = list(map(min if atom.kind == "min" else max, rows))
    if choices is not None:
        choices.append(list(map(tuple.index, rows, result)))
    return result


class _Block(NamedTuple):
    signs: list[int]
    choices: list[object]


@lru_cache(maxsize=4096)
def _stretches(p: Poly, period: int) -> list[tuple[int, int, list[int]]]:
    """The first and last size of each stretch over which `p` makes the same choices, and its signs by remainder."""

    def block(index: int) -> _Block:
        choices: list[object] = []
        column = values(p, range(index * period + 1, (index + 1) * period + 1), choices)
        return _Block([(value > 0) - (value < 0) for value in (column[-1], *column[:-1])], choices)

    end = HORIZON // period
    found, start, low, here = [], 0, 0, block(0)
    ahead = [(end, block(end))]
    while ahead:
        high, there = ahead[-1]
        if there != here and high - low > 1:
            middle = min((low + high) // 2, 4 * low + 1)  # most turns lie near the start
            ahead.append((middle, block(middle)))
            continue
        if there != here:
            found.append((start * period + 1, high * period, here.signs))
            start = high
        low, here = ahead.pop()
    return [*found, (start * period + 1, HORIZON, here.signs)]


@lru_cache(maxsize=8192)
def solutions(p: Poly, or_more: bool = False) -> Sizes | None:
    """The sizes at which `p` is 0, or with `or_more` at least 0."""
    period = period_of(p)
    if period is None:
        return None

    def mask(signs: list[int]) -> int:
        return int("".join("1" if sign == 0 or (or_more and sign > 0) else "0" for sign in reversed(signs)), 2)

    return Sizes.of(period, ((first, last, mask(signs)) for first, last, signs in _stretches(p, period)))


@lru_cache(maxsize=4096)
def least_value(p: Poly, sizes: Sizes) -> int | None:
    period = period_of(p)
    if period is None or (span := lcm(period, sizes.period)) > MAX_PERIOD:
        return None
    ends: set[int] = set()
    for first, last, _ in _stretches(p, period):
        for run in sizes.runs:
            low, high = max(first, run.first), min(last, run.last)
            near = (*range(low, min(low + span, high + 1)), *range(max(high - span + 1, low), high + 1))
            ends.update(size for size in near if run.mask >> size % sizes.period & 1)
    return min(values(p, list(ends)), default=None)


@lru_cache(maxsize=8192)
def staircase(p: Poly, name: str, sizes: Sizes) -> Poly | None:
    """`p` at these sizes as `a * ((name + b) // c) + d`, perhaps with a floor under it; None if it is not so.

    The steps are the largest that fit, so that equal functions get one form and their factors cancel: where only
    multiples of 8 are left, the symbol itself is `8 * (name // 8)`.
    """
    period = period_of(p)
    if period is None or (span := lcm(period, sizes.period)) > MAX_PERIOD:
        return None
    floor = values(p, [sizes.first])[0]
    guess = _fitted(p, name, sizes, span)
    for form in (floor,) if guess is None else (floor, guess, maximum(guess, floor)):
        if form is not None and (form == p or ((agreeing := solutions(p - form)) is not None and sizes <= agreeing)):
            return form
    return None


def _fitted(p: Poly, name: str, sizes: Sizes, span: int) -> Poly | None:
    run = max(sizes.runs, key=lambda run: run.last - run.first)
    start = run.last - span
    if start < run.first:
        return None
    points = [size for size in range(start, run.last + 1) if run.mask >> size % sizes.period & 1]
    found = values(p, points)
    rise = gcd(*(b - a for a, b in pairwise(found)))
    steps = (found[-1] - found[0]) // rise if rise else 0
    if steps < 1 or span % steps:
        return None
    tread = span // steps
    # How far into its tread the first point lies.
    leads = [tread * ((value - found[0]) // rise) - (size - start) for size, value in zip(points, found, strict=True)]
    offset = min(((lead - start) % tread for lead in range(max(leads), min(leads) + tread)), default=None)
    stairs = None if offset is None else floordiv(symbol(name) + offset, tread)
    return None if stairs is None or offset is None else rise * stairs + found[0] - rise * ((start + offset) // tread)
