"""The smallest edits that change a message, in the file's own spelling, indentation and line ends."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from shapelens.syntax.proto.literals import is_string, to_bytes, to_int
from shapelens.syntax.proto.runs import Run
from shapelens.syntax.proto.tokens import line_end, line_start, newline_of, past_separator, skip
from shapelens.syntax.tree import At, Edit, Place

# Fields to write. A value is its text, a nested description, or a sequence of these for a repeated field:
# {"name": '"pad"', "shape": {"dim": ["1", "3"]}}
Description: TypeAlias = Mapping[str, "str | Description | Sequence[str | Description]"]


class Writer:
    """Edits to one block, whose text it is given.

    Edits to different fields never overlap. They may touch: apply them in order of start, then end, then as given.
    """

    def __init__(self, block_text: str) -> None:
        self._text = block_text
        self._newline = newline_of(block_text)

    def set_scalar(self, message: At, name: str, text: str) -> list[Edit]:
        """Gives a field this value, adding the field if it is absent."""
        at = message.get(name)
        return self.replace_value(at, text) if at else self.insert(message, {name: text})

    def replace_value(self, at: At, text: str) -> list[Edit]:
        """Changes one value, unless it already means the same. A string keeps its kind of quotes."""
        raw = at.field.raw
        if not raw:
            return [Edit(at.place, f"{at.field.name}: {text}" if at.field.value_start else text)]
        if _mean_the_same(raw, text):
            return []
        if raw[0] == "'" and re.fullmatch(r""""[^"']*\"""", text):
            text = f"'{text[1:-1]}'"
        return [Edit(at.value_place, text)]

    def set_values(self, message: At, name: str, texts: Sequence[str]) -> list[Edit]:
        """Gives a repeated field these values, as lines or as a list, whichever the file has."""
        spellings = [child for child in message.children() if child.field.name == name]
        if not spellings:
            return self.insert(message, {name: texts})
        edits, used = [], 0
        for at in spellings:
            values = at.values()
            wanted = texts[used : used + len(values)]
            used += len(values)
            if not wanted and (values or not texts):
                edits += self.remove(at)
                continue
            for value, text in zip(values, wanted, strict=False):
                edits += self.replace_value(value, text)
            if len(wanted) < len(values):
                edits.append(_edit(at, values[len(wanted) - 1].place.end, values[-1].place.end))
        return edits + self._append(message, spellings[-1], texts[used:])

    def remove(self, at: At) -> list[Edit]:
        """Removes a field, with its line if it is alone there, or an element of a list. Comments beside it stay."""
        text = self._text
        start, end = at.start, past_separator(text, at.place.end)
        if "#" in text[at.place.end : end]:
            return [Edit(at.place, ""), _edit(at, end - 1, end)]
        if not at.field.value_start and end == at.place.end:
            before = text[:start].rstrip()
            if before.endswith(",") and "#" not in before[line_start(before, 0, len(before)) :]:
                return [_edit(at, len(before) - 1, end)]
        end = self._past_blanks(end)
        if self._begins_line(start) and end == line_end(text, end):
            start, end = line_start(text, 0, start), self._next_line(end)
        return [_edit(at, start, end)]

    def insert(self, message: At, content: str | Description, after: At | None = None) -> list[Edit]:
        """Adds fields after one of a message's children, or after the last."""
        if not _lines(content, ""):
            return []
        children = list(message.children())
        anchor = next((child for child in children if after and child.start <= after.start < child.place.end), None)
        anchor = anchor or (children[-1] if children else None)
        end = anchor.place.end if anchor else message.value_place.start + 1
        pos = past_separator(self._text, end)
        separator = self._text[pos - 1] if pos > end else ""
        pos = self._past_blanks(min(pos, len(self._text)))
        if self._text[pos : pos + 1] in ("#", "\r", "\n") and line_end(self._text, pos) < message.place.end:
            indent, step = self._indentation(message)
            lines = "".join(indent + step + line + self._newline for line in _lines(content, step))
            pos = self._next_line(pos)
            return [_edit(message, pos, pos, lines)]
        lead = "" if self._text[pos - 1] in " \t" else " "
        return [_edit(message, pos, pos, f"{lead}{_one_line(content)}{separator} ")]

    def replace_message(self, at: At, content: str | Description) -> list[Edit]:
        """Replaces all that is between a message's braces."""
        _, start, end = at.value_place
        if line_end(self._text, start) >= end:
            return [Edit(at.value_place, " ".join(filter(None, ("{", _one_line(content), "}"))))]
        indent, step = self._indentation(at)
        lines = ["{", *(indent + step + line for line in _lines(content, step)), indent + "}"]
        return [Edit(at.value_place, self._newline.join(lines))]

    def _append(self, message: At, last: At, texts: Sequence[str]) -> list[Edit]:
        if not texts:
            return []
        if not last.field.is_list or (isinstance(last.field, Run) and not last.field.bracketed):
            return self.insert(message, {last.field.name: texts}, after=last)
        values = last.values()
        comma = self._text[values[-2].place.end : values[-1].start] if len(values) > 1 else ", "
        comma = comma if comma.strip() == "," else ", "
        pos = values[-1].place.end if values else last.value_place.start + 1
        return [_edit(last, pos, pos, (comma if values else "") + comma.join(texts))]

    def _indentation(self, message: At) -> tuple[str, str]:
        """That of a message's own line, and what its fields add to it."""
        indent = self._line_indent(message.start)
        for child in message.children():
            if self._begins_line(child.start):
                inner = self._line_indent(child.start)
                return (indent, inner[len(indent) :]) if inner.startswith(indent) else (inner, "")
        first = self._line_indent(skip(self._text, 0))
        deeper = re.search(rf"[\r\n]{first}([ \t]+)\S", self._text)
        return indent, deeper[1] if deeper else "  "

    def _line_indent(self, pos: int) -> str:
        start = line_start(self._text, 0, pos)
        return self._text[start : self._past_blanks(start)]

    def _begins_line(self, pos: int) -> bool:
        start = line_start(self._text, 0, pos)
        return start > 0 and self._past_blanks(start) == pos

    def _past_blanks(self, pos: int) -> int:
        while self._text.startswith((" ", "\t"), pos):
            pos += 1
        return pos

    def _next_line(self, pos: int) -> int:
        end = line_end(self._text, pos)
        return min(len(self._text), end + 1 + self._text.startswith("\r\n", end))


def _edit(at: At, start: int, end: int, text: str = "") -> Edit:
    return Edit(Place(at.block, start, end), text)


def _mean_the_same(raw: str, text: str) -> bool:
    if is_string(raw) and is_string(text):
        return to_bytes(raw) == to_bytes(text)
    return raw == text or (to_int(raw) is not None and to_int(raw) == to_int(text))


def _lines(content: str | Description, step: str) -> list[str]:
    if isinstance(content, str):
        return content.split("\n") if content else []
    lines = []
    for name, values in content.items():
        for value in [values] if isinstance(values, str | Mapping) else values:
            if isinstance(value, str):
                lines.append(f"{name}: {value}")
            else:
                lines += [f"{name} {{", *(step + line for line in _lines(value, step)), "}"]
    return lines


def _one_line(content: str | Description) -> str:
    return " ".join(line.strip() for line in _lines(content, ""))
