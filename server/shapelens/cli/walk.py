"""Finds the graph files under a folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from operator import attrgetter

from shapelens.cli.flags import Settings
from shapelens.cli.ignores import Ignores, ignores_of
from shapelens.config.patterns import Patterns
from shapelens.dialects.recognize import is_graph_file
from shapelens.sources.kinds import is_binary_graph
from shapelens.text.files import cause

_SKIPPED = frozenset({"node_modules", "site-packages", "__pycache__"})


def walk(
    root: str, settings: Settings, exclude: Patterns, warn: Callable[[str], None] | None = None
) -> Iterator[tuple[str, str | None]]:
    """Each graph file in name order, and each folder that cannot be listed, with the reason.

    Links to folders are not followed. Patterns that cover `root` itself are set aside, since it was asked for.
    """
    failures: set[str] = set()

    def is_excluded(path: str, is_folder: bool) -> bool:
        excludes = exclude, settings.config_for(path).exclude
        return any(patterns.verdict(path, is_folder) and not patterns.verdict(root, True) for patterns in excludes)

    def is_kept(path: str, is_folder: bool, ignores: Ignores) -> bool:
        if ignores.tracks(path):
            return True
        name = os.path.basename(path)
        if name.startswith(".") or (is_folder and name in _SKIPPED):
            return False
        covered = ignores.covers(path, is_folder)
        if covered and warn and ignores.failure is not None and ignores.failure not in failures:
            failures.add(ignores.failure)
            warn(f"git could not be asked ({ignores.failure}), so what .gitignore covers is skipped even if tracked")
        return not covered

    waiting = [(root, True, Ignores())]
    while waiting:
        path, is_folder, ignores = waiting.pop()
        if not is_folder:
            if settings.config_for(path).include.verdict(path) or is_graph_file(path) or is_binary_graph(path):
                yield path, None
            continue
        try:
            with os.scandir(path) as listing:
                entries = sorted(filter(_is_candidate, listing), key=attrgetter("name"), reverse=True)
        except OSError as error:
            yield path, cause(error)
            continue
        ignores = ignores_of(root) if path == root else ignores.inside(path)
        for entry in entries:
            inner, is_folder = entry.path.removeprefix(os.curdir + os.sep), entry.is_dir(follow_symlinks=False)
            if is_kept(inner, is_folder, ignores) and not is_excluded(inner, is_folder):
                waiting.append((inner, is_folder, ignores))


def _is_candidate(entry: os.DirEntry[str]) -> bool:
    """A pipe or a device would block. A broken link is kept, to be reported."""
    return entry.is_dir(follow_symlinks=False) or os.path.isfile(entry) or not os.path.exists(entry)
