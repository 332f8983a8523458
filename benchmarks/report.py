"""The results as Markdown tables."""

from __future__ import annotations

from collections.abc import Sequence


def table(title: str, head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows)]
    print(f"\n{title}\n", *lines, sep="\n", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{1 if seconds < 0.02 else 0}f} ms"


def times(ratio: float) -> str:
    return f"{ratio:,.{1 if ratio < 20 else 0}f}x"


def against(peer: float, ours: float) -> str:
    return f"{times(peer / ours)} ({duration(ours)})"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"
