"""Blocks of a printed program: the main module's header, each of its instructions, and each submodule whole."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from enum import Enum

from shapelens.syntax.migraphx import driver
from shapelens.syntax.migraphx.cursor import moved
from shapelens.syntax.migraphx.line import HEADER, is_header, is_remark, parse_line
from shapelens.syntax.tree import Block, Field, ParseError

_LINE = re.compile(r"[\s\ufeff]*+([^\r\n]*+)")
_FIRST = re.compile(r"(?:main:)?@0\s*+=")
_BLANK_LINE = re.compile(r"(?:\r\n?+|\n)[ \t]*+[\r\n]")

_Lines = list[tuple[int, str]]  # each without its blanks, and where it starts


class _Seen(Enum):
    """How much of the main module lies before a block."""

    NOTHING = "nothing"
    HEADER = "only its header"
    PLAIN = "instructions"
    HEADLESS = "instructions from @0 on, without a header, as early releases print them"
    TIMED = "instructions, of which the first has a timing"


class _Kind(Enum):
    LINE = "a line of the main module"
    SUBMODULE = "a submodule, or the main module of a later program"
    ECHO = "the program again, as `run` and `perf` print it after they have executed it"


def _line_end(text: str, start: int) -> int:
    match = _LINE.match(text, start)
    return match.end() if match else start


class ProgramSyntax:
    """Implements syntax.tree.Syntax. The first module is the main one, with or without a header."""

    start = _Seen.NOTHING
    comment = "#"

    def scan(self, text: str, state: Hashable) -> Iterator[Block]:
        position = 0
        assert isinstance(state, _Seen)
        for kind, lines, after in _runs(text, state):
            first = lines[0][0]
            field, parse_errors = _PARSERS[kind](lines)
            end, lead = _line_end(text, lines[-1][0]), first - position
            yield Block(
                end - position,
                state,
                (),
                field,
                lead,
                tuple([moved(parse_error, lead) for parse_error in parse_errors]),
            )
            position, state = end, after
        yield Block(len(text) - position, state)

    def fields(self, text: str, path: tuple[str, ...]) -> None:
        """A module is always parsed whole."""

    def format(self, text: str, indent: str) -> str:
        from shapelens.syntax.migraphx.formatter import format_program

        return format_program(text)


def _runs(text: str, seen: _Seen) -> Iterator[tuple[_Kind, _Lines, _Seen]]:
    """The lines of each block, and the state after it."""
    kind = _Kind.LINE
    held: _Lines = []
    for match in _LINE.finditer(text):
        start, line, opens = match.start(1), match[1].rstrip(), None
        if not line:
            continue
        if is_remark(line):
            if kind is _Kind.ECHO and driver.is_banner(line):
                yield kind, [*held, (start, line)], seen
                kind, held = _Kind.LINE, []
                continue
            if seen not in (_Seen.NOTHING, _Seen.HEADER) and driver.starts_execution(line):
                opens = _Kind.ECHO
            elif logged := driver.logged_code(line):
                start, line = start + logged[0], logged[1]
            else:
                continue
        if seen is not _Seen.NOTHING and is_header(line):
            opens = _Kind.SUBMODULE
        elif seen in (_Seen.PLAIN, _Seen.HEADLESS) and driver.is_timed(line) and _BLANK_LINE.match(text, match.start()):
            opens = _Kind.ECHO  # the logger writes to stderr, so nothing may have announced it
        elif seen is _Seen.HEADLESS and _FIRST.match(line) and _BLANK_LINE.match(text, match.start()):
            opens = opens if held and is_header(held[0][1]) else _Kind.SUBMODULE
        if opens and kind is not _Kind.ECHO:
            if held:
                yield kind, held, seen
            kind, held = opens, []
        if kind is not _Kind.LINE:
            held.append((start, line))
            continue
        seen = _after(seen, line)
        yield kind, [(start, line)], seen
    if held:
        yield kind, held, seen


def _after(seen: _Seen, line: str) -> _Seen:
    if seen not in (_Seen.NOTHING, _Seen.HEADER):
        return seen
    if is_header(line):
        return _Seen.HEADER
    if driver.is_timed(line):
        return _Seen.TIMED
    return _Seen.HEADLESS if seen is _Seen.NOTHING and _FIRST.match(line) else _Seen.PLAIN


def _single(lines: _Lines) -> tuple[Field | None, list[ParseError]]:
    field, parse_error = parse_line(lines[0][1])
    return field, [parse_error] if parse_error else []


def _echo(lines: _Lines) -> tuple[None, list[ParseError]]:
    """Only its syntax is checked. `perf` ends no line after a @return, so the next module's first follows at once."""
    first = lines[0][0]
    parsed = [(start, parse_line(line)[1]) for start, line in lines if not is_remark(line) and "@return(" not in line]
    return None, [moved(parse_error, start - first) for start, parse_error in parsed if parse_error]


def _submodule(lines: _Lines) -> tuple[Field, list[ParseError]]:
    first = lines[0][0]
    children, offsets = ([], []) if is_header(lines[0][1]) else ([Field(HEADER, 0, 0)], [0])
    parse_errors = []
    for start, line in lines:
        field, parse_error = parse_line(line)
        if field:
            children.append(field)
            offsets.append(start - first)
        if parse_error:
            parse_errors.append(moved(parse_error, start - first))
    size = lines[-1][0] + len(lines[-1][1]) - first
    return Field(HEADER, size, children[0].value_start, None, children, offsets), parse_errors


_PARSERS = {_Kind.LINE: _single, _Kind.SUBMODULE: _submodule, _Kind.ECHO: _echo}
