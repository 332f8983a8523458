"""Nodes, with their attributes and the graphs inside those, and functions.

A node's field holds a "label", each "output", each part of a "domain", the "op", an "overload", "attributes" and each
"input". It bears the text of its first part as its name, and its value is the call.
"""

from __future__ import annotations

import re

from shapelens.syntax.onnx import signature, tokens, values
from shapelens.syntax.onnx.cursor import Cursor
from shapelens.syntax.onnx.tokens import ATTRIBUTE_START, BLANK, MAX_DEPTH, WORD
from shapelens.syntax.tree import Field

_MOST_SHARED = 4096
_LARGEST_SHARED = 1024  # characters of a list of attributes

_WORD = re.compile(WORD)
_NUMBER = re.compile(tokens.NUMBER)
_BARE_LIST = re.compile(rf"{tokens.NUMBER}\s*+(?:\]|,\s*+[-0-9])")
_ATTRIBUTE_START = re.compile(ATTRIBUTE_START)
_GRAPH_END = re.compile(rf">|,\s*+{ATTRIBUTE_START}")
_FUNCTION_START = re.compile(rf"<\s*+{tokens.KEY}")
_SIGNATURE = re.compile(rf'(?:{WORD}|"[^"\r\n]*+"){BLANK}[(<]')
_BARE_SIGNATURE = re.compile(rf"{WORD}\s*+(?:\)|{tokens.TYPE_START})")
_PLAIN = rf'(?:{WORD}|"[^"\\\r\n,)>=]*+")'
_PLAIN_NAME = re.compile(_PLAIN)
_NAMES = rf"{_PLAIN}(?:, ?{_PLAIN})*+"
_USUAL_NODE = re.compile(
    rf"(?:\[({_PLAIN})\] ?)?+({_NAMES}) ?= ?({WORD}) ?(<[^<>\r\n]{{1,{_LARGEST_SHARED}}}+>)?+ ?\(({_NAMES})?+\)"
    rf"(?!{BLANK}(?:<|{ATTRIBUTE_START}))"
)

_attribute_lists: dict[str, Field] = {}


def at_function(cursor: Cursor) -> bool:
    return bool(cursor.peek(_FUNCTION_START))


def has_ended(cursor: Cursor) -> bool:
    """Whether a list of nodes ends here, with or without its brace."""
    if cursor.done or cursor.sees("}"):
        return True
    return cursor.sees(("<", ">", ",")) and (at_function(cursor) or bool(cursor.depth and cursor.peek(_GRAPH_END)))


def node(cursor: Cursor) -> None:
    """Reads one node. After an error it goes on to where the next one starts."""
    if _usual_node(cursor):
        return
    opening, failures = cursor.open(), cursor.failures
    if cursor.quiet and cursor.at_node():
        cursor.quiet = False
    _any_node(cursor)
    field = cursor.close("", opening)
    if field and field.children:
        size = field.offsets[0] + field.children[0].size + (field.children[0].name == "label")
        field.name = cursor.text[opening[1] : opening[1] + size]
        parts = zip(field.children, field.offsets, strict=True)
        field.value_start = next((offset for part, offset in parts if part.name in ("domain", "op")), size)
    if cursor.failures > failures:
        _recover(cursor, opening[1])


def _usual_node(cursor: Cursor) -> bool:
    """Takes a node on one line, with plain names and attributes that have been read before, in one match."""
    text, start = cursor.text, cursor.position
    match = _USUAL_NODE.match(text, start)
    if match is None:
        return False
    label, _, op, listed, inputs = match.groups()
    attributes = _attribute_lists.get(listed) if listed else None
    if listed and attributes is None:
        return False
    children, offsets = ([Field("label", len(label), 0, label)], [1]) if label else ([], [])
    for name in _PLAIN_NAME.finditer(text, *match.span(2)):
        children.append(Field("output", len(name[0]), 0, name[0]))
        offsets.append(name.start() - start)
    call = match.start(3) - start
    children.append(Field("op", len(op), 0, op))
    offsets.append(call)
    if attributes:
        children.append(attributes)
        offsets.append(match.start(4) - start)
    for name in _PLAIN_NAME.finditer(text, *match.span(5)) if inputs else ():
        children.append(Field("input", len(name[0]), 0, name[0]))
        offsets.append(name.start() - start)
    cursor.add(
        Field(f"[{label}]" if label else children[0].raw or "", match.end() - start, call, None, children, offsets)
    )
    cursor.quiet = False
    return True


def _any_node(cursor: Cursor) -> None:
    start = cursor.position
    if cursor.take("["):
        cursor.name("label")
        cursor.expect("]")
    _names(cursor, "output")
    if cursor.take("]"):
        cursor.fail(cursor.end - 1, cursor.end, "This ']' has no opening '['")
        if cursor.children and cursor.children[-1].raw:
            cursor.children[-1].name = "label"
        _names(cursor, "output")
    if cursor.position == start and not cursor.sees("="):
        cursor.expected("a node or '}'")
        return
    cursor.expect("=", "',' or '='")
    if not _operator(cursor):
        return
    has_attributes = _attributes_if_any(cursor)
    cursor.expect("(")
    _names(cursor, "input")
    cursor.expect(")", "',' or ')'")
    if not has_attributes:
        _attributes_if_any(cursor)


def _names(cursor: Cursor, field: str) -> None:
    """A comma with nothing before it leaves a slot empty; one with nothing after it means nothing."""
    while field == "output" or not cursor.at_node():
        if cursor.sees(","):
            cursor.leaf(field, "")
        elif not cursor.name(field):
            return
        if not cursor.take(","):
            return


def _operator(cursor: Cursor) -> bool:
    while cursor.need_name("op", "an operator"):
        if not cursor.take("."):
            if cursor.take(":"):
                cursor.need_name("overload", "the name of an overload")
            return True
        cursor.children[-1].name = "domain"
    return False


def _recover(cursor: Cursor, start: int) -> None:
    if cursor.position == start:
        cursor.skip()
    unclosed = 0
    while not cursor.done and not at_function(cursor):
        if not unclosed and (cursor.sees("}") or cursor.at_node()):
            return
        before = cursor.position
        cursor.skip()
        if cursor.end == before + 1:
            unclosed += {"{": 1, "}": -1}.get(cursor.text[before], 0)


def _attributes_if_any(cursor: Cursor) -> bool:
    found = not at_function(cursor) if cursor.sees("<") else bool(cursor.peek(_ATTRIBUTE_START))
    if found:
        _attributes(cursor)
    return found


def _attributes(cursor: Cursor, *, optional_values: bool = False) -> None:
    opening, failures = cursor.open(), cursor.failures
    cursor.expect("<")
    _attribute(cursor, optional_values)
    while cursor.sees(",") or cursor.peek(_ATTRIBUTE_START):
        cursor.expect(",")
        if not values.trailing_comma(cursor, ">"):
            _attribute(cursor, optional_values)
    cursor.expect(">", "',' or '>'")
    field = cursor.close("attributes", opening)
    if field and field.size <= _LARGEST_SHARED and cursor.failures == failures and not optional_values:
        text = cursor.text[opening[1] : cursor.end]
        if len(_attribute_lists) > _MOST_SHARED:
            _attribute_lists.clear()
        if "=>" not in text:
            cursor.children[-1] = _attribute_lists.setdefault(text, field)


def _attribute(cursor: Cursor, optional_value: bool) -> None:
    """A "name", a "kind" if it has one, and a value."""
    opening = cursor.open()
    if cursor.need_name("name", "an attribute") and (not optional_value or cursor.sees((":", "="))):
        if cursor.take(":"):
            cursor.keyword("kind", tokens.KINDS, "a type of attribute")
        cursor.expect("=")
        if (cursor.sees("[") and not cursor.at_node()) or cursor.peek(_BARE_LIST):
            values.bracketed(cursor, "list", lambda: _value(cursor))
        else:
            _value(cursor)
    cursor.close("attribute", opening)


def _value(cursor: Cursor) -> None:
    opening, word = cursor.open(), cursor.peek(_WORD)
    if cursor.at_node():
        cursor.expected("a value")
    elif word in tokens.TYPE_WORDS:
        declared = values.type_of(cursor)
        if (not cursor.at_node() and cursor.name("name")) or cursor.sees(("{", "=")):
            cursor.take("=")
            values.payload(cursor, declared)
            cursor.close("tensor", opening)
    elif word and cursor.peek(_SIGNATURE):
        _subgraph(cursor)
    elif word and not cursor.peek(_NUMBER):
        _stray_word(cursor, word)
    elif cursor.take("@"):
        cursor.need_name("name", "an attribute of the function")
        cursor.close("reference", opening)
    elif cursor.sees('"'):
        values.string(cursor)
    else:
        values.number(cursor)


def _stray_word(cursor: Cursor, word: str) -> None:
    """A misspelt type, a graph without its opening bracket, or a string that lacks quotes."""
    if cursor.sees(word + "["):
        values.type_of(cursor)
    elif cursor.peek(_BARE_SIGNATURE):
        _subgraph(cursor)
    else:
        raw = word + '"' * cursor.sees(word + '"')
        cursor.fail(cursor.position, cursor.position + len(raw), "A string needs double quotes", mend=f'"{word}"')
        cursor.leaf("string", raw)


def _subgraph(cursor: Cursor) -> None:
    opening = cursor.open()
    cursor.name("name")
    if cursor.depth >= MAX_DEPTH:
        cursor.fail(opening[1], cursor.end, f"Graphs may nest at most {MAX_DEPTH} deep", "limit-exceeded")
        cursor.close("unreadable", opening)
        return
    cursor.depth += 1
    _body(cursor, in_function=False)
    cursor.depth -= 1
    cursor.close("graph", opening)


def _body(cursor: Cursor, *, in_function: bool) -> None:
    cursor.expect("(")
    section = signature.INPUT
    while section != signature.NODES:
        while not signature.has_ended(cursor, section):
            signature.declaration(cursor, section, in_function=in_function)
        section = signature.leave(cursor, section)
    opening = cursor.open()
    while not has_ended(cursor):
        node(cursor)
    cursor.close("nodes", opening)
    cursor.expect("}")


def function(cursor: Cursor) -> None:
    """A "function": a "header" if it has one, its "name", "attributes", declarations and "nodes"."""
    opening = cursor.open()
    if at_function(cursor):
        cursor.quiet = False
    elif not cursor.sees("<") and not cursor.peek(_SIGNATURE) and not cursor.peek(_WORD):
        cursor.fail(cursor.position, cursor.position + 1, "Only functions may follow the graph")
        cursor.skip()
        cursor.skip_until(lambda: at_function(cursor) or cursor.at_node())
        return
    if signature.at_header(cursor):
        signature.header(cursor, tokens.FUNCTION_KEYS)
    cursor.need_name("name", "the name of a function")
    if cursor.sees("<"):
        _attributes(cursor, optional_values=True)
    _body(cursor, in_function=True)
    cursor.close("function", opening)
