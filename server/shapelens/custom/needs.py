"""What a custom operator's conditions need of dims that leave them undecided."""

from collections.abc import Mapping
from itertools import product
from math import prod

from shapelens.custom.expressions import Term
from shapelens.custom.formulas import Value, as_number, evaluate, truth
from shapelens.shapes.dims import add, mul
from shapelens.shapes.requirements import Comparison, Requirement, is_proving, require

_MOST_CHOICES = 16
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_UNSTATED: Requirement = ()


def require_true(term: Term, names: Mapping[str, Value]) -> None:
    for requirement in _needs(term, names, True) if is_proving() else ():
        require(*requirement)


def require_equal(a: Value, b: Value) -> None:
    if is_proving():
        require(*_compared("==", a, b))


def _needs(term: Term, names: Mapping[str, Value], wanted: bool) -> list[Requirement]:
    """All that must hold for the term to be true, or false. A term that is decided has been seen to by its rule."""
    if truth(evaluate(term, names)) is not None:
        return []
    if term.form == "not":
        return _needs(term.parts[0], names, not wanted)
    if term.form in ("and", "or"):
        parts = [_needs(part, names, wanted) for part in term.parts if truth(evaluate(part, names)) is None]
        if (term.form == "and") == wanted:
            return [requirement for part in parts for requirement in part]
        if prod(map(len, parts)) > _MOST_CHOICES:
            return [_UNSTATED]
        return [sum(choices, ()) if all(choices) else _UNSTATED for choices in product(*parts)]
    if term.form in _OPPOSITE:
        a, b = (evaluate(part, names) for part in term.parts)
        return [_compared(term.form if wanted else _OPPOSITE[term.form], a, b)]
    return [_UNSTATED]


def _compared(sign: str, first: Value, second: Value) -> Requirement:
    x, y = as_number(first), as_number(second)
    a, b = mul(x.top, y.bottom), mul(y.top, x.bottom)
    if a is None or b is None:
        return _UNSTATED
    above, under = Comparison(">=", a, add(b, 1)), Comparison(">=", b, add(a, 1))
    loose = {"==": Comparison("==", a, b), ">=": Comparison(">=", a, b), "<=": Comparison(">=", b, a)}
    return (loose[sign],) if sign in loose else {">": (above,), "<": (under,), "!=": (above, under)}[sign]
