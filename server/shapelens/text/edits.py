"""Replacements in plain text."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


def apply(text: str, replacements: Iterable[Replacement]) -> str:
    """Makes replacements that do not overlap. Insertions at one offset keep their order."""
    parts: list[str] = []
    done = 0
    for start, end, new in sorted(replacements, key=lambda replacement: replacement[:2]):
        if start < done:
            raise ValueError(f"replacements overlap at offset {start}")
        parts += text[done:start], new
        done = end
    return "".join([*parts, text[done:]])


def difference(old: str, new: str) -> Replacement:
    """The one replacement that turns `old` into `new` and keeps their common start and end."""
    shortest = min(len(old), len(new))
    head = bisect_left(range(1, shortest + 1), True, key=lambda n: not new.startswith(old[:n]))
    tail = bisect_left(range(1, shortest - head + 1), True, key=lambda n: not new.endswith(old[-n:]))
    return Replacement(head, len(old) - tail, new[head : len(new) - tail])
