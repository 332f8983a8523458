"""Remembers which edit brought a document's errors, since it is the likeliest cause."""

from __future__ import annotations

from collections.abc import Iterable

from shapelens.graph.diagnostic import Diagnostic
from shapelens.ide.index import Span
from shapelens.text.edits import Replacement


class Recent:
    def __init__(self) -> None:
        self.span: Span | None = None
        self._last_edit: Span | None = None
        self._errors: set[tuple[str, str | None]] = set()

    def edited(self, change: Replacement) -> None:
        start, end, text = change
        self._last_edit = start, start + len(text)
        if self.span:
            first, last = (n if n <= start else max(n, end) + len(text) - (end - start) for n in self.span)
            self.span = first, last

    def found(self, diagnostics: Iterable[Diagnostic]) -> None:
        errors = {(found.code, found.node) for found in diagnostics if found.severity == "error"}
        # A slip of syntax may hide the errors for a keystroke, and does not bring them back when it is mended.
        if any(code == "syntax-error" for code, _ in errors):
            return
        if not errors <= self._errors or not errors:
            self.span = self._last_edit if errors else None
        self._errors, self._last_edit = errors, None
