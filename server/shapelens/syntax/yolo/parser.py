"""Cuts a model file into settings and rows, and has PyYAML parse each alone, so that a mistake spoils only its own.

A block ends with the comment on its last line. The key of a list of rows is a block that opens a container.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from shapelens.syntax.tree import Block, Field, ParseError
from shapelens.syntax.yolo.values import OPAQUE, Aliases, Piece, parse

SECTIONS = ("backbone", "head")
ROW = "row"  # the name of a row's field

_LINE_START = r"(?<![^\r\n\ufeff])"
_KEY = r"""(?![-\s#\[\]{},\ufeff])["']?+([^\r\n#:"'\[]{1,200}?)["']?[ \t]*+:(?!\S)"""
_DASH = r"-(?!\S)"
_ROW_START = r"""\[[ \t]*+(?:-?\d++|\[[-\d, \t]*+\])[ \t]*+,[ \t]*+\d++[ \t]*+,[ \t]*+["']?[A-Za-z_]"""

_GAP = re.compile(rf"(?:[\s\ufeff]++|#[^\r\n]*+|{_LINE_START}(?:(?:---|\.\.\.)(?!\S)|%[^\r\n]*+))*+")
_TRAIL = re.compile(r"(?:[ \t]*+#[^\r\n]*+)?")
_AT_KEY = re.compile(_KEY)
_AT_DASH = re.compile(_DASH)
_ANCHOR = re.compile(r"(?:[ \t]++&[\w-]++)?")
_LINE_END = re.compile(r"\r\n|[\r\n]")
_FILLED_LINE = re.compile(r"[\r\n]([ \t]*+)(?=[^\s#])")
_SPACES = re.compile(r"[ \t]*+")
_REST = re.compile(r"[^\r\n]*+")
_IN_BRACKETS = re.compile(
    rf"""(?P<stop>[\r\n](?:{_KEY}|[ \t]*+(?:{_DASH}|{_ROW_START})))|(?<!\S)#[^\r\n]*+"""
    r"""|(?P<text>"[^"\r\n]*+"|'[^'\r\n]*+'|[^\s\[\]"']++|["'])|(?P<open>\[)|(?P<close>\])"""
)
# As in `# 9`, `# 0-P1/2`, `# 16 (P3/8)` and the Chinese for `# layer 9`, but not `# 80x80` or `# 1/8`.
_INDEX = r"(\d{1,4}+)(?![^\W\u5c42]|%|[./]\d|[ \t]*+[x*\u00d7][ \t]*+\d)"
_NUMBER_AFTER = re.compile(rf"[ \t,]*+#[ \t]*+(?:(?:row|layer)[ \t]++|\u7b2c[ \t]*+)?{_INDEX}", re.IGNORECASE)
_NUMBER_ABOVE = re.compile(rf"#[ \t]*+(?:row|layer)[ \t]++{_INDEX}[^\r\n]*+[-\s]*+\Z", re.IGNORECASE)


class Row(NamedTuple):
    """What a row's field decodes to."""

    value: Any
    index_comment: tuple[int, int] | None  # where in the block a comment states the row's index


class State(NamedTuple):
    rows: int = 0  # so far
    section: str = ""
    bracketed: bool = False  # the section is `[row, row]`, and has no dashes
    margins: tuple[str, ...] = ()  # before the dashes of the section's first and latest rows
    seen: tuple[str, ...] = ()  # the sections so far
    aliases: Aliases = ()
    at_margin: bool = True


class ModelSyntax:
    comment = "#"
    start = State()

    def __init__(self, first_row: int = 1) -> None:
        self._first_row = first_row  # as how many it counts

    def scan(self, text: str, state: Hashable) -> Iterator[Block]:
        assert isinstance(state, State)
        scanner = _Scanner(text, state, self._first_row)
        while scanner.position < len(text) and (block := scanner.block()):
            yield block
        yield scanner.last_block()

    def fields(self, text: str, path: tuple[str, ...]) -> list[tuple[Field, int]] | None:
        return None

    def format(self, text: str, indent: str) -> str:
        """People align rows and comments by hand, and their editors have a formatter for YAML."""
        return text


def _end(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


class _Scanner:
    def __init__(self, text: str, state: State, first_row: int) -> None:
        self.text = text
        self.state = state
        self.position = 0
        self._first_row = first_row

    def block(self) -> Block | None:
        text, state = self.text, self.state
        start = _end(_GAP, text, self.position)
        if start == len(text):
            return None
        margin = self._margin(start)
        key = _AT_KEY.match(text, start) if margin == "" else None
        if not state.section:
            return self._opening(key) if key and key[1] in SECTIONS else self._setting(start, key)
        if key:
            line_end = _LINE_END.search(text, self.position)
            assert line_end is not None
            return self._closing(line_end.end(), self._unclosed(), at_margin=True)
        if not state.bracketed:
            return self._dashed_row(start, margin or "")
        return self._closing(_end(_TRAIL, text, start + 1)) if text[start] == "]" else self._bracketed_row(start)

    def last_block(self) -> Block:
        return self._made(len(self.text), self.state, errors=self._unclosed(), nesting=-bool(self.state.section))

    def _margin(self, start: int) -> str | None:
        """The blanks before an offset on its line; None if more stands there."""
        gap = self.text[self.position : start]
        line = max(gap.rfind("\n"), gap.rfind("\r")) + 1
        return gap[line:].lstrip("\ufeff") if line or self.state.at_margin else None

    def _made(
        self,
        end: int,
        after: State,
        field: Field | None = None,
        start: int = 0,
        errors: tuple[ParseError, ...] = (),
        nesting: int = 0,
    ) -> Block:
        """Takes offsets in the text."""
        origin, state = self.position, self.state
        moved = tuple(e._replace(start=max(e.start - origin, 0), end=min(e.end, end) - origin) for e in errors)
        path = (state.section,) if state.section and not nesting else ()
        self.position, self.state = end, after._replace(at_margin=after.at_margin and nesting < 0)
        return Block(end - origin, state, path, field, max(start - origin, 0), moved, nesting)

    def _unclosed(self) -> tuple[ParseError, ...]:
        message = f"The '[' of '{self.state.section}' is not closed"
        return (ParseError(self.position, self.position, message),) if self.state.bracketed else ()

    def _opening(self, key: re.Match[str]) -> Block:
        text, name = self.text, key[1]
        end = _end(_ANCHOR, text, key.end())
        first = _end(_GAP, text, end)
        bracketed = text.startswith("[", first)
        errors: tuple[ParseError, ...] = ()
        if first == len(text) or (text[first - 1] in "\r\n" and _AT_KEY.match(text, first)):
            message = f"'{name}' needs a list of rows; write [] for none"
            errors = (ParseError(key.start(), key.end(), message, "invalid-value"),)
        seen = (*self.state.seen, name)[: len(SECTIONS) + 1]
        after = self.state._replace(section=name, bracketed=bracketed, seen=seen)
        field = Field(name, key.end() - key.start(), key.end() - key.start(), "")
        return self._made(_end(_TRAIL, text, first + 1 if bracketed else end), after, field, key.start(), errors, 1)

    def _closing(self, end: int, errors: tuple[ParseError, ...] = (), *, at_margin: bool = False) -> Block:
        after = self.state._replace(section="", bracketed=False, margins=(), at_margin=at_margin)
        return self._made(end, after, errors=errors, nesting=-1)

    def _lines(self, start: int, dash_within: int = -1) -> int:
        """Where the lines end that go on from an offset, up to a key or to a dash that is indented no further."""
        text, end = self.text, _end(_REST, self.text, start)
        while line := _FILLED_LINE.search(text, end):
            is_key = not line[1] and (_AT_KEY.match(text, line.end()) or text.startswith(("---", "..."), line.end()))
            if is_key or (len(line[1]) <= dash_within and _AT_DASH.match(text, line.end())):
                break
            end = _end(_REST, text, line.end())
        return end

    def _brackets(self, start: int) -> int:
        """Where the list that starts at an offset ends. One that is not closed ends before the next row or key."""
        depth, end = 0, start
        for token in _IN_BRACKETS.finditer(self.text, start):
            if token["stop"]:
                break
            depth += bool(token["open"]) - bool(token["close"])
            end = token.end() if token.lastgroup else end
            if not depth:
                break
        return end

    def _parsed(self, start: int, end: int, column: int = 0) -> tuple[Piece, tuple[ParseError, ...]]:
        piece, shift = parse(" " * column + self.text[start:end], self.state.aliases), start - column
        errors = (e._replace(start=e.start + shift, end=e.end + shift) for e in [piece.error] if e)
        return piece._replace(start=piece.start + shift), tuple(errors)

    def _setting(self, start: int, key: re.Match[str] | None) -> Block:
        end = self._lines(start)
        piece, errors = self._parsed(start, end)
        after = self.state._replace(aliases=piece.aliases)
        if key is None:
            stray = ParseError(start, _end(_REST, self.text, start), "Expected a key at the margin, such as 'nc:'")
            return self._made(end, after, errors=errors or (stray,))
        if piece.field is None or len(piece.field.children) != 2:
            field = Field(key[1], end - start, key.end() - start, "")
            field.decoded = OPAQUE
        else:
            value, offset = piece.field.children[1], piece.field.offsets[1]
            offsets = [offset + inner for inner in value.offsets]
            field = Field(key[1], offset + value.size, offset, value.raw, value.children, offsets, value.is_list)
            field.decoded = value.decoded
        return self._made(end, after, field, start, errors)

    def _dashed_row(self, start: int, margin: str) -> Block:
        text, margins = self.text, self.state.margins
        if not _AT_DASH.match(text, start):
            end = _end(_REST, text, start)
            errors: tuple[ParseError, ...] = (ParseError(start, end, "A row starts with '- '"),)
            if text[start] in "-[":
                return self._row(end, None, start, errors, self.state)
            return self._made(end, self.state, errors=errors)
        first = _end(_SPACES, text, start + 1)
        bracketed = text.startswith("[", first)
        end = _end(_REST, text, self._brackets(first)) if bracketed else self._lines(start, len(margin))
        piece, errors = self._parsed(start, end, len(margin))
        if "\t" in margin:
            errors = (ParseError(start - len(margin), start + 1, "YAML allows no tab here; use spaces"),)
        elif margins and margin not in margins:
            errors = (ParseError(start, start + 1, "This row is not indented as those before it are"),)
        after = self.state._replace(aliases=piece.aliases, margins=(*(margins[:1] or (margin,)), margin))
        if piece.field is None or not piece.field.children:
            return self._row(end, None, first if bracketed else start, errors, after)
        return self._row(end, piece.field.children[0], piece.start + piece.field.offsets[0], errors, after)

    def _bracketed_row(self, start: int) -> Block:
        text = self.text
        opening = text.find("[", start, _end(_REST, text, start)) if text[start] == "&" else start
        if text.startswith("[", max(opening, start)):
            end = self._brackets(max(opening, start))
        else:
            end = start + max(len(re.split(r"[,\]\r\n#]", text[start : start + 200], maxsplit=1)[0]), 1)
        if text[start] == ",":
            return self._made(end, self.state, errors=(ParseError(start, end, "Expected a row before this ','"),))
        piece, errors = self._parsed(start, end)
        following = _end(_GAP, text, end)
        if text.startswith(",", following):
            end = following + 1
        elif text.startswith("[", following) and not errors:
            errors = (ParseError(end - 1, end, "Expected ',' after this row", replacement=text[end - 1] + ","),)
        after = self.state._replace(aliases=piece.aliases)
        return self._row(_end(_TRAIL, text, end), piece.field, piece.start if piece.field else start, errors, after)

    def _row(self, end: int, row: Field | None, start: int, errors: tuple[ParseError, ...], after: State) -> Block:
        size = row.size if row else end - start
        field = Field(ROW, size, 0, None, row.children, row.offsets, True) if row else Field(ROW, size, 0)
        number = _NUMBER_AFTER.match(self.text, start + size, end)
        if (first_end := _end(_REST, self.text, start)) < start + size:  # a row of several lines
            number = _NUMBER_AFTER.search(self.text, start, first_end) or number
        number = number or _NUMBER_ABOVE.search(self.text, max(self.position, start - 200), start)
        span = number and (number.start(1) - self.position, number.end(1) - self.position)
        field.decoded = Row(row.decoded if row else OPAQUE, span)
        count = self._first_row if after.rows == 0 else 1
        return self._made(end, after._replace(rows=after.rows + count), field, start, errors)
