"""The edits that give a use another value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shapelens.syntax.tree import Edit


class Rewrite(NamedTuple):
    """The least text that gives a use a new value. Each edit stays inside one block."""

    edits: Sequence[Edit]
    words: str  # the new value as the file spells it, for a title: "pad: 1"


def rewrite_of(edits: Sequence[Edit] | None, words: str) -> Rewrite | None:
    return None if edits is None else Rewrite(edits, words)


def combined(rewrites: Sequence[Rewrite | None]) -> Rewrite | None:
    """All of the changes, or None if one cannot be made. One without edits adds no words."""
    if None in rewrites:
        return None
    made = [part for part in rewrites if part and part.edits]
    return Rewrite([edit for part in made for edit in part.edits], ", ".join(part.words for part in made if part.words))
