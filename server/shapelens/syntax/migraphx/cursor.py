"""A position in one line, and the fields that have been read up to it."""

from __future__ import annotations

import re

from shapelens.syntax.tree import Field, ParseError

_BLANK = re.compile(r"\s*+")
_BRACKET = re.compile(r"[\[\](){}]")
_MARK = re.compile(r"[\[\](){},]")
_FLAT = r"[^\[\](){}]*+"
_SHALLOW = re.compile(rf"\({_FLAT}\)|\{{{_FLAT}\}}|\[{_FLAT}(?:\{{{_FLAT}\}}{_FLAT})*+\]")  # the usual groups
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
MAX_DEPTH = 16


class Broken(Exception):
    """The rest of the line cannot be read."""

    def __init__(self, start: int, end: int, message: str, code: str = "syntax-error") -> None:
        super().__init__(message)
        self.parse_error = ParseError(start, end, message, code)


def moved(parse_error: ParseError, distance: int) -> ParseError:
    return parse_error._replace(start=parse_error.start + distance, end=parse_error.end + distance)


def leaf(name: str, raw: str) -> Field:
    return Field(name, len(raw), 0, raw)


def items(text: str) -> list[tuple[int, str]]:
    """What stands between the outermost commas of a bracketed list, without blanks, and where each part starts."""
    if not text[1:-1].strip():
        return []
    cuts, depth = [0], 0
    for mark in _MARK.finditer(text, 1, len(text) - 1):
        if mark[0] != ",":
            depth += 1 if mark[0] in _CLOSERS else -1
        elif depth == 0:
            cuts.append(mark.start())
    parts = [(end, text[start + 1 : end].lstrip()) for start, end in zip(cuts, [*cuts[1:], len(text) - 1], strict=True)]
    return [(end - len(part), part.rstrip()) for end, part in parts]


class Cursor:
    """It rests on the first character of what comes next, never on a blank."""

    __slots__ = ("children", "offsets", "position", "text")

    def __init__(self, text: str, position: int = 0) -> None:
        self.text = text
        self.children: list[Field] = []
        self.offsets: list[int] = []
        self.move(position)

    def move(self, position: int) -> None:
        blank = _BLANK.match(self.text, position)
        self.position = blank.end() if blank else position

    def sees(self, token: str) -> bool:
        return self.text.startswith(token, self.position)

    def skip(self, token: str) -> bool:
        found = self.sees(token)
        if found:
            self.move(self.position + len(token))
        return found

    def add(self, field: Field) -> None:
        """Takes the field that starts here."""
        self.children.append(field)
        self.offsets.append(self.position)
        self.move(self.position + field.size)

    def expected(self, what: str) -> Broken:
        rest = self.text[self.position : self.position + 24].split()
        if not rest:
            return Broken(len(self.text) - 1, len(self.text), f"Expected {what}, but the line ends")
        return Broken(self.position, self.position + len(rest[0]), f"Expected {what}, but found '{rest[0]}'")

    def group(self) -> str:
        """The text from the bracket here to its partner."""
        if shallow := _SHALLOW.match(self.text, self.position):
            return shallow[0]
        opened: list[int] = []
        for bracket in _BRACKET.finditer(self.text, self.position):
            if bracket[0] in _CLOSERS:
                opened.append(bracket.start())
                if len(opened) > MAX_DEPTH:
                    raise too_deep(bracket.start())
            elif bracket[0] != _CLOSERS[self.text[opened[-1]]]:
                break
            else:
                opened.pop()
                if not opened:
                    return self.text[self.position : bracket.end()]
        opener = self.text[opened[-1]]
        raise Broken(opened[-1], opened[-1] + 1, f"This '{opener}' has no closing '{_CLOSERS[opener]}'")

    def field(self, name: str, start: int = 0, *, is_list: bool = False) -> Field:
        """All that has been taken, as one field that starts at `start`."""
        offsets = [offset - start for offset in self.offsets]
        return Field(name, offsets[-1] + self.children[-1].size, 0, None, self.children, offsets, is_list)


def too_deep(position: int) -> Broken:
    return Broken(position, position + 1, f"Brackets may nest at most {MAX_DEPTH} deep", "limit-exceeded")
