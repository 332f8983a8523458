"""The token-level reader: one field, opening or closing at a time, however it is spelt or misspelt.

Offsets here, those of parse errors too, count from the start of the text.
"""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

from shapelens.syntax.proto import tokens
from shapelens.syntax.proto.runs import list_run
from shapelens.syntax.proto.schema import MessageType
from shapelens.syntax.proto.tokens import GAP, LOOSE_STRING, NUMBER, STRING, WORD, line_end, skip
from shapelens.syntax.tree import Field, ParseError


class Kind(Enum):
    LEAF = 0  # a scalar, or a list of scalars
    OPEN = 1  # of a message, or of a list of messages
    CLOSE = 2
    JUNK = 3
    END = 4


class Item(NamedTuple):
    kind: Kind
    start: int
    end: int
    name: str = ""
    bracket: str = ""  # empty where it is missing
    field: Field | None = None
    parse_error: ParseError | None = None
    reach: int = 0  # how far a string that lacks a quote was followed
    indent: int | None = None  # recovery's record of the column, for an item that begins its line


class _Value(NamedTuple):
    end: int
    parse_error: ParseError | None = None
    reach: int = 0


_NAME = re.compile(rf"({WORD}|\[{GAP}{WORD}(?:{GAP}[./]{GAP}[\w~%-]++)*+{GAP}\])({GAP}:)?")
_STRING = re.compile(STRING)
_BARE = re.compile(rf"(?:-{GAP})?(?:({NUMBER})|{WORD}(?!{GAP}[:{{<]))")

# Only damaged text needs these, so they are compiled on first use.
_JUNK = rf"{LOOSE_STRING}|[^\s{{}}<>\]#]++|[\s\S]"
_MALFORMED = r"""[-+.0-9][^\s{}<>\[\],;#"':]*+"""
_BAD_ESCAPE = rf"(?:[^\\]++|{tokens.ESCAPE})*+(\\.)"
_NO_OPENING_QUOTE = r"""[^\s"'{<\[#][^\s"]*+(?<!:)(?: [^"\r\n:#{}]{0,200}+)?"(?![^\s}>\],;#])"""
_AFTER_STRING = rf"(?<![ \t])[ \t]*+(?:[}}>\]]|[,;]?[ \t]*(?<=[\s,;])(?:#|{WORD}[ \t]*+[:{{<])|,[ \t]*$|$)"
_SWALLOWED_FIELD = r"""(?:\w ?: ?\[? ?|, ?)["']$"""
_LONGEST_MENDED_STRING = 1000


def read_item(text: str, pos: int, owner: MessageType, damaged: bool = False) -> Item:
    """The item at `pos`, inside a message of type `owner`.

    In a block known to be `damaged`, a string that looks sound may be taken as lacking a quote.
    """
    char = text[pos : pos + 1]
    if not char:
        return Item(Kind.END, pos, pos)
    if char in "}>]":
        return Item(Kind.CLOSE, pos, pos + 1, bracket=char)
    if char in "{<":
        return Item(Kind.OPEN, pos, pos + 1, bracket=char)
    head = _NAME.match(text, pos)
    if not head:
        end = _match_end(_JUNK, text, pos)
        reach = line_end(text, pos) if char in "\"'" and not _match_end(LOOSE_STRING, text, pos) else 0
        if reach - pos > _LONGEST_MENDED_STRING:
            end = reach
        parse_error = ParseError(pos, end, f"Expected a field name, but found {excerpt(text[pos:end])}")
        return Item(Kind.JUNK, pos, end, parse_error=parse_error, reach=reach)
    name = head[1] if char != "[" else "".join(re.sub(tokens.COMMENT, "", head[1]).split())
    start = skip(text, head.end())
    bracket = text[start : start + 1]
    if bracket in ("{", "<") or (bracket == "[" and text.startswith(("{", "<"), skip(text, start + 1))):
        return Item(Kind.OPEN, pos, start + 1, name, bracket)
    item = (
        _read_list(text, name, pos, start, damaged) if bracket == "[" else _read_scalar(text, name, pos, start, damaged)
    )
    if item and item.field and not head[2] and (item.field.children or not item.field.is_list):
        item = _without_colon(text, item, head.end(), start, owner)
    return item or _stump(name, pos, head.end(), bool(head[2]))


def excerpt(text: str) -> str:
    """A token as a message shows it."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _without_colon(text: str, item: Item, name_end: int, value: int, owner: MessageType) -> Item | None:
    """`name value`, unless the value is more likely the start of something else."""
    if line_end(text, name_end) < value or (text[value].isalpha() and not owner.holds(item.name, False)):
        return None
    parse_error = ParseError(
        item.start, name_end, f"Expected ':' after {excerpt(item.name)}", replacement=item.name + ":"
    )
    return item._replace(parse_error=parse_error)


def _stump(name: str, start: int, end: int, has_colon: bool) -> Item:
    wanted = "a value" if has_colon else "':' or '{'"
    parse_error = ParseError(start, end, f"Expected {wanted} after {excerpt(name)}")
    return Item(Kind.LEAF, start, end, name, field=Field(name, end - start, end - start, ""), parse_error=parse_error)


def _read_scalar(text: str, name: str, start: int, pos: int, damaged: bool) -> Item | None:
    value = _read_value(text, pos, damaged)
    if not value:
        return None
    field = Field(name, value.end - start, pos - start, _raw(text, pos, value))
    return Item(Kind.LEAF, start, value.end, name, field=field, parse_error=value.parse_error, reach=value.reach)


def _raw(text: str, pos: int, value: _Value) -> str:
    """A value as written; nothing for a lone quote or a number that cannot be read."""
    if value.parse_error and (value.end == pos + 1 or not (text[pos] in "\"'" or text[value.end - 1] == '"')):
        return ""
    return text[pos : value.end]


def _read_list(text: str, name: str, start: int, bracket: int, damaged: bool) -> Item:
    if run := list_run(text, name, start, bracket):
        return Item(Kind.LEAF, start, start + run.size, name, field=run)
    children: list[Field] = []
    offsets: list[int] = []
    parse_error, reach, comma = None, 0, False
    end = bracket + 1
    pos = skip(text, end)
    while value := _read_value(text, pos, damaged):
        if children and not comma:
            parse_error = parse_error or ParseError(
                end, end, "Expected ',' between the values of a list", replacement=","
            )
        children.append(Field(name, value.end - pos, 0, _raw(text, pos, value)))
        offsets.append(pos - start)
        parse_error, reach, end = parse_error or value.parse_error, max(reach, value.reach), value.end
        pos = skip(text, end)
        if comma := text.startswith(",", pos):
            end = pos + 1
            pos = skip(text, end)
    if text.startswith("]", pos):
        if comma:
            parse_error = parse_error or ParseError(end - 1, end, "A list cannot end with ','", replacement="")
        end = pos + 1
    else:
        parse_error = parse_error or ParseError(
            bracket, bracket + 1, f"The list of {excerpt(name)} lacks its closing ']'"
        )
    field = Field(name, end - start, bracket - start, None, children, offsets, is_list=True)
    return Item(Kind.LEAF, start, end, name, field=field, parse_error=parse_error, reach=reach)


def _read_value(text: str, pos: int, damaged: bool) -> _Value | None:
    if text.startswith(('"', "'"), pos):
        value = _read_string(text, pos, damaged)
        while not value.parse_error and text.startswith(('"', "'"), pos := skip(text, value.end)):
            value = _read_string(text, pos, damaged)
        return value
    if damaged and (end := _match_end(_NO_OPENING_QUOTE, text, pos)):
        return _Value(end, ParseError(pos, end, "This string lacks its opening quote", replacement='"' + text[pos:end]))
    if bare := _BARE.match(text, pos):
        if bare.end(1) - bare.start(1) <= tokens.MAX_NUMBER_LENGTH:
            return _Value(bare.end())
        message = f"A number can have at most {tokens.MAX_NUMBER_LENGTH} characters"
        return _Value(bare.end(), ParseError(pos, bare.end(), message, "limit-exceeded"))
    if end := _match_end(_MALFORMED, text, pos):
        return _Value(end, ParseError(pos, end, f"{excerpt(text[pos:end])} is not a number"))
    return None


def _read_string(text: str, pos: int, damaged: bool) -> _Value:
    sound = _STRING.match(text, pos)
    end = sound.end() if sound else _match_end(LOOSE_STRING, text, pos)
    if not end:
        return _unclosed(text, pos, line_end(text, pos))
    if damaged and _ends_at_next_string(text, pos, end):
        return _unclosed(text, pos, end - 1)
    if not sound and (escape := re.compile(_BAD_ESCAPE).match(text, pos, end)):
        message = f"'{escape[1]}' is not a valid escape"
        return _Value(end, ParseError(*escape.span(1), message, replacement="\\" + escape[1]))
    return _Value(end)


def _ends_at_next_string(text: str, pos: int, end: int) -> bool:
    """Whether this is `"a top: "` out of `name: "a top: "b"`."""
    if end - pos > _LONGEST_MENDED_STRING or text[end : end + 1] in " \t\r\n}>],;":
        return False
    return bool(re.search(_SWALLOWED_FIELD, text[pos:end]))


def _unclosed(text: str, pos: int, reach: int) -> _Value:
    """A string without its closing quote ends where what follows looks like fields or braces again."""
    message = "This string lacks its closing quote"
    if reach - pos > _LONGEST_MENDED_STRING:
        return _Value(reach, ParseError(pos, reach, message), reach)
    rest = re.compile(_AFTER_STRING).search(text, pos + 1, reach)
    end = rest.start() if rest else reach
    return _Value(end, ParseError(pos, end, message, replacement=text[pos:end] + text[pos]), reach)


def _match_end(pattern: str, text: str, pos: int) -> int:
    match = re.compile(pattern).match(text, pos)
    return match.end() if match else 0
