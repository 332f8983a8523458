"""What kind of word belongs at a cursor, for completion and documentation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Word(NamedTuple):
    text: str
    detail: str = ""  # its type and default
    doc: str = ""
    snippet: str | None = None  # what to insert, in LSP's snippet syntax, if not the text itself


class Spot(NamedTuple):
    """`start` and `end` span the word under the cursor, inside any quotes, in offsets of its block; they may be equal.

    The words for an "operator" or a "tensor" come from the dialect's operators and from the graph.
    """

    kind: Literal["field", "value", "attribute", "operator", "tensor"]
    start: int
    end: int
    words: Sequence[Word] = ()
    quote: str = ""  # what to put around the word, where the text has no quotes yet
