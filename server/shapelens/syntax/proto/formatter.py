"""The standard layout: one field a line, braces, no separators. Comments and single blank lines stay."""

from __future__ import annotations

import re
from collections.abc import Iterable

from shapelens.syntax.proto.runs import Run
from shapelens.syntax.proto.tokens import COMMENT, newline_of
from shapelens.syntax.tree import Block, Field

WIDTH = 120

_LINE_END = re.compile(r"\r\n?|\n")
_BLANKS = " \t\f\v"


def format_blocks(text: str, blocks: Iterable[Block], indent: str) -> str:
    """Lays out the text that these blocks tile. If one has a parse error, the text stays as it is."""
    fields, pos = [], 0
    for block in blocks:
        if block.parse_errors:
            return text
        if block.field:
            fields.append((block.field, pos + block.field_start))
        pos += block.size
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    layout = _Layout(text, indent)
    layout.members(fields, len(mark), len(text), 0)
    newline = newline_of(text)
    return mark + "".join(line + newline for line in layout.lines)


class _Layout:
    def __init__(self, text: str, indent: str) -> None:
        self._text = text
        self._indent = indent
        self.lines: list[str] = []

    def members(self, fields: list[tuple[Field, int]], pos: int, end: int, depth: int, in_list: bool = False) -> None:
        """Writes fields, and the comments around them from `pos` to `end`."""
        first_line = len(self.lines)
        for index, (field, start) in enumerate(fields):
            self._gap(pos, start, depth, first_line)
            self._field(field, start, depth, in_list)
            if in_list and index < len(fields) - 1:
                self.lines[-1] += ","
            pos = start + field.size
        self._gap(pos, end, depth, first_line)
        if self.lines and not self.lines[-1]:
            self.lines.pop()

    def _gap(self, start: int, end: int, depth: int, first_line: int) -> None:
        rows = _LINE_END.split(self._text[start:end])
        for index, row in enumerate(rows):
            _, mark, comment = row.rstrip(_BLANKS).partition("#")
            if mark and index == 0 and self.lines:
                self.lines[-1] += "  #" + comment
            elif mark:
                self._write(depth, "#" + comment)
            elif 0 < index < len(rows) - 1 and not row.strip() and len(self.lines) > first_line and self.lines[-1]:
                self.lines.append("")

    def _field(self, field: Field, start: int, depth: int, in_list: bool) -> None:
        text, value, end = self._text, start + field.value_start, start + field.size
        for comment in re.findall(COMMENT, text[start:value]):
            self._write(depth, comment.rstrip(_BLANKS))
        head = "" if in_list else _head(field)
        if isinstance(field, Run) and not field.bracketed:
            self.lines += (f"{self._indent * depth}{head}{child.raw}" for child in field.children)
        elif field.raw is not None or (
            field.is_list and not _holds_messages(field) and _LINE_END.search(text, value, end)
        ):
            self._wrapped(head, text[value:end], depth)
        elif not _LINE_END.search(text, value, end) and (line := self._fitted(field, head, depth)):
            self._write(depth, line)
        else:
            opening, closing = "[]" if field.is_list else "{}"
            self._write(depth, head + opening)
            children = [(child, start + offset) for child, offset in zip(field.children, field.offsets, strict=True)]
            self.members(children, value + 1, end - 1, depth + 1, field.is_list)
            self._write(depth, closing)

    def _fitted(self, field: Field, head: str, depth: int) -> str | None:
        """A field on one line, unless it is a message that is too long for that."""
        line = head + _one_line(field)
        can_break = field.children and (not field.is_list or _holds_messages(field))
        return None if can_break and len((self._indent * depth).expandtabs(4)) + len(line) > WIDTH else line

    def _wrapped(self, head: str, value: str, depth: int) -> None:
        """A scalar or a list of them keeps its author's line breaks."""
        first, *rest = (row.strip(_BLANKS) for row in _LINE_END.split(value))
        self._write(depth, head + first)
        for row in filter(None, rest):
            self._write(depth + (row != "]"), row)

    def _write(self, depth: int, line: str) -> None:
        self.lines.append(self._indent * depth + line)


def _holds_messages(field: Field) -> bool:
    return not isinstance(field, Run) and bool(field.children) and field.children[0].raw is None


def _head(field: Field) -> str:
    return field.name + (" " if field.raw is None and not field.is_list else ": ")


def _one_line(field: Field) -> str:
    if field.raw is not None:
        return field.raw
    if field.is_list:
        return "[" + ", ".join(map(_one_line, field.children)) + "]"
    return (
        "{ " + " ".join(_head(child) + _one_line(child) for child in field.children) + " }" if field.children else "{}"
    )
