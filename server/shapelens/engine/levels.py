"""Keeps every cell's level above those of its producers, and finds the cycles that prevent it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from math import inf

from shapelens.engine.cell import Cell

MAX_ADJUSTED = 500  # beyond this many rewired cells, sorting afresh is as quick


def adjust(rewired: Sequence[Cell]) -> bool:
    """Fits the given cells in between the others, which stay. Returns whether there was room."""
    if len(rewired) > MAX_ADJUSTED:
        return False
    waiting = dict.fromkeys(rewired, 0)
    for cell in waiting:
        waiting[cell] = sum(source in waiting for source in cell.sources())
    order = [cell for cell, count in waiting.items() if not count]
    for cell in order:
        for user in filter(waiting.__contains__, () if cell.cut else cell.users):
            waiting[user] -= 1
            if not waiting[user]:
                order.append(user)
    room: dict[Cell, tuple[float, int]] = {}  # the level to stay below, and how many more must fit under it
    for cell in reversed(order):
        above = [room.get(user) or (user.level, 0) for user in (() if cell.cut else cell.users)]
        room[cell] = min((high for high, _ in above), default=inf), 1 + max((count for _, count in above), default=0)
    for cell in order:
        low, (high, count) = max((source.level for source in cell.sources()), default=-1.0), room[cell]
        cell.level = low + min(1.0, (high - low) / (count + 1))
        if not low < cell.level < high:
            return False
    return len(order) == len(waiting)


def sort(cells: Collection[Cell]) -> set[Cell]:
    """Gives every cell its depth. Returns the cells on or between illegal cycles, which are cut."""
    for cell in cells:
        cell.cut = cell.node.feedback
    cyclic = _trim_tails(_assign(cells))
    if cyclic:
        for cell in cyclic:
            cell.cut = True
        _assign(cells)
    return cyclic


def _assign(cells: Collection[Cell]) -> set[Cell]:
    """Returns the cells that wait on a cycle."""
    waiting = dict.fromkeys(cells, 0)
    for cell in cells:
        for user in () if cell.cut else cell.users:
            waiting[user] += 1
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


def first_cycle(cyclic: set[Cell]) -> list[Cell]:
    """One cycle, in the direction of its data, from its first cell in the file."""
    visited: dict[Cell, int] = {}
    cell = min(cyclic)
    while cell not in visited:
        visited[cell] = len(visited)
        cell = next(link[0] for link in cell.links if link and link[0] in cyclic)
    cycle = list(visited)[visited[cell] :][::-1]
    start = cycle.index(min(cycle))
    return cycle[start:] + cycle[:start]
