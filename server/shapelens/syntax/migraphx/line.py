"""One line of a printed program: a remark, a module's header or an instruction."""

from __future__ import annotations

import re

from shapelens.syntax.migraphx import driver
from shapelens.syntax.migraphx.cursor import leaf
from shapelens.syntax.migraphx.instruction import parse_instruction
from shapelens.syntax.tree import Field, ParseError

HEADER = "module:"  # names a header's field, and a submodule's, which holds a header and then instructions

_HEADER_START = re.compile(r'module\s*+(?::\s*+(?:"|$)|:\s(?!\s*+=)|"|$)')
_HEADER = re.compile(r'module\s*+:\s*+"([^"]*+)"\s*+(?:#.*+)?')
_COMMENT = re.compile(r"#(?!\S++\s++=\s++@param:#)")  # an output buffer is named like '#output_0'


def is_remark(line: str) -> bool:
    return _COMMENT.match(line) is not None or driver.is_message(line)


def is_header(line: str) -> bool:
    return _HEADER_START.match(line) is not None


def parse_line(line: str) -> tuple[Field | None, ParseError | None]:
    if not is_header(line):
        return parse_instruction(line)
    header = _HEADER.fullmatch(line)
    if header is None:
        return Field(HEADER, len(line), len(line)), ParseError(0, len(line), 'Expected a header such as module: "main"')
    return Field(HEADER, len(line), header.start(1), None, [leaf("module", header[1])], [header.start(1)]), None


def is_instruction(field: Field) -> bool:
    """An instruction's field bears the instruction's name, which may be anything, so its first child tells."""
    return bool(field.children) and field.children[0].name == "name"
