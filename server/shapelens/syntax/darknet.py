"""Blocks of a Darknet .cfg, one a section. It only looks like INI: blanks mean nothing, and sections repeat."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from shapelens.syntax.tree import Block, Field, ParseError

NET = ("net", "network")

_LINE = re.compile(r"[\s\ufeff]*+([^\r\n]*+)")
_HEADER = re.compile(r"\[[^\]#;]*+\]?")
_KEY = re.compile(r"([^=]*+)=?\s*+")
_INDEX_COMMENT = re.compile(r"[#;]++[ \t]*+([0-9]{1,6})[ \t]*+(?:[-:(].*)?")
_LINE_END = re.compile(r"\r\n?|\n")


class Count(NamedTuple):
    """The scanner's state: what lies before a block."""

    layers: int = 0
    has_net: bool = False
    last: str = ""  # the kind of the section above


class Section(Field):
    """Its name is the header as written. Each child is a line `key=value`, with any trailing comment in its value."""

    __slots__ = ("index", "line_end", "numbered")
    index: int | None  # None for [net]
    line_end: str
    numbered: tuple[int, int] | None  # where in the block a comment just above the header gives a number


def squeezed(text: str) -> str:
    """As Darknet reads it (`strip` in utils.c)."""
    return "".join(text.split())


def kind_of(header: str) -> str:
    return squeezed(header).strip("[]")


def line_end(text: str, start: int = 0) -> str:
    match = _LINE_END.search(text, start)
    return match[0] if match else "\n"


class CfgSyntax:
    """Implements syntax.tree.Syntax."""

    start = Count()
    comment = "#"

    def scan(self, text: str, state: Hashable) -> Iterator[Block]:
        assert isinstance(state, Count)
        position = 0
        lines: list[tuple[int, str]] = []  # of the open section, from the start of its block
        stray: list[ParseError] = []
        numbered = above = None
        for match in _LINE.finditer(text):
            start, line = match.start(1), match[1].rstrip()
            if line.startswith(("#", ";")):
                number = _INDEX_COMMENT.fullmatch(line)
                above = number and (start + number.start(1), start + number.end(1))
                continue
            if lines and (not line or line[0] == "["):
                block, state = _section(lines, state, stray, numbered, line_end(text, position))
                yield block
                position, lines, stray = position + block.size, [], []
            if line and not lines and line[0] != "[":
                stray = stray or [ParseError(start, start + len(line), "Darknet needs [net] before any key")]
            elif line:
                numbered = numbered if lines else above and (above[0] - position, above[1] - position)
                lines.append((start - position, line))
            above = None
        yield Block(len(text) - position, state, parse_errors=tuple(stray))

    def fields(self, text: str, path: tuple[str, ...]) -> None:
        """A section is always parsed whole."""

    def format(self, text: str, indent: str) -> str:
        """Only blanks change: none around a line or its first `=`, and no two empty lines in a row."""
        lines: list[str] = []
        for line in map(str.strip, _LINE_END.split(text.strip())):
            if line or (lines and lines[-1]):
                is_comment = line.lstrip("\ufeff \t").startswith(("#", ";", "["))
                lines.append(line if is_comment else "=".join(map(str.strip, line.split("=", 1))))
        return "".join(line + line_end(text) for line in lines)


def _section(
    lines: list[tuple[int, str]], count: Count, stray: list[ParseError], numbered: tuple[int, int] | None, eol: str
) -> tuple[Block, Count]:
    (start, first), end = lines[0], lines[-1][0] + len(lines[-1][1])
    header = _HEADER.findall(first)[0].rstrip()
    keys, offsets = [_key(line) for _, line in lines[1:]], [offset - start for offset, _ in lines[1:]]
    section = Section(header, end - start, len(first), None, keys, offsets)
    is_net, span, rest = kind_of(header) in NET, (start, start + len(header)), first[len(header) :]
    section.index = None if is_net and not count.has_net else count.layers
    section.numbered, section.line_end = numbered, eol
    errors = list(stray)
    if not header.endswith("]"):
        errors.append(ParseError(*span, "This header lacks its ']'", replacement=header + "]"))
    elif rest:
        moved = eol + rest.lstrip() if rest.lstrip()[0] in "#;" or "=" in rest else None
        message = "Darknet takes the whole line for the section's name, so nothing may follow a header"
        errors.append(ParseError(span[1], start + len(first), message, replacement=moved))
    elif is_net and count.has_net:
        errors.append(ParseError(*span, f"Darknet takes {header} only once, as the first section", "invalid-graph"))
    elif not is_net and count == Count():
        errors.append(ParseError(*span, "Darknet needs [net] as the first section", "invalid-graph"))
    after = Count(count.layers + (section.index is not None), count.has_net or is_net, kind_of(header))
    return Block(end, count, (), section, start, tuple(errors)), after


def _key(line: str) -> Field:
    """A line without `=` is a key with no value."""
    match = _KEY.match(line)
    assert match is not None
    return Field(match[1].rstrip(), len(line), match.end(), line[match.end() :])
