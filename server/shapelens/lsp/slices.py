"""Long work in slices, between which other messages are served."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from time import perf_counter
from typing import Any, TypeVar

T = TypeVar("T")

URGENT = 0.010  # seconds a slice, for work that all answers wait on
IDLE = 0.001  # for work that the next keystroke must not wait on


async def drain(steps: Iterator[None], length: float, check: Callable[[], None] | None = None) -> Any:
    """Runs a generator to its result. After each pause `check` may raise, to drop it."""
    deadline = perf_counter() + length
    while True:
        try:
            next(steps)
        except StopIteration as done:
            return done.value
        if perf_counter() > deadline:
            await asyncio.sleep(0)
            if check:
                check()
            deadline = perf_counter() + length


async def paced(items: Iterable[T], length: float) -> AsyncIterator[T]:
    """The items, with a pause whenever the loop over them has used up a slice."""
    deadline = perf_counter() + length
    for item in items:
        yield item
        if perf_counter() > deadline:
            await asyncio.sleep(0)
            deadline = perf_counter() + length
