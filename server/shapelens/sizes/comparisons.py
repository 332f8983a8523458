"""Simplifies one comparison within a region, and finds the parts of the region where it holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from math import gcd, isqrt, lcm, prod
from typing import Literal, NamedTuple, TypeAlias

from shapelens.shapes.expr import Expr, Poly, terms_of
from shapelens.shapes.simplify import quotient
from shapelens.sizes.factors import Product, alone, factored, names_in, with_arguments, with_atoms
from shapelens.sizes.periodic import MAX_PERIOD, period_of, solutions, values
from shapelens.sizes.region import Region
from shapelens.sizes.sets import ANY, Sizes

MAX_REGIONS = 120
_LARGEST_FACTORED = 10**10
_FEW = 8  # sizes of one symbol, which may be tried one by one


class Relation(NamedTuple):
    """A Comparison of known dims."""

    kind: Literal["==", ">=", "%"]
    left: Poly
    right: Poly

    @property
    def names(self) -> frozenset[str]:
        return names_in(self.left) | names_in(self.right)

    def holds(self, sizes: Mapping[str, int]) -> bool:
        """`sizes` has all its names."""
        try:
            left, right = value_at(self.left, sizes), value_at(self.right, sizes)
            return left % right == 0 if self.kind == "%" else left == right if self.kind == "==" else left >= right
        except ZeroDivisionError:
            return False


Choice: TypeAlias = tuple[Relation, ...]  # one of them must hold


def value_at(p: Poly, sizes: Mapping[str, int]) -> int:
    def at(p: Poly) -> Poly:
        return with_atoms(p, lambda atom: sizes[atom.name] if atom.kind == "symbol" else with_arguments(atom, at))

    value = at(p)
    assert isinstance(value, int)
    return value


def reduced(relation: Relation, region: Region) -> Relation:
    """In normal form, and without the factors above 0 that both sides have."""
    kind = relation.kind
    left, right = factored(region.normal(relation.left)), factored(region.normal(relation.right))
    if 0 in (left.scale, right.scale):
        shared = [] if kind == "%" else [*left.factors, *right.factors]
    else:
        shared = [factor for factor in left.factors if factor in right.factors]
    shared = [factor for factor in shared if region.never_below(factor, 1)]
    common = gcd(left.scale, right.scale) or 1
    a, b = (prod((f for f in p.factors if f not in shared), start=p.scale // common) for p in (left, right))
    if kind == "%" or isinstance(a - b, int) or len(factored(a).factors) * len(factored(b).factors) > 1:
        return Relation(kind, b, a) if kind == "==" and isinstance(a, int) else Relation(kind, a, b)
    return _against_number(kind, a, b, region)


def _against_number(kind: Literal["==", ">="], a: Poly, b: Poly, region: Region) -> Relation:
    """A product on the left and a number on the right, where the difference allows."""
    gap = a - b
    scale, factors = factored(gap)
    left = [factor for factor in factors if not region.never_below(factor, 1)]
    if len(left) < len(factors):
        return reduced(Relation(kind, prod(left, start=scale), 0), region)
    side, number = (a, b) if isinstance(b, int) else (-b, -a) if isinstance(a, int) else (gap, 0)
    constant = dict(terms_of(side)).get((), 0)
    if constant and len(factored(side).factors) < 2:
        side, number = side - constant, number - constant
    assert isinstance(number, int)
    scale, factors = factored(side)
    side = prod(factors, start=1)
    if kind == "==":
        return Relation("==", 0, 1) if number % scale else Relation("==", side, number // scale)
    return Relation(">=", side, -(-number // scale)) if scale > 0 else Relation(">=", number // scale, side)


def meeting(choice: Choice, region: Region) -> list[Region] | None:
    """The parts of a region where one of the relations holds: just `[region]` if all of it; None if that is unknown."""
    found = [_by_cases(reduced(relation, region), region) for relation in choice]
    if [region] in found:
        return [region]
    if None in found:
        return None
    return united([part for parts in found for part in parts or ()], region)


def united(parts: list[Region], whole: Region) -> list[Region]:
    """Joins the parts that narrow the same one symbol of `whole`."""
    kept: list[Region] = []
    single: dict[str, Region] = {}
    for part in parts:
        changed = [name for name in part.sizes if part[name] != whole[name]]
        if len(changed) != 1 or part.equal != whole.equal:
            kept.append(part)
        elif (name := changed[0]) in single:
            single[name] = Region({**part.sizes, name: part[name] | single[name][name]}, part.equal)
        else:
            single[name] = part
    if any(whole.within(part) for part in single.values()):
        return [whole]
    return [*single.values(), *(part for part in kept if not any(map(part.within, single.values())))]


def _by_cases(relation: Relation, region: Region) -> list[Region] | None:
    """What cannot be solved as it stands may be, on each side of a turn of a min or a max, or size by size."""
    parts = _meeting(relation, region)
    if parts is not None:
        return parts
    few = ((name, region[name]) for name in sorted(relation.names) if region[name].last - region[name].first < _FEW)
    singly = ((name, Sizes.listed([sizes.first])) for name, sizes in few if sizes.only is None)
    turn = next(chain(_turns((relation.left, relation.right), region), singly), None)
    if turn is None:
        return parts
    name, sizes = turn
    sides = [*region.narrowed(name, sizes), *region.narrowed(name, ANY - sizes)]
    found = [meeting((relation,), side) for side in sides]
    if found == [[side] for side in sides]:
        return [region]
    return None if None in found else [part for each in found for part in each or ()]


def _turns(polys: Iterable[Poly], region: Region) -> Iterator[tuple[str, Sizes]]:
    """The few small sizes of one symbol at which a min or a max makes another choice than usual."""
    for atom in (atom for p in polys for monomial, _ in terms_of(p) for atom in monomial):
        yield from _turns(atom.args, region)
        for gap in (atom.args[0] - atom.args[1], atom.args[1] - atom.args[0]) if atom.kind in ("min", "max") else ():
            if len(names := names_in(gap)) == 1 and (sizes := solutions(gap - 1, True)) and not sizes.endless:
                (name,) = names
                if region[name] & sizes and region[name] - sizes:
                    yield name, sizes


def _meeting(relation: Relation, region: Region) -> list[Region] | None:
    kind, left, right = relation
    names = relation.names
    if not names:
        return [region] if relation.holds({}) else []
    if kind == "%":
        if right == 0 or (left == 0 and region.never_below(right, 1)):
            return [region] if right else []
        if isinstance(left, int):
            return _any_of([Relation("==", right, n) for n in _divisors(left)], region) if left > 0 else None
        if left - right * quotient(left, right) == 0:
            return _meeting(reduced(Relation(">=", right, 1), region), region)
        if len(names) > 1 or not isinstance(right, int):
            return None
        left, right = left - right * quotient(left, right), 0
    if len(names) == 1 and (sizes := solutions(left - right, kind == ">=")) is not None:
        (name,) = names
        return region.narrowed(name, sizes) if lcm(sizes.period, region[name].period) <= MAX_PERIOD else None
    if region.never_below(right - left, 1) or (kind == "==" and region.never_below(left - right, 1)):
        return []
    if kind == ">=":
        return [region] if region.never_below(left - right, 0) else _positive(left, region) if right == 1 else None
    if left == right:
        return [region]
    a, b = factored(left), factored(right)
    if isinstance(right, int) and len(a.factors) > 1:
        return _product_of(a, right, region)
    parts = _factor_by_factor(a, b, region)
    return _defining(left - right, region) if parts is None else parts


def _any_of(relations: list[Relation], region: Region) -> list[Region] | None:
    return meeting(tuple(relations), region) if 0 < len(relations) <= MAX_REGIONS else None


def _all_of(relations: list[Relation], region: Region) -> list[Region] | None:
    parts = [region]
    for relation in relations:
        found = [meeting((relation,), part) for part in parts]
        if None in found:
            return None
        parts = [part for each in found for part in each or ()]
    return parts


def _divisors(number: int) -> list[int]:
    small = [n for n in range(1, isqrt(number) + 1) if number % n == 0] if number <= _LARGEST_FACTORED else []
    return sorted({*small, *(number // n for n in small)})


def _positive(p: Poly, region: Region) -> list[Region] | None:
    scale, factors = factored(p)
    if scale < 1 or len(factors) < 2 or not all(region.never_below(factor, 0) for factor in factors):
        return None
    return _all_of([Relation(">=", factor, 1) for factor in factors], region)


def _product_of(p: Product, number: int, region: Region) -> list[Region] | None:
    """Each way to share a number out among the factors."""
    if number == 0:
        return _any_of([Relation("==", factor, 0) for factor in p.factors], region)
    if p.scale != 1 or not _divisors(abs(number)) or not all(region.never_below(factor, 0) for factor in p.factors):
        return None
    first, rest = p.factors[0], prod(p.factors[1:], start=1)
    parts: list[Region] = []
    for share in _divisors(number) if number > 0 else ():
        found = _all_of([Relation("==", first, share), Relation("==", rest, number // share)], region)
        if found is None or len(parts) > MAX_REGIONS:
            return None
        parts += found
    return parts


def _factor_by_factor(a: Product, b: Product, region: Region) -> list[Region] | None:
    """If no factor of one side is below its partner, the products are equal only where all partners are."""
    mine, theirs = ({names_in(factor): factor for factor in p.factors} for p in (a, b))
    if mine.keys() != theirs.keys() or len(mine) < 2 or any(len(names) > 1 for names in mine):
        return None
    pairs: list[tuple[Poly, Poly]] = []
    scales = [a.scale, b.scale]
    for names, factor in mine.items():
        slopes = _slopes(factor, theirs[names])
        if slopes is None:
            return None
        pairs.append((factor * slopes[1], theirs[names] * slopes[0]))
        scales = [scale * slope for scale, slope in zip(scales, slopes, strict=True)]
    for ordered in (pairs, [pair[::-1] for pair in pairs]) if scales[0] == scales[1] else ():
        if all(
            region.never_below(x - y, 0) and region.never_below(x, 1) and region.never_below(y, 0) for x, y in ordered
        ):
            return _all_of([Relation("==", x, y) for x, y in pairs], region)
    return None


def _slopes(a: Poly, b: Poly) -> tuple[int, int] | None:
    """How fast two expressions in one symbol rise in the end, against each other."""
    first, second = period_of(a), period_of(b)
    if first is None or second is None:
        return None
    far = ANY.last // 2
    rises = [high - low for low, high in (values(p, [far, far + lcm(first, second)]) for p in (a, b))]
    return (rises[0] // gcd(*rises), rises[1] // gcd(*rises)) if min(rises) > 0 else None


def _defining(gap: Poly, region: Region) -> list[Region] | None:
    """Solves `gap == 0` for a symbol that nothing has limited yet."""
    for name, value in definitions(gap):
        if region[name] == ANY and region.never_below(value, 1):
            return [Region(region.sizes, {**region.equal, name: value})]
    return None


def definitions(gap: Poly) -> Iterator[tuple[str, Poly]]:
    """Each symbol that stands alone in `gap == 0`, with what it then equals."""
    for monomial, scale in reversed(gap.terms) if isinstance(gap, Expr) else ():
        if len(monomial) == 1 and monomial[0].kind == "symbol" and abs(scale) == 1:
            value = alone(monomial[0]) - gap * scale
            if monomial[0].name not in names_in(value):
                yield monomial[0].name, value
