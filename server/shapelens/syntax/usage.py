"""Refuses what a user wrote in a flag, a setting or a call."""

from __future__ import annotations

from collections.abc import Collection

from shapelens.syntax.spelling import closest


class UsageError(ValueError):
    """The call is wrong, rather than the graph."""


def one_of(word: object, choices: Collection[str], what: str) -> str:
    if isinstance(word, str) and word in choices:
        return word
    near = closest(str(word), choices) or next(
        (choice for choice in choices if word and choice.startswith(str(word))), ""
    )
    hint = f"did you mean '{near}'?" if near else f"expected one of {', '.join(choices)}"
    raise UsageError(f"unknown {what} '{str(word)[:80]}'; {hint}")
