"""Keeps the cyclic collector from scanning a large analysis, which costs as much as building it."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager

BULK = 50_000  # new objects
SWEEP_DELAY = 1.0  # seconds


class _Collector:
    def __init__(self) -> None:
        self._pauses = 0
        self._sweep: asyncio.TimerHandle | None = None

    @contextmanager
    def paused(self, *, replaces: bool) -> Iterator[None]:
        """What bulk work made is then frozen. If it `replaces` earlier work, that may be frozen garbage now."""
        self._pauses += 1
        gc.disable()
        try:
            yield
        finally:
            self._pauses -= 1
            if gc.get_count()[0] > BULK:
                gc.freeze()
                if replaces:
                    self.sweep_soon()
            if not self._pauses:
                gc.enable()

    def sweep_soon(self) -> None:
        if self._sweep is None:
            self._sweep = asyncio.get_running_loop().call_later(SWEEP_DELAY, self._sweep_now)

    def _sweep_now(self) -> None:
        self._sweep = None
        if self._pauses:  # someone is waiting for that work
            self.sweep_soon()
            return
        gc.unfreeze()
        gc.collect()
        gc.freeze()


collector = _Collector()
