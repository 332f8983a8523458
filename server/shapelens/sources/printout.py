"""Printed text that knows where each message went, so that a place can be found in another printing."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any


class Printout:
    """Filled by a printer, and only then read."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._noted: list[tuple[dict[str, Any], int, int]] = []  # inner messages come before those around them
        self._parts: dict[tuple[int, str, int], int] = {}

    def write_part(self, message: dict[str, Any], field: str, index: int, text: str) -> None:
        """Adds one value of a message's field as a piece."""
        self._parts[id(message), field, index] = len(self.pieces)
        self.pieces.append(text)

    def part(self, message: dict[str, Any], field: str, index: int) -> tuple[int, int] | None:
        piece = self._parts.get((id(message), field, index))
        return None if piece is None else (self._starts[piece], self._starts[piece + 1])

    def note(self, message: dict[str, Any], first: int) -> None:
        """The pieces from `first` on are this message's."""
        self._noted.append((message, first, len(self.pieces)))

    @cached_property
    def text(self) -> str:
        return "".join(self.pieces)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.pieces))]

    @cached_property
    def _by_identity(self) -> dict[int, tuple[int, int]]:
        return {id(message): (first, last) for message, first, last in self._noted}

    @cached_property
    def _parents(self) -> dict[int, int]:
        """By their indices among the noted messages."""
        parents: dict[int, int] = {}
        waiting: list[int] = []
        for index, (_, first, _) in enumerate(self._noted):
            while waiting and self._noted[waiting[-1]][1] >= first:
                parents[waiting.pop()] = index
            waiting.append(index)
        return parents

    def around(self, offset: int) -> list[dict[str, Any]]:
        """The messages that hold an offset, the innermost first."""
        piece = bisect_right(self._starts, offset) - 1
        index: int | None = bisect_right(self._noted, piece, key=lambda noted: noted[2])
        found = []
        while index is not None and index < len(self._noted):
            message, first, _ = self._noted[index]
            if first <= piece:
                found.append(message)
            index = self._parents.get(index)
        return found

    def span(self, message: dict[str, Any]) -> tuple[int, int] | None:
        """Without the blank space around it."""
        if id(message) not in self._by_identity:
            return None
        start, end = (self._starts[index] for index in self._by_identity[id(message)])
        text = self.text[start:end]
        return end - len(text.lstrip()), start + len(text.rstrip())

    def counterpart(self, offset: int, other: Printout) -> tuple[int, int] | None:
        """Where another printing of the same messages has the innermost one at this offset that it has at all."""
        return next(filter(None, map(other.span, self.around(offset))), None)
