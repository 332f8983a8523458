"""Blocks of a model: the header, each declaration and node of the main graph, and each function whole."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import cast

from shapelens.syntax.onnx import nodes, signature, tokens
from shapelens.syntax.onnx.cursor import Cursor
from shapelens.syntax.onnx.signature import INPUT, NODES
from shapelens.syntax.tree import Block, Field, ParseError

_HEADER, _NAME, _FUNCTIONS = "header", "name", "functions"
_FIRST_REMARK = re.compile(r"[ \t\ufeff]*+//[^\r\n]*+")


class OnnxSyntax:
    """Implements syntax.tree.Syntax. A state is the section that comes next, and whether an error has just passed.

    A block's path is its section. The brackets between sections are blocks without a field.
    """

    start = (_HEADER, False)
    comment = "#"

    def scan(self, text: str, state: Hashable) -> Iterator[Block]:
        section, quiet = cast(tuple[str, bool], state)
        cursor, start = Cursor(text, quiet), 0
        if section == _HEADER and (remark := _FIRST_REMARK.match(text)):
            cursor.move(remark.end())
        while True:
            state, position, failures = (section, cursor.quiet), cursor.position, cursor.failures
            path = before = section
            while cursor.position == position and not (cursor.done and section in (_HEADER, _FUNCTIONS)):
                path, section = section, _step(cursor, section)
            if cursor.position == position:
                yield _block(cursor, start, position, len(text), state, path)
                return
            if cursor.failures == failures:
                cursor.quiet = cursor.quiet and not cursor.children
            elif not cursor.parse_errors:
                cursor.children.clear()  # the wreck of an earlier error, which must not be taken for sound
            block = _block(cursor, start, position, cursor.end, state, path)
            block.nesting = 0 if block.field else (section == NODES) - (before == NODES)
            yield block
            start = cursor.end

    def fields(self, text: str, path: tuple[str, ...]) -> list[tuple[Field, int]] | None:
        cursor = Cursor(text + "}")
        cursor.depth = path.count("graph")
        while not (cursor.failures or nodes.has_ended(cursor)):
            nodes.node(cursor)
        if cursor.failures or cursor.parse_errors or cursor.position != len(text):
            return None
        return list(zip(cursor.children, cursor.offsets, strict=True))

    def format(self, text: str, indent: str) -> str:
        from shapelens.syntax.onnx.formatter import format_model

        return format_model(text, self.scan(text, self.start), indent)


def _step(cursor: Cursor, section: str) -> str:
    """Reads one item, or the way from one section to the next, and tells the section that follows."""
    if section == NODES:
        if nodes.has_ended(cursor):
            cursor.expect("}")
            return _FUNCTIONS
        nodes.node(cursor)
    elif section == _HEADER:
        if signature.at_header(cursor):
            signature.header(cursor, tokens.MODEL_KEYS)
        return _NAME
    elif section == _NAME:
        if cursor.need_name("name", "the name of the graph", any_outputs=False):
            del cursor.children[-1], cursor.offsets[-1]
        cursor.expect("(")
        return INPUT
    elif section == _FUNCTIONS:
        if cursor.at_node():
            cursor.fail(cursor.end - 1, cursor.end, "The graph ends here, but more nodes follow")
            return NODES
        nodes.function(cursor)
    elif signature.has_ended(cursor, section):
        return signature.leave(cursor, section)
    else:
        signature.declaration(cursor, section)
    return section


def _block(cursor: Cursor, start: int, first: int, end: int, state: Hashable, section: str) -> Block:
    block = Block(end - start, state, (section,))
    if cursor.children:
        block.field, block.field_start = cursor.children.pop(), cursor.offsets[-1] - start
    cursor.offsets.clear()
    if cursor.parse_errors:
        block.parse_errors = tuple(_within(parse_error, start, first, end) for parse_error in cursor.parse_errors)
        cursor.parse_errors.clear()
    return block


def _within(parse_error: ParseError, start: int, first: int, end: int) -> ParseError:
    """An error stays in its block: the `first` token stands in for what lies before, and the last for what follows."""
    left, right = (parse_error.start, parse_error.end) if parse_error.start >= start else (first, first + 1)
    return parse_error._replace(start=max(min(left, end - 1) - start, 0), end=min(right, end) - start)
