"""The expressions of a custom operator. Python's parser reads them into a tree of a few forms; nothing is compiled."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from shapelens.syntax.usage import UsageError, one_of

MAX_LENGTH = 500
MAX_PARTS = 200
MAX_NUMBER = 2**63

# With the least and the most arguments.
FUNCTIONS = {"min": (2, 64), "max": (2, 64), "floor": (1, 1), "ceil": (1, 1), "product": (1, 1), "len": (1, 1)}
_SIGNS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.And: "and", ast.Or: "or"},
}
_TRUTHS = {"true": 1, "false": 0}


class Term(NamedTuple):
    """`form` is "literal" or "name" with a `value`; else a sign, a function, "if" or "index" with `parts`."""

    form: str
    parts: tuple[Term, ...] = ()
    value: int | float | str = 0

    def names(self) -> Iterator[str]:
        if self.form == "name":
            yield str(self.value)
        for part in self.parts:
            yield from part.names()


def parse(text: str) -> Term:
    """Raises UsageError."""
    if len(text) > MAX_LENGTH:
        raise UsageError(f"an expression may have {MAX_LENGTH} characters, but this one has {len(text):,}")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(" ".join(text.split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        hint = "; write == to compare" if "=" in text and "==" not in text else ""
        raise UsageError(f"'{text}' is no expression{hint}") from None
    if sum(1 for _ in ast.walk(tree)) > MAX_PARTS:
        raise UsageError(f"an expression may have {MAX_PARTS} parts")
    return _term(tree)


def _term(node: ast.expr) -> Term:
    match node:
        case ast.Constant(value=int() | float() as number):
            if not abs(number) < MAX_NUMBER:
                raise UsageError("a number must be less than 2**63")
            return Term("literal", value=number)
        case ast.Constant(value=str(text)):
            return Term("literal", value=text)
        case ast.Name(id=name):
            return Term("literal", value=_TRUTHS[name]) if name in _TRUTHS else Term("name", value=name)
        case ast.UnaryOp(op=ast.USub(), operand=inner):
            return Term("-", (Term("literal"), _term(inner)))
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return _over("not", inner)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _SIGNS:
            return _over(_SIGNS[type(sign)], left, right)
        case ast.BoolOp(op=word, values=values):
            return _over(_SIGNS[type(word)], *values)
        case ast.Compare(left=left, ops=[comparison], comparators=[right]) if type(comparison) in _SIGNS:
            return _over(_SIGNS[type(comparison)], left, right)
        case ast.Compare(ops=[_, _, *_]):
            raise UsageError("compare two things at a time, as in '1 <= k and k <= h'")
        case ast.IfExp(test=test, body=then, orelse=otherwise):
            return _over("if", test, then, otherwise)
        case ast.Subscript(value=ast.Name() as whole, slice=index) if not isinstance(index, ast.Slice):
            return _over("index", whole, index)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            least, most = FUNCTIONS[one_of(name, FUNCTIONS, "function")]
            if not least <= len(arguments) <= most:
                raise UsageError(f"{name} takes {'one argument' if most == 1 else 'two or more arguments'}")
            return _over(name, *arguments)
    allowed = f"names, numbers, + - * / // %, comparisons, and, or, not, if-else, list[i] and {', '.join(FUNCTIONS)}"
    raise UsageError(f"'{ast.unparse(node)}' is not allowed; an expression has {allowed}")


def _over(form: str, *parts: ast.expr) -> Term:
    return Term(form, tuple(map(_term, parts)))
