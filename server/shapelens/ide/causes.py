"""Marks the root cause of an error, since that is where its fix is wanted."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.graph.diagnostic import Diagnostic, Related
from shapelens.graph.model import Node
from shapelens.ide.index import Index
from shapelens.syntax.tree import Place


def with_causes(index: Index, diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """The diagnostics, then one for each first related place of an error with fixes that lies in another node."""
    causes: dict[Place, Diagnostic] = {}
    for error in diagnostics:
        if error.severity == "error" and error.fixes and error.related and _is_elsewhere(index, error):
            place, message = error.related[0]
            message += f" (this leads to the error in '{error.node}')" if error.node else ""
            back = (Related(error.place, error.message),)
            causes.setdefault(place, Diagnostic(error.code, "information", message, place, None, "", back, error.fixes))
    return [*diagnostics, *causes.values()]


def _is_elsewhere(index: Index, error: Diagnostic) -> bool:
    here, there = (index.item_at(index.span(place)[0]) for place in (error.place, error.related[0].place))
    return here != there and not (there and isinstance(there.item, Node) and there.item.label == error.node)
