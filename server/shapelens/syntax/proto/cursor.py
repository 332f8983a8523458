"""Where a cursor stands among the fields of a block, whose text may be half typed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from shapelens.syntax.proto.tokens import COMMENT, LOOSE_STRING
from shapelens.syntax.tree import Block

MAX_SCANNED = 1 << 17  # characters before the cursor; more in one message are weights
_SMALL = 4096  # a larger message is entered by the tree, to spare reading all that it holds
_TOKEN = re.compile(
    rf"""(?P<comment>{COMMENT})|(?P<string>{LOOSE_STRING})|(?P<open>["'][^\s{{}}<>\],]*+)"""
    r"|(?P<word>[\w./+-]++)(?P<names>(?=[ \t]*+[:{<]))?|[:{}<>\[\]]"
)
_SWALLOWED_FIELD = re.compile(r"\s\w{1,80}+: ?$")


class Cursor(NamedTuple):
    """`start` and `end` span the word, inside its quotes if it has both."""

    path: tuple[str, ...]  # of the message around it
    name: str | None  # the field whose value it is; None at a field's name
    start: int
    end: int
    quoted: bool = False
    complete: bool = False  # a field's name that already has its colon or brace
    earlier: frozenset[str] = frozenset()  # the fields before it in its message


@dataclass
class _Nesting:
    """The open messages, and the field whose value comes next."""

    path: list[str]
    seen: list[set[str]] = field(default_factory=lambda: [set()])
    lists: dict[int, str] = field(default_factory=dict)  # the open list of each depth
    name: str = ""
    colon: bool = False

    @property
    def awaited(self) -> str | None:
        return self.name if self.colon and self.name else self.lists.get(len(self.path))

    def take(self, token: re.Match[str]) -> None:
        text, depth = token[0], len(self.path)
        if token["comment"]:
            return
        if text == ":":
            self.colon = True
            return
        name, is_name = self.name, token["word"] and (token["names"] is not None or not self.awaited)
        self.name, self.colon = text if is_name else "", False
        if is_name:
            self.seen[-1].add(text)
            self.lists.pop(depth, None)
        elif text == "[":
            self.lists[depth] = name
        elif text in ("{", "<"):
            self.path.append(name or self.lists.get(depth, ""))
            self.seen.append(set())
        elif text in ("]", "}", ">"):
            self.lists.pop(depth, None)
            if text != "]":
                del self.path[-1:]
                self.seen = self.seen[:-1] or [set()]


def locate(block: Block, text: str, offset: int) -> Cursor | None:
    """None in a comment, or deep in a list of weights."""
    path, start = _entry(block, offset)
    if offset - start > MAX_SCANNED:
        return None
    nesting = _Nesting(path)
    for token in _TOKEN.finditer(text, start, offset + _SMALL):
        if token.start() > offset or (token.start() == offset and not token["word"]):
            break
        if token.end() > offset or (token.end() == offset and token.lastgroup not in (None, "string")):
            return None if token["comment"] else _at_token(nesting, token, offset)
        nesting.take(token)
    return Cursor(tuple(nesting.path), nesting.awaited, offset, offset, earlier=frozenset(nesting.seen[-1]))


def _entry(block: Block, offset: int) -> tuple[list[str], int]:
    """A place before the offset where a field may start, and the path of its message."""
    path = list(block.path[:-1] if block.nesting > 0 else block.path)
    entry, inner, start = 0, block.field, block.field_start
    while inner and inner.size > _SMALL and inner.raw is None and not inner.is_list:
        if not start + inner.value_start < offset < start + inner.size:
            break
        path.append(inner.name)
        entry = start + inner.value_start + 1
        index = inner.index_at(offset - start)
        if index < 0:
            break
        inner, start = inner.children[index], start + inner.offsets[index]
        entry = start
    return path, entry


def _at_token(nesting: _Nesting, token: re.Match[str], offset: int) -> Cursor | None:
    path, (start, end) = tuple(nesting.path), token.span()
    if token["word"]:
        complete = token["names"] is not None
        name = None if complete else nesting.awaited
        return Cursor(path, name, start, end, complete=complete, earlier=frozenset(nesting.seen[-1]))
    if nesting.awaited is None:
        return None
    if token["open"]:
        return Cursor(path, nesting.awaited, start, end)
    if _SWALLOWED_FIELD.search(token.string, offset, end - 1):
        # The closing quote is really the opening one of the next field's value.
        return Cursor(path, nesting.awaited, start, offset)
    return Cursor(path, nesting.awaited, start + 1, end - 1, quoted=True)
