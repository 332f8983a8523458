"""What the user does not want to hear: `shapelens: ignore[...]` comments, and severities from the settings."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, cast

from shapelens.config.options import Options
from shapelens.engine.findings import Finding
from shapelens.shapes.failure import Severity
from shapelens.syntax.document import Change, Document
from shapelens.syntax.tree import Block, Place

_MARK = "shapelens:"
_DIRECTIVE = rf"[ \t]*+{_MARK}[ \t]*+ignore(-file)?+[ \t]*+\[([\w, \t-]*+)\]"
_STRING = r""""(?:[^"\\\r\n]++|\\.)*+"?|'(?:[^'\\\r\n]++|\\.)*+'?"""
_LINE_END = re.compile(r"[\r\n]")
_LOOK_BACK = 400  # characters in which to find what stands before a comment


class _Comment(NamedTuple):
    """Offsets are from the start of its block."""

    start: int | None  # None below another comment, where no code can stand before it
    following: int  # the first thing after it that is no comment
    codes: list[str]
    whole_file: bool


class Silence:
    """Keeps the comments of each block that has any, so an edit reads only the blocks that it changes."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._comments: dict[Block, list[_Comment]] = {}

    def follow(self, change: Change) -> None:
        """Call it right after each reparse."""
        document = self._document
        for block in change.removed:
            self._comments.pop(block, None)
        if not change.added:
            return
        start, last = document.start(change.added[0]), change.added[-1]
        text = document.buffer.slice(start, document.start(last) + last.size)
        found = text.find(_MARK)
        while found >= 0:
            block = document.blocks[document.index_at(start + found)]
            self._comments[block] = list(_comments(document.text(block), document.syntax.comment))
            found = text.find(_MARK, document.start(block) + block.size - start)

    def follow_inside(self, block: Block, start: int, end: int) -> None:
        """Call it after a block has changed in place, with the span of the document that is new."""
        around = self._document.buffer.slice(max(start - len(_MARK), 0), end + len(_MARK))
        if block in self._comments or _MARK in around:
            self.follow(Change([block], [block]))

    def muted(self, options: Options) -> Callable[[str, Place], bool]:
        """Tells whether a code is silenced for the node, or other item, that is written at a place."""
        everywhere = {code for code, severity in options.severity if severity == "off"}
        targets: dict[str, list[int]] = {}
        for block, comments in self._comments.items():
            for comment in comments:
                if comment.whole_file:
                    everywhere.update(comment.codes)
                    continue
                for code in comment.codes:
                    targets.setdefault(code, []).append(self._target(block, comment))
        for offsets in targets.values():
            offsets.sort()

        def is_muted(code: str, place: Place) -> bool:
            offsets = targets.get(code)
            if code in everywhere or not offsets:
                return code in everywhere
            head = self._document.start(place.block) + place.block.field_start
            return _any_within(offsets, *self._document.span(place)) or _any_within(offsets, head, head + 1)

        return is_muted

    def _target(self, block: Block, comment: _Comment) -> int:
        """An offset in what a comment speaks of: the code on its own line, or else the code below."""
        start = self._document.start(block)
        if comment.start is None:
            return start + comment.following
        before = self._document.buffer.slice(start + comment.start - _LOOK_BACK, start + comment.start)
        code = before.rstrip(" \t,;\ufeff")
        if not code or code[-1] in "\r\n":
            return start + comment.following
        return start + comment.start - (len(before) - len(code)) - 1


def _comments(text: str, starter: str) -> Iterator[_Comment]:
    starter = re.escape(starter)
    directive = re.compile(starter + _DIRECTIVE)
    for run in re.finditer(rf"{_STRING}|((?:{starter}[^\r\n]*+\s*+)++)", text):
        for match in directive.finditer(text, *run.span()) if run[1] else ():
            on_first_line = not _LINE_END.search(text, run.start(), match.start())
            start = run.start() if on_first_line else None
            yield _Comment(start, run.end(), match[2].replace(",", " ").split(), bool(match[1]))


def _any_within(offsets: list[int], start: int, end: int) -> bool:
    return bisect_left(offsets, start) < bisect_left(offsets, end)


def regraded(findings: Iterable[Finding], muted: Callable[[str, Place], bool], options: Options) -> list[Finding]:
    """The findings that are not silenced, with the severities that the settings give them."""
    severities = dict(options.severity)
    kept = []
    for finding in findings:
        diagnostic = finding.diagnostic
        if muted(diagnostic.code, _extent(finding)):
            continue
        if diagnostic.code in severities:
            severity = cast(Severity, severities[diagnostic.code])
            finding = finding._replace(diagnostic=diagnostic._replace(severity=severity))
        kept.append(finding)
    return kept


def _extent(finding: Finding) -> Place:
    """The node that holds a diagnostic's place, or else the whole item of its block."""
    place = finding.diagnostic.place
    block = place.block
    if finding.cell and finding.cell.node.at.block is block:
        return finding.cell.node.at.place
    return Place(block, block.field_start, block.field_start + block.field.size) if block.field else place
