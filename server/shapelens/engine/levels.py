"""Keeps every cell's level above those of its producers, and finds the cycles that prevent it."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from shapelens.engine.cell import Cell

MAX_ADJUSTED = 64  # beyond this many rewired cells, sorting afresh is as quick


def adjust(rewired: Sequence[Cell]) -> bool:
    """Moves only the given cells. Returns whether that was enough."""
    if len(rewired) > MAX_ADJUSTED:
        return False
    for cell in sorted(rewired, key=lambda cell: (cell.level > 0, bool(cell.links))):
        low = max((source.level for source in cell.sources()), default=-1.0)
        if cell.level <= low:
            high = min((user.level for user in cell.users if user.level > low), default=low + 2)
            cell.level = min(low + 1, (low + high) / 2)
    return all(
        all(source.level < cell.level for source in cell.sources())
        and (cell.cut or all(user.level > cell.level for user in cell.users))
        for cell in rewired
    )


def sort(cells: Collection[Cell]) -> set[Cell]:
    """Gives every cell its depth. Returns the cells on or between illegal cycles, which are cut."""
    for cell in cells:
        cell.cut = cell.node.feedback
    tangled = _trim_tails(_assign(cells))
    if tangled:
        for cell in tangled:
            cell.cut = True
        _assign(cells)
    return tangled


def _assign(cells: Collection[Cell]) -> set[Cell]:
    """Returns the cells that wait on a cycle."""
    waiting = {cell: len(cell.sources()) for cell in cells}
    ready = [cell for cell, count in waiting.items() if not count]
    level = 0.0
    while ready:
        following = []
        for cell in ready:
            cell.level = level
            for user in () if cell.cut else cell.users:
                waiting[user] -= 1
                if not waiting[user]:
                    following.append(user)
        ready, level = following, level + 1
    return {cell for cell, count in waiting.items() if count}


def _trim_tails(cells: set[Cell]) -> set[Cell]:
    """Drops the cells that only follow a cycle."""
    users = {cell: 0 if cell.cut else sum(user in cells for user in cell.users) for cell in cells}
    tails = [cell for cell, count in users.items() if not count]
    for tail in tails:
        for source in filter(cells.__contains__, tail.sources()):
            users[source] -= 1
            if not users[source]:
                tails.append(source)
    return cells.difference(tails)


def first_cycle(tangled: set[Cell]) -> list[Cell]:
    """One cycle, in the direction of its data, from its first cell in the file."""
    visited: dict[Cell, int] = {}
    cell = min(tangled)
    while cell not in visited:
        visited[cell] = len(visited)
        cell = next(link[0] for link in cell.links if link and link[0] in tangled)
    cycle = list(visited)[visited[cell] :][::-1]
    start = cycle.index(min(cycle))
    return cycle[start:] + cycle[:start]
