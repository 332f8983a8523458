"""The search behind "did you mean"."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from heapq import nlargest
from itertools import islice

MAX_LENGTH = 200
MAX_CANDIDATES = 20_000
_SHORTLIST = 20


def closest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` most likely misspells, if any; one that differs only in case comes first.

    The work is bounded, however long the name and however many the candidates.
    """
    if not name or len(name) > MAX_LENGTH:
        return None
    folded = name.casefold()
    allowed = min(3, max(1, len(name) // 3))
    near = [
        other
        for other in islice(candidates, MAX_CANDIDATES)
        if abs(len(other) - len(name)) <= allowed and other != name
    ]
    for other in near:
        if other.casefold() == folded:
            return other
    if len(near) > _SHORTLIST:
        pairs = {folded[i : i + 2] for i in range(len(folded) - 1)}
        near = nlargest(_SHORTLIST, near, key=lambda other: sum(map(other.casefold().__contains__, pairs)))
    letters = set(folded)
    near = [other for other in near if len(letters.symmetric_difference(other.casefold())) <= 2 * allowed]
    distance, best = min(((_distance(folded, other.casefold()), other) for other in near), default=(0, None))
    return best if distance <= allowed and distance < len(name) else None


def did_you_mean(near: str | None) -> str:
    """The end of a message; empty if there is nothing to suggest."""
    return f"; did you mean '{near}'?" if near else ""


@lru_cache(maxsize=1024)  # a slip is often repeated
def _distance(a: str, b: str) -> int:
    """How many letters must be added, dropped, changed or swapped with a neighbour."""
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    while a and b and a[-1] == b[-1]:
        a, b = a[:-1], b[:-1]
    older: list[int] = []
    last = list(range(len(b) + 1))
    for i, x in enumerate(a):
        row = [i + 1]
        for j, y in enumerate(b):
            cost = min(last[j] + (x != y), last[j + 1] + 1, row[j] + 1)
            if i and j and x == b[j - 1] and y == a[i - 1]:
                cost = min(cost, older[j - 1] + 1)
            row.append(cost)
        older, last = last, row
    return last[-1]
