"""Finds the words that a custom rule would compute with, which could only ever give an unknown size."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from shapelens.custom.expressions import Term

_COMPARISONS = ("==", "!=")


def as_numbers(term: Term, attributes: Collection[str], wanted: bool = True) -> Iterator[Term]:
    """The names and literals that must be numbers, or lists of them, for the term to have a value."""
    parts = term.parts
    if term.form in _COMPARISONS:
        needs = [_is_number(other, attributes) for other in reversed(parts)]
    else:
        needs = {"if": [True, wanted, wanted], "index": [wanted, True], "len": [False]}.get(term.form, [])
    if wanted and not parts:
        yield term
    for part, need in zip(parts, needs or [True] * len(parts), strict=True):
        yield from as_numbers(part, attributes, need)


def as_words(term: Term) -> Iterator[str]:
    """The names that are compared with a word, as in `h if size == 'auto' else size`."""
    if term.form in _COMPARISONS and any(map(is_word, term.parts)):
        yield from term.names()
    for part in term.parts:
        yield from as_words(part)


def is_word(term: Term) -> bool:
    return term.form == "literal" and isinstance(term.value, str)


def _is_number(term: Term, attributes: Collection[str]) -> bool:
    """Whatever the attributes of a node are."""
    if term.form == "name":
        return term.value not in attributes
    return not is_word(term) and term.form not in ("if", "index")
