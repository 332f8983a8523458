"""The value of a custom operator's expression. None is unknown, and so is whatever makes no sense, such as 1 // 0."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, TypeAlias

from shapelens.custom.expressions import Term
from shapelens.shapes import dims
from shapelens.shapes.dims import Dim, Expr, mul

MAX_LIST = 256
_FINEST = 100_000  # the float32 nearest to 0.1 is taken for a tenth


class Number(NamedTuple):
    """An exact fraction with a positive `bottom`. Truth is 1 or 0."""

    top: Dim
    bottom: int = 1


Value: TypeAlias = "Number | str | list[Value] | None"


def value_of(plain: object) -> Value:
    """From a dim, an attribute or a default."""
    if isinstance(plain, int | Expr):
        return Number(mul(plain, 1))
    if isinstance(plain, float) and math.isfinite(plain):
        return _number(*Fraction(plain).limit_denominator(_FINEST).as_integer_ratio())
    if isinstance(plain, list | tuple) and type(plain) in (list, tuple) and len(plain) <= MAX_LIST:
        return list(map(value_of, plain))
    return plain if isinstance(plain, str) else None


def listed(value: Value) -> list[Value] | None:
    """A repeated field with one value looks like a plain one, so either serves as the other."""
    return value if isinstance(value, list | None) else [value]


def _single(value: Value) -> Value:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def as_number(value: Value) -> Number:
    value = _single(value)
    return value if isinstance(value, Number) else Number(None)


def truth(value: Value) -> bool | None:
    top = as_number(value).top
    return False if top == 0 else True if dims.differ(top, 0) else None


def show(value: Value) -> str:
    if isinstance(value, Number):
        return dims.show(value.top) + (f"/{value.bottom}" if value.bottom > 1 else "")
    if isinstance(value, list):
        return f"[{', '.join(map(show, value))}]"
    return "?" if value is None else repr(value[:80])


def _number(top: Dim, bottom: Dim) -> Number:
    if not isinstance(bottom, int) or bottom == 0:
        return Number(None)
    common = (math.gcd(top, bottom) if isinstance(top, int) else 1) * (1 if bottom > 0 else -1)
    return Number(mul(dims.floordiv(top, common), 1), bottom // common)


def _verdict(decided: bool | None) -> Number:
    return Number(None if decided is None else int(decided))


def _all(truths: list[bool | None]) -> bool | None:
    return False if False in truths else None if None in truths else True


def _negated(decided: bool | None) -> bool | None:
    return None if decided is None else not decided


def equal(a: Value, b: Value) -> bool | None:
    a, b = _single(a), _single(b)
    if isinstance(a, str) and isinstance(b, str):
        return a == b
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and _all(list(map(equal, a, b)))
    return _negated(truth(_arithmetic("-", as_number(a), as_number(b))))


_SCALED: dict[str, Callable[[Dim, Dim], Dim]] = {
    **{"+": dims.add, "-": dims.sub, "%": dims.mod},
    **{"min": dims.minimum, "max": dims.maximum},
}
_ORDERS: dict[str, Callable[[Dim, Dim], bool | None]] = {
    **{"<": dims.less, "<=": dims.at_most},
    **{">": lambda a, b: dims.less(b, a), ">=": lambda a, b: dims.at_most(b, a)},
}


def _arithmetic(form: str, a: Number, b: Number) -> Number:
    left, right, bottom = mul(a.top, b.bottom), mul(b.top, a.bottom), mul(a.bottom, b.bottom)
    if form in _SCALED:
        return _number(_SCALED[form](left, right), bottom)
    if form in _ORDERS:
        return _verdict(_ORDERS[form](left, right))
    if form == "*":
        return _number(mul(a.top, b.top), bottom)
    return _number(left, right) if form == "/" else Number(dims.floordiv(left, right))


def _of_list(form: str, items: list[Value] | None, index: Number) -> Value:
    if items is None:
        return None
    if form == "len":
        return Number(len(items))
    if form == "product":
        return reduce(lambda a, b: _arithmetic("*", a, b), map(as_number, items), Number(1))
    position = index.top if index.bottom == 1 else None
    return items[position] if isinstance(position, int) and -len(items) <= position < len(items) else None


def evaluate(term: Term, names: Mapping[str, Value]) -> Value:
    form, parts = term.form, [evaluate(part, names) for part in term.parts]
    match form:
        case "literal":
            return value_of(term.value)
        case "name":
            return names.get(str(term.value))
        case "if":
            decided = truth(parts[0])
            return parts[1] if decided or parts[1] == parts[2] else None if decided is None else parts[2]
        case "and":
            return _verdict(_all(list(map(truth, parts))))
        case "or" | "not":
            none = _all([_negated(truth(part)) for part in parts])
            return _verdict(none if form == "not" else _negated(none))
        case "==" | "!=":
            return _verdict(equal(*parts) if form == "==" else _negated(equal(*parts)))
        case "floor" | "ceil":
            return Number((dims.floordiv if form == "floor" else dims.ceildiv)(*as_number(parts[0])))
        case "len" | "product" | "index":
            return _of_list(form, listed(parts[0]), as_number(parts[-1]))
    return reduce(lambda a, b: _arithmetic(form, a, b), map(as_number, parts))
