"""The shortest way to write a dim, at the sizes that a graph accepts."""

from __future__ import annotations

from math import gcd, prod

from shapelens.shapes.expr import Atom, Expr, Poly, from_terms, terms_of, variable
from shapelens.shapes.notation import write
from shapelens.sizes.clauses import written
from shapelens.sizes.factors import factored, names_in, with_arguments, with_atoms
from shapelens.sizes.region import Region


def simplest(dim: Expr, region: Region) -> Poly:
    """Equal to `dim` throughout the region."""
    normal = region.normal(dim)
    return min(dim, normal, _smoothed(normal, region), key=lambda p: len(as_product(p)))


def as_product(p: Poly) -> str:
    """With a number that is added kept outside the product."""
    number = dict(terms_of(p)).get((), 0)
    if isinstance(p, int) or not number:
        return written(p)
    return min(written(p), f"{written(p - number)} {'+' if number > 0 else '-'} {abs(number)}", key=len)


def _smoothed(p: Poly, region: Region) -> Poly:
    """The normal form has the largest steps, as in `32 * (h // 32)`. People write the smallest: `h`."""
    if isinstance(p, int):
        return p
    scale, factors = factored(p)
    if any(len(names_in(factor)) > 1 and len(terms_of(factor)) > 1 for factor in factors):
        return sum(_smoothed(from_terms({monomial: c}), region) for monomial, c in p.terms)
    treads = [tread for tread in map(_tread, factors) if tread]
    share = gcd(scale, *treads) if treads else 1
    while scale % share ** len(treads):  # each axis takes the same share of the number in front
        share = next(share // k for k in range(2, share + 1) if share % k == 0)
    parts = [_finer(share * f, region) if _tread(f) else _inside(f, region) for f in factors]
    return prod(parts, start=scale // share ** len(treads))


def _inside(p: Poly, region: Region) -> Poly:
    def smoothed(atom: Atom) -> Poly:
        return with_arguments(atom, lambda argument: _smoothed(argument, region))

    return with_atoms(p, smoothed)


def _tread(p: Poly) -> int | None:
    """The `c` of `a * ((name + b) // c) + d`."""
    monomials = [monomial for monomial, _ in terms_of(p) if monomial]
    if len(monomials) != 1 or len(monomials[0]) != 1 or len(names_in(p)) != 1:
        return None
    (atom,) = monomials[0]
    return atom.args[1] if atom.kind == "//" and isinstance(atom.args[1], int) else None


def _finer(p: Poly, region: Region) -> Poly:
    rise, tread, (name,) = terms_of(p)[0][1], _tread(p) or 1, names_in(p)
    common = gcd(rise, tread)
    form = rise // common * (variable(name, False) // (tread // common))
    rest = region.normal(p) - region.normal(form)
    return min(form + rest, p, key=lambda one: len(write(one))) if isinstance(rest, int) else p
