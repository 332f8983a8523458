"""Printed text that knows where each message went, so that a place can be found in another printing."""

from __future__ import annotations

from functools import cached_property
from itertools import accumulate
from typing import Any


class Printout:
    """Filled by a printer, and only then read."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._noted: list[tuple[dict[str, Any], int, int]] = []  # inner messages come before those around them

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

    def around(self, offset: int) -> list[dict[str, Any]]:
        """The messages that hold an offset, the innermost first."""
        starts = self._starts
        return [message for message, first, last in self._noted if starts[first] <= offset < starts[last]]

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
