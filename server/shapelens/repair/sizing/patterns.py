"""A set of sizes in a few words, such as "multiples of 32, at least 32" or "331 + 32k"."""

from __future__ import annotations

from collections.abc import Sequence

_MOST_RUNS = 6


def pattern(sizes: Sequence[int], tried: range) -> str:
    """`sizes` are in rising order. A lower bound is given only if all the sizes below it were tried."""
    if not sizes:
        return "none"
    for skipped in range(min(len(sizes), _MOST_RUNS)):
        regular = sizes[skipped:]
        if (period := _period(regular, tried[-1])) and (not skipped or regular[0] > sizes[skipped - 1] + 1):
            rule = _periodic(regular, period, bounded=tried[0] == 1 or regular[0] - period >= tried[0])
            return f"{_listed(sizes[:skipped])}, then {rule}" if skipped else rule
    return f"only {sizes[0]}" if len(sizes) == 1 else _listed(sizes)


def _period(sizes: Sequence[int], last: int) -> int | None:
    """The least step by which the sizes repeat up to `last`, at least three times over."""
    members, first = set(sizes), sizes[0]
    for period in (size - first for size in sizes[1:]):
        if first + 2 * period > last:
            return None
        if sizes[-1] + period <= last:
            continue
        if all((size in members) == (size + period in members) for size in range(first, last - period + 1)):
            return period
    return None


def _periodic(sizes: Sequence[int], period: int, *, bounded: bool) -> str:
    first = sizes[0]
    least = f", at least {first}" if bounded else ""
    if period == 1:
        return f"any size{least if first > 1 else ''}"
    cycle = [size for size in sizes if size < first + period]
    if len(cycle) > 1:
        return f"({_listed(cycle)}) + {period}k"
    return f"multiples of {period}{least}" if first % period == 0 else f"{first} + {period}k"


def _listed(sizes: Sequence[int]) -> str:
    runs: list[list[int]] = []
    for size in sizes:
        if runs and runs[-1][1] == size - 1:
            runs[-1][1] = size
        else:
            runs.append([size, size])
    shown = [str(low) if low == high else f"{low} to {high}" for low, high in runs[:_MOST_RUNS]]
    return ", ".join(shown + ["..."] * (len(runs) > _MOST_RUNS))
