"""The fast path: builds a message that has no fault, and shares equal fields."""

from __future__ import annotations

import re
from collections import defaultdict
from sys import intern

from shapelens.syntax.proto import tokens
from shapelens.syntax.proto.items import Kind, read_item
from shapelens.syntax.proto.runs import LONG_RUN, line_run
from shapelens.syntax.proto.schema import MessageType
from shapelens.syntax.proto.scope import Scope
from shapelens.syntax.proto.tokens import BLANK, CLOSERS, GAP, NUMBER, STRING, WORD, past_separator, skip
from shapelens.syntax.tree import Field

_LONGEST_SHARED = tokens.MAX_NUMBER_LENGTH
_MOST_SHARED = 2048  # for each message type
_DEEPEST_SHARED = 6


def _balanced(depth: int) -> str:
    """Braces that match. Strings may fool it, which is harmless: its match is only a key to look up."""
    return r"\{[^{}]*+\}" if depth == 1 else rf"\{{[^{{}}]*+(?:{_balanced(depth - 1)}[^{{}}]*+)*+\}}"


_STEP = re.compile(
    rf"(({WORD})(?:: ?({STRING}|-?{NUMBER}|{WORD})|:? ?{_balanced(_DEEPEST_SHARED)})){BLANK}*+(?=[A-Za-z_}}])"
)
_OPEN = re.compile(rf"({WORD}):? ?\{{")
_AFTER_FIELD = re.compile(rf"{GAP}(?:[,;]{GAP})?")
_AFTER_ELEMENT = re.compile(rf"{GAP}(?:,{GAP}(?=[{{<])|(?=\]))")

# An open message: name, start, start of the value, closing bracket, type, children, offsets.
_Frame = tuple[str, int, int, str, MessageType, list[Field], list[int]]


class MessageReader:
    def __init__(self) -> None:
        self._shared: defaultdict[MessageType, dict[str, Field]] = defaultdict(dict)

    def read(self, text: str, name: str, start: int, pos: int, scope: Scope, block_start: int) -> Field | int:
        """The message or list of messages whose bracket ends at `pos`, or else the offset of its first fault."""
        step, shared_by_type = _STEP.match, self._shared
        stack: list[_Frame] = []
        bracket, closer, owner = pos - 1, CLOSERS[text[pos - 1]], scope.owner.inner(name)
        children: list[Field] = []
        offsets: list[int] = []
        unshareable = -1  # a message that holds this offset was read with the help of its indentation
        pos = skip(text, pos)
        while True:
            shared = shared_by_type[owner]
            if len(shared) > _MOST_SHARED:
                shared.clear()
            if closer != "]" and len(stack) < tokens.MAX_NESTING - 2 * _DEEPEST_SHARED:
                while match := step(text, pos, pos + _LONGEST_SHARED):
                    key = match[1]
                    child = shared.get(key)
                    if child is None:
                        raw = match[3]
                        if raw is None:
                            break
                        size = len(key)
                        child = shared[key] = Field(intern(match[2]), size, size - len(raw), raw)
                    children.append(child)
                    offsets.append(pos - start)
                    pos = match.end()
                    if not len(offsets) % LONG_RUN:
                        shared.clear()
                        pos = _gather_run(text, start, children, offsets, pos)

            if text.startswith(closer, pos):
                pos += 1
                child = Field(name, pos - start, bracket - start, None, children, offsets, closer == "]")
                if not stack:
                    return child
                child_start = start
                name, start, bracket, closer, owner, children, offsets = stack.pop()
                if closer != "]" and child.size < _LONGEST_SHARED and child_start > unshareable:
                    shared_by_type[owner][text[child_start:pos]] = child
            else:
                if opening := _OPEN.match(text, pos):
                    inner, end = opening[1], opening.end()
                else:
                    item = read_item(text, pos, owner)
                    if item.parse_error or item.kind not in (Kind.LEAF, Kind.OPEN):
                        return pos
                    inner, end = item.name, item.end
                if bool(inner) == (closer == "]"):
                    return pos
                if opening or not item.field:
                    stack.append((name, start, bracket, closer, owner, children, offsets))
                    if len(stack) >= tokens.MAX_NESTING:
                        return pos
                    if inner in scope.starts and not owner.holds(inner, True):
                        unshareable = pos
                        if _begins_block(text, inner, pos, stack, scope, block_start):
                            return pos
                    if inner:
                        name, owner = inner, owner.inner(inner)
                    start, bracket, closer, children, offsets = pos, end - 1, CLOSERS[text[end - 1]], [], []
                    pos = skip(text, end)
                    continue
                child, child_start, pos = item.field, pos, end

            children.append(child)
            offsets.append(child_start - start)
            after = (_AFTER_ELEMENT if closer == "]" else _AFTER_FIELD).match(text, pos)
            if not after:
                return skip(text, pos)
            pos = after.end()
            if not len(offsets) % LONG_RUN:
                pos = _gather_run(text, start, children, offsets, pos)


def _begins_block(text: str, name: str, pos: int, stack: list[_Frame], scope: Scope, block_start: int) -> bool:
    _, start, bracket, _, _, children, offsets = stack[-1]
    previous = start + offsets[-1] + children[-1].size if children else bracket + 1
    indent = tokens.indent_after(text, previous, pos)
    dedented = indent is not None and indent <= (tokens.indent_after(text, block_start, stack[0][1]) or 0)
    return scope.levels_left_open(name, [frame[4] for frame in stack], dedented) > 0


def _gather_run(text: str, start: int, children: list[Field], offsets: list[int], pos: int) -> int:
    """If the last children begin a long run of numbers, puts it in their place. Returns where to go on."""
    first, name = len(children), children[-1].name
    floor = max(0, first - LONG_RUN)
    while first > floor and children[first - 1].name == name and children[first - 1].raw:
        first -= 1
    run = line_run(text, children[first], start + offsets[first]) if first < len(children) else None
    if not run:
        return pos
    children[first:] = [run]
    del offsets[first + 1 :]
    return skip(text, past_separator(text, start + offsets[first] + run.size))
