"""Blocks of a printed program: the main module's header, each of its instructions, and each submodule whole."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from shapelens.syntax.migraphx.cursor import leaf, moved
from shapelens.syntax.migraphx.line import parse_instruction
from shapelens.syntax.tree import Block, Field, Flaw

HEADER = "module:"  # names a header's field, and a submodule's, which holds a header and then instructions

_LINE = re.compile(r"[\s\ufeff]*+([^\r\n]*+)")
_HEADER_START = re.compile(r'module\s*+(?::\s*+(?:"|$)|:\s(?!\s*+=)|"|$)')
_HEADER = re.compile(r'module\s*+:\s*+"([^"]*+)"\s*+(?:#.*+)?')
# Comments, and what migraphx-driver writes around a program. An output buffer is named like '#output_0'.
_REMARK = re.compile(
    r"#(?!\S++\s++=\s++@param:#)|\[ MIGraphX |\S++ [\d.e+-]++ms\b"
    r"|(?!\S++\s++=)(?:Reading|Compiling|Running|Allocating|Summary|Batch size|Rate|Total|Percentiles|Overhead)\b"
)
_BEFORE, _BEGUN = "before the main module", "after its first line"


def is_remark(line: str) -> bool:
    return _REMARK.match(line) is not None


def is_header(line: str) -> bool:
    return _HEADER_START.match(line) is not None


def parse_line(line: str) -> tuple[Field | None, Flaw | None]:
    if not is_header(line):
        return parse_instruction(line)
    header = _HEADER.fullmatch(line)
    if header is None:
        return Field(HEADER, len(line), len(line)), Flaw(0, len(line), 'Expected a header such as module: "main"')
    return Field(HEADER, len(line), header.start(1), None, [leaf("module", header[1])], [header.start(1)]), None


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that say something, without their blanks, and where they start."""
    for match in _LINE.finditer(text):
        line = match[1].rstrip()
        if line and not is_remark(line):
            yield match.start(1), line


def _line_end(text: str, start: int) -> int:
    match = _LINE.match(text, start)
    return match.end() if match else start


class ProgramSyntax:
    """Implements syntax.tree.Syntax. The first module is the main one, with or without a header."""

    start = _BEFORE
    comment = "#"

    def scan(self, text: str, state: Hashable) -> Iterator[Block]:
        position = 0
        for lines in _runs(text, begun=state == _BEGUN):
            first, line = lines[0]
            field, flaws = _submodule(lines) if state == _BEGUN and is_header(line) else _single(line)
            end, lead = _line_end(text, lines[-1][0]), first - position
            yield Block(end - position, state, (), field, lead, tuple([moved(flaw, lead) for flaw in flaws]))
            position, state = end, _BEGUN
        yield Block(len(text) - position, state)

    def format(self, text: str, indent: str) -> str:
        from shapelens.syntax.migraphx.formatter import format_program

        return format_program(text)


def _runs(text: str, *, begun: bool) -> Iterator[list[tuple[int, str]]]:
    """The lines of each block."""
    submodule: list[tuple[int, str]] = []
    for start, line in _lines(text):
        if begun and is_header(line):
            if submodule:
                yield submodule
            submodule = [(start, line)]
        elif submodule:
            submodule.append((start, line))
        else:
            yield [(start, line)]
        begun = True
    if submodule:
        yield submodule


def _single(line: str) -> tuple[Field | None, list[Flaw]]:
    field, flaw = parse_line(line)
    return field, [flaw] if flaw else []


def _submodule(lines: list[tuple[int, str]]) -> tuple[Field, list[Flaw]]:
    first = lines[0][0]
    children, offsets, flaws = [], [], []
    for start, line in lines:
        field, flaw = parse_line(line)
        if field:
            children.append(field)
            offsets.append(start - first)
        if flaw:
            flaws.append(moved(flaw, start - first))
    size = lines[-1][0] + len(lines[-1][1]) - first
    return Field(HEADER, size, children[0].value_start, None, children, offsets), flaws


def is_instruction(field: Field) -> bool:
    """An instruction's field bears the instruction's name, which may be anything, so its first child tells."""
    return bool(field.children) and field.children[0].name == "name"
