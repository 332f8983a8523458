"""The standard layout: a line for each node, value info and key of a header. Only blank space changes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from shapelens.syntax.onnx.signature import INFO, INPUT, NODES, OUTPUT
from shapelens.syntax.onnx.tokens import CONTAINERS, NUMBER
from shapelens.syntax.tree import Block, Field

_MOST_ON_A_LINE = 3  # inputs or outputs of a graph
_BOM = "\ufeff"
_OPENERS, _CLOSERS = ("(", "[", "<", "{"), (")", "]", ">", "}")
_LINE_END = re.compile(r"\r\n?|\n")
_TOKEN = re.compile(rf'([\s\ufeff]*+)((?:#|//)[^\r\n]*+|"(?:[^"\\]++|\\[\s\S])*+"|{NUMBER}|\w++|=>|[\s\S])')


class _Plan:
    """What the tree says of the tokens at some offsets."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.lines: set[int] = set()
        self.functions: set[int] = set()
        self.tight: set[int] = set()
        self.verbatim: dict[int, int] = {}
        main: list[tuple[Field, int]] = []
        start = 0
        for block in blocks:
            if block.field and block.path == (NODES,):
                self._node(block.field, start + block.field_start)
            elif block.field:
                main.append((block.field, start + block.field_start))
            start += block.size
        self._parts(main, declares=True)

    def _node(self, field: Field, start: int) -> None:
        self.lines.add(start)
        self._parts(_children(field, start), declares=False)

    def _parts(self, parts: list[tuple[Field, int]], *, declares: bool) -> None:
        for section in (INPUT, OUTPUT, INFO) if declares else ():
            starts = [start for field, start in parts if field.name == section]
            if section == INFO or len(starts) > _MOST_ON_A_LINE:
                self.lines.update(starts)
        for field, start in parts:
            if field.name == "entry":
                self.lines.add(start)
            elif field.name == "function":
                self.functions.add(start)
            elif field.name == "overload":
                self.tight.add(start)
            elif field.name == "elements":
                self.verbatim[start] = start + field.size
            if field.name == NODES:
                for node in _children(field, start):
                    self._node(*node)
            elif field.children:
                self._parts(_children(field, start), declares=field.name in ("graph", "function"))


def _children(field: Field, start: int) -> list[tuple[Field, int]]:
    return [(child, start + offset) for child, offset in zip(field.children, field.offsets, strict=True)]


def _tokens(text: str, plan: _Plan) -> Iterator[tuple[int, str, int]]:
    """Each token or comment, with where it starts and how many line ends come before it."""
    position = 0
    while match := _TOKEN.match(text, position):
        start = match.start(2)
        position = plan.verbatim.get(start, match.end())
        yield start, text[start:position].rstrip(" \t"), len(_LINE_END.findall(match[1]))


def _is_tight(before: str, token: str) -> bool:
    if token == ",":
        return before != ","
    if before in (*_OPENERS, ".", "@") or token in (*_CLOSERS, ".", ":"):
        return True
    return (token == "[" and before.isidentifier()) or (token == "(" and before in CONTAINERS)


class _Page:
    """A bracket is `spread` if a line starts right after it. Then its content is indented and its closer has a line."""

    def __init__(self, plan: _Plan, indent: str) -> None:
        self.lines: list[list[str]] = []
        self._plan = plan
        self._indent = indent
        self._spread: list[bool] = []
        self._before = ""
        self._line_is_over = True

    def _start_line(self, gap: bool) -> None:
        if gap and self.lines and self._before not in _OPENERS:
            self.lines.append([])
        self.lines.append([self._indent * sum(self._spread)])
        self._line_is_over = False

    def comment(self, text: str, line_ends: int) -> None:
        if self._before in _OPENERS:
            self._spread[-1] = True
        if line_ends or not self.lines:
            self._start_line(line_ends > 1)
        else:
            self.lines[-1].append("  ")
        self.lines[-1].append(text)
        self._line_is_over = True

    def token(self, start: int, token: str, line_ends: int) -> None:
        plan, before = self._plan, self._before
        if start in plan.lines and before in _OPENERS:
            self._spread[-1] = True
        if token in _CLOSERS and self._spread.pop():
            self._start_line(gap=False)
        elif start in plan.functions:
            self._start_line(line_ends > 1 or not self._line_is_over)
        elif self._line_is_over or start in plan.lines or self._follows_header(token):
            self._start_line(line_ends > 1)
        elif start not in plan.tight and not _is_tight(before, token):
            self.lines[-1].append(" ")
        self.lines[-1].append(token)
        self._before = token
        if token in _OPENERS:
            self._spread.append(False)

    def _follows_header(self, token: str) -> bool:
        return self._before == ">" and not self._spread and token not in _OPENERS and token != "}"


def format_model(text: str, blocks: Iterable[Block], indent: str) -> str:
    plan = _Plan(blocks)
    page = _Page(plan, indent)
    for start, token, line_ends in _tokens(text, plan):
        if token.startswith(("#", "//")):
            page.comment(token, line_ends)
        else:
            page.token(start, token, line_ends)
    found = _LINE_END.search(text)
    ending = found[0] if found else "\n"
    return _BOM * text.startswith(_BOM) + "".join("".join(line) + ending for line in page.lines)
