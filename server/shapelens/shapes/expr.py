"""Integer polynomials in normal form, over symbols and the atoms `//`, `min` and `max`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, TypeAlias

# "/" is a fraction inside a float tensor, on its way to being rounded. It is no size, so it counts as hidden.
Kind: TypeAlias = Literal["symbol", "//", "/", "min", "max"]


class Atom(str):
    """An indivisible factor. It is its own canonical text, so that hashing and sorting run at the speed of `str`."""

    kind: Kind
    name: str  # of a symbol
    args: tuple[Poly, ...]
    hidden: bool
    weight: int


Monomial: TypeAlias = tuple[Atom, ...]  # sorted, with a factor repeated for a power
Terms: TypeAlias = tuple[tuple[Monomial, int], ...]  # highest degree first, the constant last


class Expr:
    """A polynomial that is not constant. Arithmetic gives a plain `int` as soon as the symbols cancel."""

    __slots__ = ("_hash", "hidden", "terms", "weight")

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self._hash = hash(terms)
        self.hidden: bool = any(atom.hidden for monomial, _ in terms for atom in monomial)
        self.weight: int = len(terms) + sum(atom.weight for monomial, _ in terms for atom in monomial)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Expr) and self._hash == other._hash and self.terms == other.terms)

    def __reduce__(self) -> tuple[type[Expr], tuple[Terms]]:
        # The hash of a string differs between processes, so it must not travel.
        return Expr, (self.terms,)

    def __repr__(self) -> str:
        from shapelens.shapes.notation import write

        return write(self)

    def __str__(self) -> str:
        return "?" if self.hidden else repr(self)

    def __add__(self, other: Poly) -> Poly:
        return plus(self, other) if isinstance(other, int | Expr) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: Poly) -> Poly:
        return plus(self, other, -1) if isinstance(other, int | Expr) else NotImplemented

    def __rsub__(self, other: int) -> Poly:
        return plus(other, self, -1) if isinstance(other, int) else NotImplemented

    def __neg__(self) -> Poly:
        return plus(0, self, -1)

    def __mul__(self, other: Poly) -> Poly:
        return times(self, other) if isinstance(other, int | Expr) else NotImplemented

    __rmul__ = __mul__

    def __floordiv__(self, other: Poly) -> Poly:
        from shapelens.shapes.simplify import quotient

        return quotient(self, other) if isinstance(other, int | Expr) else NotImplemented

    def __rfloordiv__(self, other: int) -> Poly:
        from shapelens.shapes.simplify import quotient

        return quotient(other, self) if isinstance(other, int) else NotImplemented

    def __mod__(self, other: Poly) -> Poly:
        return self - other * (self // other)

    def __rmod__(self, other: int) -> Poly:
        return other - self * (other // self)


Poly: TypeAlias = int | Expr


def terms_of(p: Poly) -> Terms:
    if isinstance(p, Expr):
        return p.terms
    return (((), p),) if p else ()


def from_terms(coefficients: Mapping[Monomial, int]) -> Poly:
    terms = sorted(((m, c) for m, c in coefficients.items() if c), key=lambda term: (-len(term[0]), term[0]))
    if not terms:
        return 0
    return Expr(tuple(terms)) if terms[0][0] else terms[0][1]


def plus(a: Poly, b: Poly, scale: int = 1) -> Poly:
    """a + scale * b"""
    result = dict(terms_of(a))
    for monomial, coefficient in terms_of(b):
        result[monomial] = result.get(monomial, 0) + scale * coefficient
    return from_terms(result)


def times(a: Poly, b: Poly) -> Poly:
    result: dict[Monomial, int] = {}
    for left, c in terms_of(a):
        for right, d in terms_of(b):
            monomial = tuple(sorted(left + right))
            result[monomial] = result.get(monomial, 0) + c * d
    return from_terms(result)


def canonical(p: Poly) -> str:
    return "+".join(f"{'*'.join(monomial)}#{coefficient:x}" for monomial, coefficient in terms_of(p))


def variable(name: str, hidden: bool) -> Expr:
    atom = Atom(f"{'?' if hidden else '$'}{name!r}")
    atom.kind, atom.name, atom.args, atom.hidden, atom.weight = "symbol", name, (), hidden, 1
    return Expr((((atom,), 1),))


def compound(kind: Kind, *args: Poly) -> Expr:
    """The atom `kind(args)` as it stands, without simplifying."""
    atom = Atom(f"~{kind}({','.join(map(canonical, args))})")
    atom.kind, atom.name, atom.args = kind, "", args
    atom.hidden = kind == "/" or any(isinstance(arg, Expr) and arg.hidden for arg in args)
    atom.weight = 1 + sum(arg.weight if isinstance(arg, Expr) else 1 for arg in args)
    return Expr((((atom,), 1),))


def lone_atom(p: Poly) -> Atom | None:
    """The atom, if `p` is one and nothing else."""
    if isinstance(p, Expr) and len(p.terms) == 1:
        monomial, coefficient = p.terms[0]
        if coefficient == 1 and len(monomial) == 1:
            return monomial[0]
    return None
