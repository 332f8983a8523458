"""Printed shapes: `float_type, {2, 3}, {3, 1}`, `dynamic, float_type, {[1..4], 3}` and `[shape, shape]`.

A shape's field holds "dynamic", "type", "lens" and "strides". A tuple is a list of shapes.
"""

from __future__ import annotations

import re

from shapelens.syntax.migraphx.cursor import MAX_DEPTH, Broken, Cursor, leaf, too_deep
from shapelens.syntax.tree import Field

MAX_DIGITS = 40
_WORD = re.compile(r"[A-Za-z_]\w*+")
_LONG_NUMBER = re.compile(rf"(?<!\d)\d{{{MAX_DIGITS + 1},}}")


def parse_shape(text: str, start: int = 0, depth: int = 0) -> Field:
    """The shape that starts at `start`. Raises Broken."""
    cursor = Cursor(text, start)
    if cursor.sees("["):
        return _tuple(cursor, depth)
    dynamic = _word(cursor) == "dynamic"
    if dynamic:
        cursor.add(leaf("dynamic", "dynamic"))
        _comma(cursor, "a type")
    cursor.add(leaf("type", _word(cursor)))
    for name in ("lens",) if dynamic else ("lens", "strides"):
        _comma(cursor, f"the {name}")
        cursor.add(leaf(name, _numbers(cursor, name)))
    return cursor.field("shape", start)


def _tuple(cursor: Cursor, depth: int) -> Field:
    start = cursor.position
    if depth == MAX_DEPTH:
        raise too_deep(start)
    cursor.skip("[")
    cursor.add(parse_shape(cursor.text, cursor.position, depth + 1))
    while cursor.skip(","):
        cursor.add(parse_shape(cursor.text, cursor.position, depth + 1))
    if not cursor.sees("]"):
        raise cursor.expected("']' after a tuple's shapes")
    field = cursor.field("shape", start, is_list=True)
    field.size = cursor.position + 1 - start
    return field


def _word(cursor: Cursor) -> str:
    word = _WORD.match(cursor.text, cursor.position)
    if word is None:
        raise cursor.expected("a type such as float_type")
    return word[0]


def _comma(cursor: Cursor, following: str) -> None:
    if not cursor.skip(","):
        raise cursor.expected(f"',' and {following}")


def _numbers(cursor: Cursor, name: str) -> str:
    if not cursor.sees("{"):
        raise cursor.expected(f"the {name} in braces")
    raw = cursor.group()
    if long := _LONG_NUMBER.search(raw):
        start, end = (cursor.position + offset for offset in long.span())
        raise Broken(start, end, f"A number may have at most {MAX_DIGITS} digits", "limit-exceeded")
    return raw
