"""What stands before a graph's nodes: the header, and the lists of inputs, outputs and value infos."""

from __future__ import annotations

import re
from collections.abc import Mapping

from shapelens.syntax.onnx import tokens, values
from shapelens.syntax.onnx.cursor import Cursor
from shapelens.syntax.onnx.tokens import BLANK, TYPE_WORDS, WORD

# The sections of a graph. The declarations of the first three are fields of the same names.
INPUT, OUTPUT, INFO, NODES = "input", "output", "info", "nodes"
_CLOSERS = {INPUT: ")", OUTPUT: ")", INFO: ">"}
_ENDS = {INPUT: (")", "=>", "{"), OUTPUT: (")", "<", "{"), INFO: (">", "{")}

_WORD = re.compile(WORD)
_KEY = re.compile(tokens.KEY)
_TYPE_START = re.compile(tokens.TYPE_START)
_MISSPELT_TYPE = re.compile(rf"{WORD}(?:\[|,\s*+[0-9?]|[ \t]++\w++\s*+[,)>])")
_BARE_NAME = re.compile(rf"{WORD}{BLANK}[,)]")
_ELEMENTS = re.compile(r"\{\s*+[-0-9]")
_INNER_BRACKET = re.compile(r'\)\s*+[\w",)]')
_GRAPH_START = re.compile(rf'(?:{WORD}|"[^"\r\n]*+")\s*+[(<]')


def at_header(cursor: Cursor) -> bool:
    return cursor.sees("<") or bool(cursor.peek(_KEY))


def header(cursor: Cursor, keys: Mapping[str, str]) -> None:
    """A "header" of entries, each a "key" and a value."""
    opening = cursor.open()
    cursor.expect("<")
    while True:
        failures = cursor.failures
        _entry(cursor, keys)
        more = cursor.take(",") and not values.trailing_comma(cursor, ">")
        if not more and not cursor.sees(">"):
            cursor.expected("',' or '>'")
        if cursor.failures > failures:
            cursor.skip_until(lambda: cursor.sees(">") or cursor.peek(_KEY) or cursor.peek(_GRAPH_START))
            more = bool(cursor.peek(_KEY))
        if not more:
            break
    cursor.expect(">")
    cursor.close("header", opening)


def _entry(cursor: Cursor, keys: Mapping[str, str]) -> None:
    if cursor.peek(_GRAPH_START):
        cursor.expected("a key of this header")
        return
    opening = cursor.open()
    holds = keys.get(cursor.keyword("key", keys, "a key of this header"))
    cursor.expect(":")
    if holds == "int":
        values.number(cursor, whole=True)
    elif holds == "string":
        values.string(cursor, tokens.OPEN_PROSE)
    elif holds == "ints by name":
        values.pairs(cursor, whole=True, body=tokens.OPEN_DOMAIN)
    elif holds:
        values.pairs(cursor, whole=False, body=tokens.OPEN_PROSE)
    cursor.close("entry", opening)


def has_ended(cursor: Cursor, section: str) -> bool:
    if cursor.quiet and cursor.peek(_INNER_BRACKET):  # it closes a type that could not be read
        return False
    return cursor.done or cursor.sees(_ENDS[section]) or cursor.at_node(any_outputs=False)


def leave(cursor: Cursor, section: str) -> str:
    """Reads the brackets between a list and what follows it, and tells which section that is."""
    cursor.expect(_CLOSERS[section])
    if section == INPUT:
        if not cursor.expect("=>") and cursor.sees(("=", ">")):
            cursor.skip()
        cursor.expect("(")
        return OUTPUT
    if section == OUTPUT and cursor.take("<"):
        return INFO
    if section == OUTPUT and cursor.peek(_TYPE_START):
        cursor.expected("'<'")
        return INFO
    cursor.expect("{")
    return NODES


def declaration(cursor: Cursor, section: str, *, in_function: bool = False) -> None:
    """A "type" if it has one, a "name", and an initializer's "equals" and payload; then the comma after them."""
    opening, failures, word = cursor.open(), cursor.failures, cursor.peek(_WORD)
    typed = word in TYPE_WORDS and not (in_function and cursor.peek(_BARE_NAME))
    if typed:
        cursor.quiet = False
    declared = values.type_of(cursor) if typed or cursor.peek(_MISSPELT_TYPE) else None
    cursor.need_name("name", "a name", any_outputs=False)
    if section != OUTPUT and not in_function:
        if cursor.sees("=") and not cursor.sees("=>"):
            cursor.leaf("equals", "=")
            values.payload(cursor, declared)
        elif cursor.peek(_ELEMENTS):
            cursor.expected("'='")
            cursor.skip()
    cursor.close(section, opening)
    closer = _CLOSERS[section]
    if cursor.take(","):
        values.trailing_comma(cursor, closer)
    elif not cursor.sees(closer):
        cursor.expected(f"',' or '{closer}'")
    if cursor.position == opening[1]:
        cursor.skip()
    if cursor.failures > failures:
        cursor.skip_until(lambda: cursor.peek(_TYPE_START) or has_ended(cursor, section))
