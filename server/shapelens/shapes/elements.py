"""Arithmetic on single elements of small tensors. An element is a number, an expression, or None for unknown."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from shapelens.shapes import dims
from shapelens.shapes.dims import Dim, Expr
from shapelens.shapes.dtypes import INTEGER_BITS, integer_range, is_float, round_float
from shapelens.shapes.expr import compound, lone_atom
from shapelens.shapes.simplify import absorbed
from shapelens.shapes.tensor import Element

COMPARISONS = frozenset({"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"})

# A size times a float is exact only while the float has few bits; 10 * 0.7 rounds up to 7 in float32.
_FINEST_FRACTION = 1024
_LARGEST_EXACT = 2**24
_LARGEST_POWER = 64


def convert(element: Element, dtype: str | None) -> Element:
    """The element as `dtype` holds it. NaN becomes unknown, because it would not equal itself."""
    if element is None or element != element:
        return None
    if isinstance(element, str):
        return None if dtype == "bool" or dtype in INTEGER_BITS or is_float(dtype) else element
    if dtype == "bool":
        return _not_equal(element, 0)
    if dtype is None:
        return element
    if dtype in INTEGER_BITS:
        return _to_integer(element, dtype)
    if isinstance(element, Expr):
        return element if dtype in ("float32", "float64") else None
    if is_float(dtype):
        return float(element) if element in (0, 1) else round_float(dtype, element)
    return element


def _to_integer(element: int | float | Expr, dtype: str) -> Element:
    low, high = integer_range(dtype)
    if isinstance(element, Expr):
        return dims.truncdiv(*_fraction(element)) if INTEGER_BITS[dtype] >= 32 else None
    if isinstance(element, float):
        return int(element) if low - 1 < element < high + 1 else None  # C leaves an overflow undefined
    return (element - low) % (high - low + 1) + low


def _fraction(element: Element) -> tuple[Dim, Dim]:
    """Numerator and denominator, or None twice."""
    if isinstance(element, float):
        if abs(element) <= _LARGEST_EXACT and element.as_integer_ratio()[1] <= _FINEST_FRACTION:
            return element.as_integer_ratio()
        return None, None
    if element is None or isinstance(element, str):
        return None, None
    atom = lone_atom(element)
    return (atom.args[0], atom.args[1]) if atom is not None and atom.kind == "/" else (element, 1)


def as_dim(element: Element) -> Dim:
    """The element, if it is a whole number or a size."""
    if isinstance(element, int):
        return int(element)
    if isinstance(element, float):
        return int(element) if element.is_integer() else None
    top, bottom = _fraction(element)
    return top if bottom == 1 else None


def _ratio(top: Dim, bottom: Dim) -> Element:
    if top is None or bottom is None or bottom == 0:
        return None
    if dims.mod(top, bottom) == 0:
        return dims.floordiv(top, bottom)
    return top / bottom if isinstance(top, int) and isinstance(bottom, int) else compound("/", top, bottom)


def _fractional(op: str, a: Element, b: Element) -> Element:
    """Keeps `ceil(h / 7)` and `floor(h * 0.5)` exact. A fraction that a float has rounded takes no further part."""
    (p, q), (r, s) = _fraction(a), _fraction(b)
    if not all(isinstance(bottom, int) and bottom.bit_count() == 1 for bottom in (q, s)):
        return None
    if op == "mul":
        return _ratio(dims.mul(p, r), dims.mul(q, s))
    if op == "truediv":
        return _ratio(dims.mul(p, s), dims.mul(q, r))
    return _ratio(_ON_DIMS[op](dims.mul(p, s), dims.mul(r, q)), dims.mul(q, s))


def _sum(a: Dim, b: Dim) -> Dim:
    result = dims.add(a, b)
    return absorbed(result) if isinstance(result, Expr) else result


def _power(base: Dim, exponent: Dim) -> Dim:
    return dims.product([base] * exponent) if isinstance(exponent, int) and 0 <= exponent <= _LARGEST_POWER else None


def _equal(a: Element, b: Element) -> bool | None:
    if a is None or b is None:
        return None
    if a == b or not (isinstance(a, Expr) or isinstance(b, Expr)):
        return a == b
    return False if _less(a, b) or _less(b, a) or dims.differ(as_dim(a), as_dim(b)) else None


def _less(a: Element, b: Element) -> bool | None:
    if isinstance(a, int | float) and isinstance(b, int | float):
        return a < b
    return dims.less(as_dim(a), as_dim(b), least=1)


def _not(a: Element) -> bool | None:
    return not a if isinstance(a, int) else None


def _not_equal(a: Element, b: Element) -> bool | None:
    return _not(_equal(a, b))


def _and(a: Element, b: Element) -> bool | None:
    return False if a == 0 or b == 0 else True if isinstance(a, int) and isinstance(b, int) else None


def _where(condition: Element, a: Element, b: Element) -> Element:
    if isinstance(condition, int):
        return a if condition else b
    return a if a == b else None


_LOGIC: dict[str, Callable[..., Element]] = {
    "equal": _equal,
    "not_equal": _not_equal,
    "less": _less,
    "less_equal": lambda a, b: _not(_less(b, a)),
    "greater": lambda a, b: _less(b, a),
    "greater_equal": lambda a, b: _not(_less(a, b)),
    "not": _not,
    "and": _and,
    "or": lambda a, b: _not(_and(_not(a), _not(b))),
    "xor": _not_equal,
    "where": _where,
}
_ON_DIMS: dict[str, Callable[..., Dim]] = {
    "add": _sum,
    "sub": dims.sub,
    "mul": dims.mul,
    "floordiv": dims.floordiv,
    "truncdiv": dims.truncdiv,
    "mod": dims.mod,
    "fmod": lambda a, b: dims.sub(a, dims.mul(b, dims.truncdiv(a, b))),
    "min": dims.minimum,
    "max": dims.maximum,
    "pow": _power,
    "neg": lambda a: dims.sub(0, a),
    "abs": lambda a: dims.maximum(a, dims.sub(0, a)),
    "sign": lambda a: dims.maximum(dims.minimum(a, 1), -1),
    "floor": lambda a: a,
    "ceil": lambda a: a,
    "round": lambda a: a,
}
_ON_FLOATS: dict[str, Callable[..., float]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "truediv": operator.truediv,
    "floordiv": lambda a, b: math.floor(a / b),
    "truncdiv": lambda a, b: math.trunc(a / b),
    "mod": operator.mod,
    "fmod": math.fmod,
    "min": min,
    "max": max,
    "pow": math.pow,
    "neg": operator.neg,
    "abs": abs,
    "sign": lambda a: (a > 0) - (a < 0),
    "floor": math.floor,
    "ceil": math.ceil,
    "round": round,
    "sqrt": math.sqrt,
}


def apply(op: str, dtype: str | None, *args: Element) -> Element:
    """An operation of the tables above, as an element of `dtype`.

    "div" truncates integers; "fmod" has the dividend's sign.
    """
    if op in _LOGIC:
        return _LOGIC[op](*args)
    if op == "div":
        if dtype is None:
            return None
        op = "truediv" if is_float(dtype) else "truncdiv"
    return convert(_compute(op, is_float(dtype), args), dtype)


def _compute(op: str, floating: bool, args: tuple[Element, ...]) -> Element:
    if all(isinstance(arg, int | float) for arg in args):
        if op in _ON_DIMS and not floating and all(isinstance(arg, int) for arg in args):
            return _ON_DIMS[op](*args)
        try:
            return _ON_FLOATS[op](*args)
        except (ArithmeticError, ValueError):
            return None
    if op == "truediv" or (floating and op in ("add", "sub", "mul")):
        return _fractional(op, *args)
    if op in ("floor", "ceil"):
        return (dims.floordiv if op == "floor" else dims.ceildiv)(*_fraction(args[0]))
    return _ON_DIMS[op](*map(as_dim, args)) if op in _ON_DIMS else None
