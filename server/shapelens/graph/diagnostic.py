"""What is said about a file, and how to mend it."""

from __future__ import annotations

from typing import NamedTuple

from shapelens.shapes.failure import Severity
from shapelens.syntax.tree import Block, Edit, ParseError, Place


class Related(NamedTuple):
    place: Place
    message: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    safe: bool = False


class Diagnostic(NamedTuple):
    code: str
    severity: Severity
    message: str
    place: Place
    node: str | None = None
    label: str = ""  # a few words to set under the marked text
    related: tuple[Related, ...] = ()
    fixes: tuple[Fix, ...] = ()
    replacement: str | None = None  # text for `place` that may mend it; a fix once verified
    subject: str | None = None  # the name that it is about
    drafts: tuple[Fix, ...] = ()  # edits that may mend it, the likeliest first; fixes once verified


def from_parse_error(block: Block, parse_error: ParseError, severity: Severity = "error") -> Diagnostic:
    place = Place(block, parse_error.start, parse_error.end)
    related = (
        (Related(Place(block, *parse_error.next_block), "the next block starts here"),)
        if parse_error.next_block
        else ()
    )
    return Diagnostic(
        parse_error.code, severity, parse_error.message, place, related=related, replacement=parse_error.replacement
    )
