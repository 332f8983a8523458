"""A position in the text, with the fields that have been read up to it and the parse errors that were met."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import TypeAlias

from shapelens.syntax.onnx import tokens
from shapelens.syntax.onnx.tokens import CLOSING_QUOTE, NUMBER, OPEN_NAME, WORD
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.syntax.tree import Field, ParseError

Opening: TypeAlias = tuple[int, int]  # how many fields came before a group, and where it starts

_BARE = r'[^\s,()\[\]<>{}="#]'
_BLANK = re.compile(tokens.BLANK)
_WORD = re.compile(WORD)
_NAME = re.compile(rf"{WORD}(?!{CLOSING_QUOTE})|{OPEN_NAME}{CLOSING_QUOTE}")
_HALF_QUOTED = re.compile(rf'"{_BARE}*+|{_BARE}{{1,200}}+{CLOSING_QUOTE}')
_NODE_START = re.compile(tokens.NODE_START)
_NODE_LINE = re.compile(tokens.NODE_LINE)
_LINE_END = re.compile(r"[\r\n]")
_FOUND = re.compile(rf"{_BARE}{{1,24}}|=>|[\s\S]")
_ANYTHING = re.compile(
    rf"(?:\{{\s*+)?{NUMBER}(?:\s*+,\s*+{NUMBER})*+(?:\s*+\}})?|{OPEN_NAME}{CLOSING_QUOTE}|\w++|=>|\\.|[\s\S]"
)


class Cursor:
    """It rests on the first character of the next token, and `end` is where the last one ended.

    Nothing is raised: a production reads what it can. After an error the cursor is `quiet`, and only counts further
    failures, until the parser is sure of its footing again.
    """

    __slots__ = ("children", "depth", "end", "failures", "offsets", "parse_errors", "position", "quiet", "text")

    def __init__(self, text: str, quiet: bool = False) -> None:
        self.text = text
        self.quiet = quiet
        self.children: list[Field] = []
        self.offsets: list[int] = []
        self.parse_errors: list[ParseError] = []
        self.failures = self.depth = 0
        self.move(0)

    def move(self, end: int) -> None:
        blank = _BLANK.match(self.text, end)
        self.end, self.position = end, blank.end() if blank else end

    @property
    def done(self) -> bool:
        return self.position >= len(self.text)

    @property
    def starts_line(self) -> bool:
        return _LINE_END.search(self.text, self.end, self.position) is not None

    def sees(self, token: str | tuple[str, ...]) -> bool:
        return self.text.startswith(token, self.position)

    def peek(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        return match[0] if match else ""

    def at_node(self, *, any_outputs: bool = True) -> bool:
        """Whether a node surely starts here. Only at the start of a line may it have several outputs."""
        return bool(self.peek(_NODE_LINE if any_outputs and self.starts_line else _NODE_START))

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.position)
        if found:
            self.move(self.position + len(token))
        return found

    def expect(self, token: str, what: str = "") -> bool:
        found = self.take(token)
        if not found:
            self.expected(what or f"'{token}'")
        return found

    def skip(self) -> None:
        """Passes one token of text that cannot be read."""
        self.move(self.position + len(self.peek(_ANYTHING)))

    def skip_until(self, stop: Callable[[], object]) -> None:
        while not self.done and not stop():
            self.skip()

    # Parse errors

    def fail(self, start: int, end: int, message: str, code: str = "syntax-error", mend: str | None = None) -> None:
        self.failures += 1
        if not self.quiet:
            self.parse_errors.append(ParseError(start, end, message, code, mend))
        self.quiet = True

    def expected(self, what: str) -> None:
        """What is missing at the end of a line is marked there, not on the next."""
        found = self.peek(_FOUND)
        hint = "; a comment after code starts with '#'" * found.startswith("//")
        message = f"Expected {what}, but " + (f"found '{found}'{hint}" if found else "the file ends")
        if not found or self.starts_line:
            self.fail(self.end - 1, self.end, message)
        else:
            self.fail(self.position, self.position + len(found), message)

    # Fields

    def add(self, field: Field) -> None:
        """Takes the field that starts here."""
        self.children.append(field)
        self.offsets.append(self.position)
        self.move(self.position + field.size)

    def leaf(self, name: str, raw: str) -> None:
        self.add(Field(name, len(raw), 0, raw))

    def open(self) -> Opening:
        return len(self.children), self.position

    def close(self, name: str, opening: Opening, *, is_list: bool = False) -> Field | None:
        """Makes one field of all that was read since `open`, if anything was."""
        count, start = opening
        if self.end <= start:
            return None
        offsets = [offset - start for offset in self.offsets[count:]]
        field = Field(name, self.end - start, 0, None, self.children[count:], offsets, is_list)
        self.children[count:], self.offsets[count:] = [field], [start]
        return field

    def name(self, field: str) -> bool:
        """Takes a name, if one is here, also when it lacks a quote."""
        raw = self.peek(_NAME)
        if not raw and (raw := self.peek(_HALF_QUOTED)):
            side = "closing" if raw[0] == '"' else "opening"
            self.fail(self.position, self.position + len(raw), f"This name has no {side} quote")
        if raw:
            self.leaf(field, raw)
        return bool(raw)

    def need_name(self, field: str, what: str, *, any_outputs: bool = True) -> bool:
        found = not self.at_node(any_outputs=any_outputs) and self.name(field)
        if not found:
            self.expected(what)
        return found

    def keyword(self, field: str, known: Collection[str], what: str, meant: str | None = None) -> str:
        word = self.peek(_WORD)
        if not word:
            self.expected(what)
            return word
        if word not in known:
            meant = meant or closest(word, known)
            message = f"'{word[:40]}' is not {what}" + did_you_mean(meant)
            self.fail(self.position, self.position + len(word), message, mend=meant)
        self.leaf(field, word)
        return word


def is_name(written: str) -> bool:
    return _NAME.fullmatch(written) is not None
