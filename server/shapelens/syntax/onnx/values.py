"""Numbers, strings, lists, types and the elements of tensors."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from shapelens.syntax.onnx import tokens
from shapelens.syntax.onnx.cursor import Cursor
from shapelens.syntax.onnx.tokens import BLANK, CLOSING_QUOTE, CONTAINERS, ELEMENTS, MAX_DEPTH, MAX_DIGITS, WORD
from shapelens.syntax.tree import Field

FLOATS = ("float", "double", "complex64", "complex128")  # the narrower ones are written as their bits
_INT64 = range(-(1 << 63), 1 << 63)
_RANGES = {"int64": _INT64, "uint32": range(1 << 64), "uint64": range(1 << 64)}
_INT32 = range(-(1 << 31), 1 << 31)
_NUMPY_NAMES = {"float32": "float", "float64": "double", "int": "int64"}
_MOST_SHARED = 4096

_WORD = re.compile(WORD)
_NUMBER = re.compile(tokens.NUMBER)
_NUMERAL = re.compile(r"-?[0-9](?:[\w.]|(?<=[eE])[+-])*+")
_WHOLE = re.compile(r"-?[0-9]++")
_LARGE = re.compile(r"#[^\r\n]*+|//[^\r\n]*+|(-?[0-9]{10,}+)")
_NEXT_ENTRY = re.compile(rf",\s*+{WORD}\s*+[:=]")
_PLAIN_TYPE = re.compile(rf"{WORD}\[[\w,? ]*+\]")
_REST_OF_ELEMENTS = re.compile(rf"(?:[^{{}}<>(),\s]++|\s++(?=\S)|,(?!\s*+{tokens.TYPE_START}))*+\}}?")

_types: dict[str, Field] = {}


@cache
def _pattern(source: str) -> re.Pattern[str]:
    """For the patterns that many files never need."""
    return re.compile(source)


def number(cursor: Cursor, *, whole: bool = False) -> bool:
    """Takes a number as an "int" or a "float" field."""
    start, sound = cursor.position, cursor.peek(_NUMBER)
    raw = sound or cursor.peek(_NUMERAL)
    is_whole, end = _WHOLE.fullmatch(raw), start + len(raw)
    if not raw:
        cursor.expected("a whole number" if whole else "a value")
        return False
    if len(raw) > MAX_DIGITS:
        cursor.fail(start, end, f"A number may have at most {MAX_DIGITS} characters", "limit-exceeded")
    elif not sound or (whole and not is_whole):
        cursor.fail(start, end, f"'{raw[:40]}' is not a {'whole ' * whole}number")
    elif whole and int(raw) not in _INT64:
        cursor.fail(start, end, "This number does not fit in 64 bits", "limit-exceeded")
    else:
        cursor.leaf("int" if is_whole else "float", raw)
        return True
    cursor.leaf("unreadable", raw)
    return True


def string(cursor: Cursor, body: str = tokens.OPEN_STRING) -> None:
    start, raw = cursor.position, cursor.peek(_pattern(body))
    if not raw:
        cursor.expected("a string in double quotes")
    elif _pattern(CLOSING_QUOTE).match(cursor.text, start + len(raw)):
        cursor.leaf("string", raw + '"')
    else:
        word = cursor.peek(_pattern(r'"[^\s,>\]}"]*+'))
        cursor.fail(start, start + len(word), "This string has no closing quote")
        # A header's string may have been searched far past the next item, and all that was seen must stay in its block.
        cursor.leaf("string", word if body == tokens.OPEN_STRING else raw)


def bracketed(cursor: Cursor, name: str, element: Callable[[], object]) -> None:
    """A list in square brackets, which may be empty."""
    opening = cursor.open()
    cursor.expect("[")
    if not cursor.sees("]"):
        element()
        while not cursor.peek(_NEXT_ENTRY) and (cursor.sees(",") or (name != "pairs" and cursor.peek(_NUMERAL))):
            cursor.expect(",")
            if not trailing_comma(cursor, "]"):
                element()
    cursor.expect("]", "',' or ']'")
    cursor.close(name, opening, is_list=True)


def trailing_comma(cursor: Cursor, closer: str) -> bool:
    """To be asked right after a comma."""
    found = cursor.sees(closer)
    if found:
        cursor.fail(cursor.end - 1, cursor.end, f"ONNX allows no comma before '{closer}'", mend="")
    return found


def pairs(cursor: Cursor, *, whole: bool, body: str = tokens.OPEN_STRING) -> None:
    """`["key": 1]` or `["key": "text"]`."""

    def pair() -> None:
        opening = cursor.open()
        string(cursor, body)
        cursor.expect(":")
        if whole:
            number(cursor, whole=True)
        else:
            string(cursor, body)
        cursor.close("pair", opening)

    bracketed(cursor, "pairs", pair)


def type_of(cursor: Cursor, depth: int = 0) -> Field | None:
    """A "type": its "element", then "dims" or the types inside it."""
    plain = cursor.peek(_PLAIN_TYPE)
    if known := _types.get(plain):
        cursor.add(known)
        return known
    opening, failures = cursor.open(), cursor.failures
    word = cursor.keyword("element", tokens.TYPE_WORDS, "a type", _NUMPY_NAMES.get(cursor.peek(_WORD)))
    if word in CONTAINERS:
        _content(cursor, word, depth)
    elif word and cursor.sees("[") and not cursor.at_node(any_outputs=False):
        bracketed(cursor, "dims", lambda: _dim(cursor))
    field = cursor.close("type", opening)
    if field and field.size == len(plain) and cursor.failures == failures:
        if len(_types) > _MOST_SHARED:
            _types.clear()
        _types[plain] = field
    return field


def _dim(cursor: Cursor) -> None:
    if cursor.sees("?"):
        cursor.leaf("symbol", "?")
    elif cursor.peek(_NUMERAL):
        number(cursor, whole=True)
    else:
        cursor.need_name("symbol", "a size, a name or '?'", any_outputs=False)


def _content(cursor: Cursor, container: str, depth: int) -> None:
    cursor.expect("(")
    if depth >= MAX_DEPTH:
        cursor.fail(cursor.end - 1, cursor.end, f"Types may nest at most {MAX_DEPTH} deep", "limit-exceeded")
        unclosed = 0
        while not cursor.done and not (cursor.sees(")") and not unclosed):
            unclosed += cursor.sees("(") - cursor.sees(")")
            cursor.skip()
    elif container == "opaque":
        while cursor.name("name") and (cursor.take(".") or cursor.take(",")):
            pass
    else:
        if container == "map":
            cursor.keyword("key", ELEMENTS, "an element type")
            cursor.expect(",")
        if container == "sparse_tensor" or not cursor.sees(")"):
            type_of(cursor, depth + 1)
    cursor.expect(")")


def payload(cursor: Cursor, declared: Field | None) -> None:
    """What may follow a tensor's type and name: its "elements", the "pairs" that say where they are, or nothing."""
    element = (declared.children[0].raw or "") if declared else ""
    dims = declared.children[-1] if declared and element in ELEMENTS else None
    if dims is None or (dims.is_list and {dim.name for dim in dims.children} != {"int"}):
        message = "A tensor with a value needs an element type, and a number for each dim"
        cursor.fail(cursor.end - 1, cursor.end, message)
    if cursor.sees("{"):
        _elements(cursor, element)
    elif cursor.sees("[") and not cursor.at_node(any_outputs=False):
        pairs(cursor, whole=False)


def _elements(cursor: Cursor, element: str) -> None:
    """One match checks them all."""
    text, start = cursor.text, cursor.position
    whole = element != "string" and element not in FLOATS
    one = tokens.INTEGER if whole else tokens.NUMBER if element in FLOATS else tokens.OPEN_STRING + CLOSING_QUOTE
    sound = cursor.peek(_pattern(rf"\{{(?:{BLANK}{one}(?:, ?{one}|{BLANK},{BLANK}{one})*+)?+"))
    cursor.move(start + len(sound))
    if cursor.take("}"):
        if whole:
            _check_range(cursor, start, element)
        name = "elements"
    elif cursor.sees((">", ")")) or cursor.peek(_pattern(rf",\s*+{tokens.TYPE_START}")):
        cursor.expected("'}'")
        name = "elements"
    else:
        _blame_element(cursor, element, first=len(sound) == 1)
        name = "unreadable"
    cursor.children.append(Field(name, cursor.end - start, 0, text[start : cursor.end]))
    cursor.offsets.append(start)


def _check_range(cursor: Cursor, start: int, element: str) -> None:
    allowed = _RANGES.get(element, _INT32)
    for match in _LARGE.finditer(cursor.text, start, cursor.end):
        if match[1] and int(match[1]) not in allowed:
            cursor.fail(*match.span(), f"This number does not fit in {element}", "limit-exceeded")
            return


def _blame_element(cursor: Cursor, element: str, *, first: bool) -> None:
    count = len(cursor.children)
    if not first and not cursor.take(","):
        cursor.expected("',' or '}'")
    elif not trailing_comma(cursor, "}"):
        if element == "string":
            string(cursor)
        else:
            number(cursor, whole=element not in FLOATS)
    del cursor.children[count:], cursor.offsets[count:]
    if rest := cursor.peek(_REST_OF_ELEMENTS).rstrip():
        cursor.move(cursor.position + len(rest))
