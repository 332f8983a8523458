"""Polynomials as Python expressions."""

from __future__ import annotations

import keyword

from shapelens.shapes.expr import Atom, Monomial, Poly, lone_atom


def identifier(name: str) -> str:
    """The name under which a symbol is shown and bound."""
    if not name.isascii():
        import unicodedata

        name = unicodedata.normalize("NFKC", name)  # as Python does when it reads a name
    if not name.isidentifier():
        name = "".join(c if f"_{c}".isidentifier() else "_" for c in name)
    if not name.isidentifier():
        name = f"_{name}"
    return f"{name}_" if keyword.iskeyword(name) or name in ("min", "max", "__debug__") else name


def write(p: Poly) -> str:
    if isinstance(p, int):
        return str(p)
    terms = list(p.terms)
    # "8 - h" reads better than "-h + 8".
    terms.insert(0, terms.pop(next((i for i, (_, c) in enumerate(terms) if c > 0), 0)))
    (monomial, coefficient), *others = terms
    text = _term(monomial, coefficient) if coefficient > 0 else f"-{_term(monomial, -coefficient, wrap=True)}"
    return text + "".join(f" {'+' if c > 0 else '-'} {_term(m, abs(c))}" for m, c in others)


def _term(monomial: Monomial, coefficient: int, wrap: bool = False) -> str:
    factors = [str(coefficient)] if coefficient != 1 or not monomial else []
    wrap = wrap or len(factors) + len(monomial) > 1
    factors += [f"({_atom(atom)})" if wrap and atom.kind == "//" else _atom(atom) for atom in monomial]
    return " * ".join(factors)


def _atom(atom: Atom) -> str:
    if atom.kind == "symbol":
        return identifier(atom.name)
    if atom.kind in ("//", "/"):
        return f" {atom.kind} ".join(map(grouped, atom.args))
    return f"{atom.kind}({', '.join(map(write, atom.args))})"


def grouped(p: Poly) -> str:
    """`p` as an operand of any operator."""
    atom = lone_atom(p)
    simple = p >= 0 if isinstance(p, int) else atom is not None and atom.kind != "//"
    return write(p) if simple else f"({write(p)})"
