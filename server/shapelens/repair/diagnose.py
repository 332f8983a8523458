"""A file's diagnostics with their root causes and verified fixes."""

from __future__ import annotations

from collections.abc import Generator

from shapelens.engine.analysis import Analysis
from shapelens.graph.diagnostic import Diagnostic


def diagnose_steps(
    analysis: Analysis, recent: tuple[int, int] | None = None
) -> Generator[None, None, list[Diagnostic]]:
    """Yields between batches of work, and must be dropped if the settled analysis is edited meanwhile.

    `recent` is the span of the edit that brought the errors, where that is known.
    """
    yield
    return [finding.diagnostic for finding in analysis.findings()]


def diagnose(analysis: Analysis) -> list[Diagnostic]:
    steps = diagnose_steps(analysis.settle())
    while True:
        try:
            next(steps)
        except StopIteration as done:
            diagnostics: list[Diagnostic] = done.value
            return diagnostics
