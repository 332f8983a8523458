"""The tokens of the text format, as pieces of regular expressions, and the parser's limits."""

from __future__ import annotations

import re

MAX_NESTING = 100
MAX_NUMBER_LENGTH = 2048

BLANK = r"[ \n\t\r\f\v]"
COMMENT = r"#[^\r\n]*+"
GAP = rf"{BLANK}*+(?:{COMMENT}{BLANK}*+)*+"
WORD = r"[A-Za-z_][A-Za-z0-9_]*+"
ESCAPE = r"""\\(?:[0-7abfnrtv?\\'"]|[xX][0-9A-Fa-f]|u[0-9A-Fa-f]{4}|U00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4})"""
STRING = "(?:{})".format("|".join(rf"{q}[^{q}\\\r\n]*+(?:{ESCAPE}[^{q}\\\r\n]*+)*+{q}" for q in "\"'"))
LOOSE_STRING = "(?:{})".format("|".join(rf"{q}[^{q}\\\r\n]*+(?:\\[^\r\n][^{q}\\\r\n]*+)*+{q}" for q in "\"'"))
DECIMAL = r"(?:(?:0|[1-9][0-9]*+)(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?[fF]?"
NUMBER = rf"(?:{DECIMAL}|0[xX][0-9A-Fa-f]++|0[0-7]++)(?![\w.])"

CLOSERS = {"{": "}", "<": ">", "[": "]"}

_GAP = re.compile(GAP)
_SEPARATOR = re.compile(rf"{GAP}[,;]")
_REST_OF_LINE = re.compile(r"[^\r\n]*+")


def skip(text: str, pos: int) -> int:
    """Where the next token starts."""
    return _end(_GAP, text, pos)


def past_separator(text: str, pos: int) -> int:
    """The end of the comma or semicolon that may follow a field."""
    return _end(_SEPARATOR, text, pos)


def line_end(text: str, pos: int) -> int:
    return _end(_REST_OF_LINE, text, pos)


def line_start(text: str, floor: int, pos: int) -> int:
    """The start of the line that holds `pos`, but not before `floor`."""
    floor = max(floor, text.rfind("\n", floor, pos) + 1)
    return max(floor, text.rfind("\r", floor, pos) + 1)


def indent_after(text: str, previous: int, pos: int) -> int | None:
    """The column of the token at `pos`, if it is on a later line than the token that ends at `previous`."""
    start = line_start(text, previous, pos)
    return len(text[start:pos].expandtabs(4)) if start > previous else None


def newline_of(text: str) -> str:
    """The first line end in the text."""
    end = line_end(text, 0)
    return "\r\n" if text.startswith("\r\n", end) else text[end : end + 1] or "\n"


def _end(pattern: re.Pattern[str], text: str, pos: int) -> int:
    match = pattern.match(text, pos)
    return match.end() if match else pos
