"""The size of one axis: an `int`, an expression over symbols, or None for unknown.

Simplifying takes a visible symbol to be at least 1. `differ`, `less` and `at_most` are proofs, and hold at 0 too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from math import gcd
from typing import TypeAlias

from shapelens.shapes.bounds import never_below
from shapelens.shapes.expr import Atom, Poly, plus, times, variable
from shapelens.shapes.expr import Expr as Expr
from shapelens.shapes.notation import identifier, write
from shapelens.shapes.simplify import extreme, quotient

Dim: TypeAlias = int | Expr | None

MAX_TERMS = 32
MAX_WEIGHT = 160  # terms and factors, at every depth
MAX_INT = 2**256
MAX_TEXT = 2000  # characters that parse_dim reads
_MIN_INT = -MAX_INT


@lru_cache(maxsize=4096)
def symbol(name: str, hidden: bool = False) -> Expr:
    """The size called `name`. A hidden one depends on data, may be 0, and shows as unknown."""
    return variable(name, hidden)


def _limited(p: Poly) -> Dim:
    if isinstance(p, int):
        return p if _MIN_INT <= p <= MAX_INT else None
    return p if len(p.terms) <= MAX_TERMS and p.weight <= MAX_WEIGHT and _has_small_numbers(p) else None


def _has_small_numbers(p: Poly) -> bool:
    if isinstance(p, int):
        return _MIN_INT <= p <= MAX_INT
    return all(
        _MIN_INT <= c <= MAX_INT and all(_has_small_numbers(arg) for atom in m for arg in atom.args) for m, c in p.terms
    )


@lru_cache(maxsize=16384)
def _symbolic(operation: Callable[..., Poly], *args: object) -> Dim:
    return _limited(operation(*args))


def add(a: Dim, b: Dim) -> Dim:
    if isinstance(a, int) and isinstance(b, int):
        result = a + b
        return result if _MIN_INT <= result <= MAX_INT else None
    return None if a is None or b is None else _symbolic(plus, a, b)


def sub(a: Dim, b: Dim) -> Dim:
    if isinstance(a, int) and isinstance(b, int):
        result = a - b
        return result if _MIN_INT <= result <= MAX_INT else None
    return None if a is None or b is None else _symbolic(plus, a, b, -1)


def mul(a: Dim, b: Dim) -> Dim:
    if isinstance(a, int) and isinstance(b, int):
        result = a * b
        return result if _MIN_INT <= result <= MAX_INT else None
    if a is None or b is None:
        return 0 if a == 0 or b == 0 else None
    return _symbolic(times, a, b)


def floordiv(a: Dim, b: Dim) -> Dim:
    if isinstance(a, int) and isinstance(b, int):
        return a // b if b else None
    return None if a is None or b is None or b == 0 else _symbolic(quotient, a, b)


def ceildiv(a: Dim, b: Dim) -> Dim:
    if isinstance(a, int) and isinstance(b, int):
        return -(-a // b) if b else None
    return sub(0, floordiv(sub(0, a), b))


def truncdiv(a: Dim, b: Dim) -> Dim:
    """Division as in C, which rounds toward zero."""
    if isinstance(a, int) and isinstance(b, int):
        return None if b == 0 else a // b if (a < 0) == (b < 0) else -(-a // b)
    if a is None or b is None:
        return None
    if not never_below(b, 0, 0):
        if never_below(-b, 0, 0):
            return truncdiv(-a, -b)
        return floordiv(a, b) if (never_below(b, 0, 1) and never_below(a, 0, 1)) or mod(a, b) == 0 else None
    if never_below(a, 0, 1) or mod(a, b) == 0:
        return floordiv(a, b)
    if never_below(-a, 0, 1):
        return ceildiv(a, b)
    if never_below(a + b, 1, 1):
        return maximum(floordiv(a, b), 0)
    return maximum(floordiv(a, b), minimum(ceildiv(a, b), 0))


def mod(a: Dim, b: Dim) -> Dim:
    """The remainder with the divisor's sign, as in Python."""
    if isinstance(a, int) and isinstance(b, int):
        return a % b if b else None
    return sub(a, mul(b, floordiv(a, b))) if b != 0 else None


def minimum(a: Dim, b: Dim) -> Dim:
    if isinstance(a, int) and isinstance(b, int):
        return a if a <= b else b
    return None if a is None or b is None else _symbolic(extreme, "min", a, b)


def maximum(a: Dim, b: Dim) -> Dim:
    if isinstance(a, int) and isinstance(b, int):
        return a if a >= b else b
    return None if a is None or b is None else _symbolic(extreme, "max", a, b)


def product(dims: Iterable[Dim]) -> Dim:
    result: Dim = 1
    for dim in dims:
        result = mul(result, dim)
    return result


def total(dims: Iterable[Dim]) -> Dim:
    result: Dim = 0
    for dim in dims:
        result = add(result, dim)
    return result


def differ(a: Dim, b: Dim) -> bool:
    """Whether no values of the symbols make the two equal."""
    if isinstance(a, int) and isinstance(b, int):
        return a != b
    gap = sub(a, b)
    if not isinstance(gap, Expr):
        return bool(gap)
    last, constant = gap.terms[-1]
    if not last and constant % gcd(*(c for _, c in gap.terms[:-1])):
        return True
    return never_below(gap, 1, 0) or never_below(-gap, 1, 0)


def less(a: Dim, b: Dim, *, least: int = 0) -> bool | None:
    """Whether a < b for all values of the symbols from `least` up; None if that depends on them, or is not known."""
    if isinstance(a, int) and isinstance(b, int):
        return a < b
    gap = sub(b, a)
    if gap is None:
        return None
    return True if never_below(gap, 1, least) else False if never_below(-gap, 0, least) else None


def at_most(a: Dim, b: Dim, *, least: int = 0) -> bool | None:
    above = less(b, a, least=least)
    return None if above is None else not above


def unclamped(dim: Dim, count: Dim) -> Dim:
    """`dim` with each `max(n, 1)` as `n`, where `n` is a factor of `count`, the elements of a tensor that has some."""
    if not isinstance(dim, Expr) or not isinstance(count, Expr) or count.hidden:
        return dim

    def is_factor(n: Poly) -> bool:
        return isinstance(n, Expr) and mod(count, n) == 0 and bool(at_most(0, floordiv(count, n), least=1))

    def plain(atom: Atom) -> Dim:
        whole = Expr((((atom,), 1),))
        factors = filter(is_factor, atom.args) if atom.kind == "max" else ()
        return next((n for n in factors if all(other == n or at_most(other, 1) for other in atom.args)), whole)

    return total(mul(c, product(map(plain, monomial))) for monomial, c in dim.terms)


def is_known(dim: Dim) -> bool:
    """Whether it shows as anything but "?"."""
    return isinstance(dim, int) or (dim is not None and not dim.hidden)


def merge(a: Dim, b: Dim) -> Dim:
    """The better known of two dims that are required to be equal; the first, if they are known equally well."""
    if isinstance(a, int) or b is None:
        return a
    return b if a is None or isinstance(b, int) or (a.hidden and not b.hidden) else a


def show(dim: Dim) -> str:
    if isinstance(dim, int):
        return str(dim)
    return "?" if dim is None or dim.hidden else _written(dim)


_written = lru_cache(maxsize=4096)(write)


def to_json(dim: Dim) -> int | str | None:
    if isinstance(dim, int):
        return dim
    return None if dim is None or dim.hidden else _written(dim)


def evaluate(dim: Dim, bindings: Mapping[str, Dim]) -> Dim:
    """Puts values in for symbols. A symbol that `bindings` does not name stays."""
    if not isinstance(dim, Expr):
        return dim
    return total(mul(c, product(_evaluate_atom(atom, bindings) for atom in m)) for m, c in dim.terms)


def _evaluate_atom(atom: Atom, bindings: Mapping[str, Dim]) -> Dim:
    if atom.kind == "symbol":
        return bindings.get(atom.name, bindings.get(identifier(atom.name), symbol(atom.name, atom.hidden)))
    if atom.kind == "/":
        return None
    operation = floordiv if atom.kind == "//" else minimum if atom.kind == "min" else maximum
    result = evaluate(atom.args[0], bindings)
    for arg in atom.args[1:]:
        result = operation(result, evaluate(arg, bindings))
    return result


def symbols(dim: Dim) -> frozenset[str]:
    """The names of the visible symbols in a dim, as `show` writes them."""
    if not isinstance(dim, Expr):
        return frozenset()
    atoms = [atom for monomial, _ in dim.terms for atom in monomial]
    own = frozenset(identifier(atom.name) for atom in atoms if atom.kind == "symbol" and not atom.hidden)
    return own.union(*(symbols(arg) for atom in atoms for arg in atom.args))


def parse_dim(text: str) -> Dim:
    """Reads what `show` writes. Raises ValueError for anything else."""
    text = text.strip()
    if text == "?":
        return None
    if len(text) > MAX_TEXT:
        raise ValueError(f"a dim may have at most {MAX_TEXT} characters, but this one has {len(text)}")
    if text.isascii() and text.isdigit():
        dim = _limited(int(text))
    elif text.isidentifier():
        dim = symbol(identifier(text))
    else:
        dim = _parse_expression(text)
    if dim is None:
        raise ValueError(f"{text!r} divides by zero or is too large for a dim")
    return dim


def _parse_expression(text: str) -> Dim:
    import ast
    import warnings

    operators = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.FloorDiv: floordiv, ast.Mod: mod}

    def read(node: ast.expr) -> Dim:
        match node:
            case ast.Constant(value=int(value)) if not isinstance(value, bool):
                return _limited(value)
            case ast.Name(id=name):
                return symbol(identifier(name))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=inner):
                return mul(-1 if isinstance(sign, ast.USub) else 1, read(inner))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in operators:
                return operators[type(op)](read(left), read(right))
            case ast.Call(func=ast.Name(id="min" | "max" as name), args=[first, *others], keywords=[]) if others:
                result = read(first)
                for other in others:
                    result = (minimum if name == "min" else maximum)(result, read(other))
                return result
        raise ValueError

    try:
        with warnings.catch_warnings(action="ignore"):
            return read(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(f"{text!r} is no dim: use integers and names with + - * // %, min and max") from None
