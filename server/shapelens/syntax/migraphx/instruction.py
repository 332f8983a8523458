"""One instruction: `NAME = OP[KEY=VALUE,...](INPUT,...), [MODULE, ...] -> SHAPE`.

Its field holds those that are written of "name", "op", "parameter", "attributes", "values", "inputs", "modules",
"shape" and "suffix". Attributes and shapes repeat to the letter, so equal text shares one field.
"""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate

from shapelens.syntax.migraphx.cursor import Broken, Cursor, items, leaf, moved
from shapelens.syntax.migraphx.shapes import parse_shape
from shapelens.syntax.tree import Field, ParseError

_PLAIN_NAME = re.compile(r"([^\s=\[(]++)\s*+=")
_PLAIN_LIST = re.compile(r"\((?:[^\s\[\](){},]++,)*+[^\s\[\](){},]++\)")
_EQUALS = re.compile(r"\s=(?!\S)")
_OP = re.compile(r"@param(?=:)|(?:[^\s\[\](){},=#-]++|-(?!>))++")
_PARAMETER_END = re.compile(r"->|\s#|$")
_KEY = re.compile(r"([A-Za-z_]\w*+)\s*+=\s*+")
_MODULES = re.compile(r",\s*+(?=\[)")
_SUFFIX = re.compile(r"(?:,\s*+target_id\s*+=\s*+\d++\s*+)?(?::\s*+[\d.e+-]++ms[^#]*+)?(?:#.*+)?")
_SHAPE_END = re.compile(r"[:#]|,\s*+target_id|$")


def parse_instruction(line: str) -> tuple[Field | None, ParseError | None]:
    """What can be read of a line that has no blanks around it, and its first fault."""
    name, equals = split_name(line)
    if not name:
        return None, ParseError(0, len(line), "Expected an instruction, such as '@1 = relu(x)', or a module's header")
    cursor, parse_error = Cursor(line), None
    cursor.add(leaf("name", name))
    cursor.move(equals)
    try:
        _operation(cursor)
        _result(cursor)
    except Broken as broken:
        parse_error = broken.parse_error
        _rescue(cursor)
    return Field(name, len(line), equals, None, cursor.children, cursor.offsets), parse_error


def split_name(line: str) -> tuple[str, int]:
    """An instruction's name, empty if there is none, and the offset after its `=`."""
    if plain := _PLAIN_NAME.match(line):
        return plain[1], plain.end()
    # A parameter keeps the name that it had in the model, whatever that holds.
    equals = _EQUALS.search(line)
    return (line[: equals.start()].rstrip(), equals.end()) if equals else ("", 0)


def _operation(cursor: Cursor) -> None:
    op = _OP.match(cursor.text, cursor.position)
    if op is None:
        raise cursor.expected("an operator")
    cursor.add(_operator(op[0]))
    if op[0] == "@param":
        _parameter(cursor)
        return
    if cursor.sees("["):
        _attributes(cursor)
    if op[0] == "@literal" and cursor.sees("{"):
        cursor.add(leaf("values", cursor.group()))
    if cursor.sees("("):
        _names(cursor, "inputs")
    if comma := _MODULES.match(cursor.text, cursor.position):
        cursor.move(comma.end())
        _names(cursor, "modules")


@lru_cache(maxsize=1024)
def _operator(op: str) -> Field:
    return leaf("op", op)


def _parameter(cursor: Cursor) -> None:
    colon = cursor.skip(":")
    end = _PARAMETER_END.search(cursor.text, cursor.position)
    name = cursor.text[cursor.position : end and end.start()].rstrip()
    if not (colon and name):
        raise cursor.expected("the parameter's name, as in '@param:x'")
    cursor.add(leaf("parameter", name))


def _names(cursor: Cursor, kind: str) -> None:
    text = cursor.group()
    if _PLAIN_LIST.fullmatch(text):
        words = text[1:-1].split(",")
        offsets = list(accumulate([len(word) + 1 for word in words[:-1]], initial=1))
        cursor.add(Field(kind, len(text), 0, None, [Field(kind, len(word), 0, word) for word in words], offsets, True))
        return
    names = items(text)
    for offset, name in names:
        if not name:
            start = cursor.position + offset
            raise Broken(start, start + 1, f"Expected a name, but found '{text[offset]}'")
    children = [leaf(kind, name) for _, name in names]
    cursor.add(Field(kind, len(text), 0, None, children, [offset for offset, _ in names], True))


def _attributes(cursor: Cursor) -> None:
    text = cursor.group()
    try:
        cursor.add(_shared_attributes(text))
    except Broken as broken:
        broken.parse_error = moved(broken.parse_error, cursor.position)
        raise


@lru_cache(maxsize=4096)
def _shared_attributes(text: str) -> Field:
    """A value runs to the next `,key=`, since a shape holds bare commas."""
    spans: dict[str, list[int]] = {}
    last: list[int] = []
    for offset, part in items(text):
        if key := _KEY.match(part):
            if key[1] in spans:
                raise Broken(offset, offset + len(key[1]), f"'{key[1]}' is given twice", "duplicate-field")
            last = spans[key[1]] = [offset, offset + key.end(), offset + len(part)]
        elif part and not last:
            raise Broken(offset, offset + len(part), "Expected an attribute, such as 'axis=1'")
        elif part:
            last[2] = offset + len(part)
    children = [Field(name, end - start, value - start, text[value:end]) for name, (start, value, end) in spans.items()]
    return Field("attributes", len(text), 0, None, children, [span[0] for span in spans.values()])


def _result(cursor: Cursor) -> None:
    arrow = cursor.skip("->")
    if arrow:
        _shape(cursor)
    if cursor.position == len(cursor.text):
        return
    if not _SUFFIX.fullmatch(cursor.text, cursor.position):
        raise cursor.expected("the end of the line" if arrow else "'->' and a shape, or the end of the line")
    cursor.add(leaf("suffix", cursor.text[cursor.position :]))


def _shape(cursor: Cursor) -> None:
    end = _SHAPE_END.search(cursor.text, cursor.position)
    try:
        cursor.add(_shared_shape(cursor.text[cursor.position : end and end.start()]))
    except Broken:
        cursor.add(parse_shape(cursor.text, cursor.position))  # again, for the fault's place in the line


_shared_shape = lru_cache(maxsize=4096)(parse_shape)


def _rescue(cursor: Cursor) -> None:
    """Takes the shape of a line that is broken before it, so that later instructions keep theirs."""
    arrow = cursor.text.find("->", cursor.position)
    if arrow >= 0 and cursor.children[-1].name != "shape":
        cursor.move(arrow + 2)
        with suppress(Broken):
            _shape(cursor)
