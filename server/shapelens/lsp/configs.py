"""The `shapelens.yaml` files, as they are on disk or in the editor, read again when they change."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from shapelens.config.options import Options
from shapelens.config.settings import Config, ConfigError, find_config, load_config
from shapelens.text.buffer import Buffer


def stamp_of(path: str) -> tuple[int, ...] | None:
    """Changes when the file does."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@dataclass
class Draft:
    """A file that is open, saved or not."""

    path: str
    uri: str
    version: int
    buffer: Buffer
    checking: asyncio.Task[None] | None = None
    graphs: list[str] | None = None  # the files below it, listed once
    answers: dict[str, Any] = field(default_factory=dict)  # what each of them last said of its claims


class Configs:
    def __init__(self, report: Callable[[str, ConfigError | None], None]) -> None:
        """`report` hears of each file's mistake, and of its end, but for those that are open."""
        self._report = report
        self.drafts: dict[str, Draft] = {}
        self._known: dict[str, tuple[object, Config]] = {}
        self._faulty: set[str] = set()

    def options_for(self, path: str) -> Options:
        found = find_config(path)
        return self._load(found).options_for(path) if found else Options()

    def recheck_faulty(self) -> None:
        """A mistake must also go when no open file is left to ask for it, or its file is deleted."""
        for path in list(self._faulty):
            self._load(path)

    def close(self, path: str) -> None:
        """The file on disk counts again, with any mistake that it has."""
        del self.drafts[path]
        self._known[path] = object(), self._known.get(path, (None, Config()))[1]
        self._load(path)

    def _load(self, path: str) -> Config:
        """While a file has a mistake, what it last said holds."""
        draft = self.drafts.get(path)
        stamp = draft.buffer.text if draft else stamp_of(path)
        old, config = self._known.get(path, (None, Config()))
        if stamp != old:
            try:
                config = load_config(path, draft.buffer.text) if draft else load_config(path if stamp else None)
            except ConfigError as error:
                self._faulty.add(path)
                if not draft:
                    self._report(path, error)
            else:
                if path in self._faulty:
                    self._faulty.remove(path)
                    if not draft:
                        self._report(path, None)
            self._known[path] = stamp, config
        return config
