"""An immutable text in chunks, so that an edit copies one chunk and old versions stay valid."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Literal, TypeAlias

Encoding: TypeAlias = Literal["utf-8", "utf-16", "utf-32"]

CHUNK = 16_384
_LINE_END = re.compile(r"\r\n?|\n")  # LSP knows no others, unlike str.splitlines


def _split(text: str) -> list[str]:
    chunks, start = [], 0
    while start < len(text):
        end = start + CHUNK if len(text) - start > 2 * CHUNK else len(text)
        end += text[end - 1 : end + 1] == "\r\n"
        chunks.append(text[start:end])
        start = end
    return chunks


def _count_line_ends(chunk: str) -> int:
    count = chunk.count("\n")
    return count + chunk.count("\r") - chunk.count("\r\n") if "\r" in chunk else count


def _units(text: str, encoding: Encoding) -> int:
    if encoding == "utf-32" or text.isascii():
        return len(text)
    if encoding == "utf-8":
        return len(text.encode("utf-8", "surrogatepass"))
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class Buffer:
    """Offsets count code points. Lines and columns start at 0, and columns count units of the given encoding."""

    def __init__(self, text: str = "") -> None:
        chunks = _split(text) or [""]
        self._hold(chunks, [_count_line_ends(chunk) for chunk in chunks])

    def _hold(self, chunks: list[str], line_ends: list[int]) -> None:
        self._chunks = chunks
        self._line_ends = line_ends
        self._starts = [0, *accumulate(map(len, chunks))]
        self._lines_before = [0, *accumulate(line_ends)]
        self._line_starts: dict[int, list[int]] = {}

    def __len__(self) -> int:
        return self._starts[-1]

    @property
    def text(self) -> str:
        return "".join(self._chunks)

    @property
    def line_count(self) -> int:
        return self._lines_before[-1] + 1

    @cached_property
    def _is_ascii(self) -> bool:
        return all(map(str.isascii, self._chunks))

    def _chunk_at(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self._chunks)) - 1

    def slice(self, start: int, end: int) -> str:
        start = max(start, 0)
        first, last = self._chunk_at(start), self._chunk_at(max(start, end))
        head = self._chunks[first][start - self._starts[first] : max(end - self._starts[first], 0)]
        if first == last:
            return head
        return "".join([head, *self._chunks[first + 1 : last], self._chunks[last][: end - self._starts[last]]])

    def edited(self, start: int, end: int, text: str) -> Buffer:
        # The chunks on both sides of a seam are taken, so that none ever ends between CR and LF.
        first, last = self._chunk_at(max(start - 1, 0)), self._chunk_at(end)
        head = self._chunks[first][: start - self._starts[first]]
        middle = _split(head + text + self._chunks[last][end - self._starts[last] :])
        chunks = self._chunks[:first] + middle + self._chunks[last + 1 :]
        line_ends = [*self._line_ends[:first], *map(_count_line_ends, middle), *self._line_ends[last + 1 :]]
        buffer = Buffer.__new__(Buffer)
        buffer._hold(chunks or [""], line_ends or [0])
        return buffer

    def _starts_in(self, index: int) -> list[int]:
        """Where lines start after each line end of one chunk."""
        starts = self._line_starts.get(index)
        if starts is None:
            starts = self._line_starts[index] = [match.end() for match in _LINE_END.finditer(self._chunks[index])]
        return starts

    def line_start(self, line: int) -> int:
        if line <= 0:
            return 0
        if line >= self.line_count:
            return len(self)
        index = bisect_left(self._lines_before, line) - 1
        return self._starts[index] + self._starts_in(index)[line - self._lines_before[index] - 1]

    def line_end(self, line: int) -> int:
        """Where a line's text ends, before its line end."""
        if line + 1 >= self.line_count:
            return len(self)
        following = self.line_start(line + 1)
        return following - (2 if self.slice(following - 2, following) == "\r\n" else 1)

    def line(self, line: int) -> str:
        return self.slice(self.line_start(line), self.line_end(line))

    def position(self, offset: int, encoding: Encoding = "utf-32") -> tuple[int, int]:
        offset = min(max(offset, 0), len(self))
        index = self._chunk_at(offset)
        line = self._lines_before[index] + bisect_right(self._starts_in(index), offset - self._starts[index])
        start = self.line_start(line)
        if encoding == "utf-32" or self._is_ascii:
            return line, offset - start
        return line, _units(self.slice(start, offset), encoding)

    def offset(self, line: int, column: int, encoding: Encoding = "utf-32") -> int:
        """A position past the end of its line, or of the text, means that end."""
        start, column = self.line_start(line), max(column, 0)
        end = min(self.line_end(max(line, 0)), start + column)
        if encoding == "utf-32" or self._is_ascii:
            return end
        text = self.slice(start, end)
        return start + bisect_right(range(len(text) + 1), column, key=lambda n: _units(text[:n], encoding)) - 1
