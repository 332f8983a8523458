"""Rows as aligned text or as CSV."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from shapelens.reports.data import printable, width

MAX_PADDING = 60  # a longer cell pushes the rest of its own row aside, but no other row


def render_table(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> str:
    """The columns in `right` are aligned as numbers."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [
        max((w for w in map(width, column) if w <= MAX_PADDING), default=0) for column in zip(*cells, strict=True)
    ]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - width(cell))
        return padding + cell if column in right else cell + padding

    return "".join("  ".join(padded(*pair) for pair in enumerate(row)).rstrip() + "\n" for row in cells)


def render_csv(rows: Iterable[Sequence[str | int | None]]) -> str:
    import csv
    import io

    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return output.getvalue()


def _inert(cell: str | int | None) -> str | int | None:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)
