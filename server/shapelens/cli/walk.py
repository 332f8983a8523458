"""Finds the graph files under a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from operator import attrgetter

from shapelens.cli.flags import Settings
from shapelens.config.patterns import Patterns, is_valid
from shapelens.dialects.recognize import is_graph_file
from shapelens.text.files import cause, read_text

_SKIPPED = frozenset({"node_modules", "site-packages", "__pycache__"})


def walk(root: str, settings: Settings, exclude: Patterns) -> Iterator[tuple[str, str | None]]:
    """Each graph file in name order, and each folder that cannot be listed, with the reason.

    Links to folders are not followed. Patterns that cover `root` itself are set aside, since it was asked for.
    """

    def is_excluded(path: str, is_folder: bool, ignores: tuple[Patterns, ...]) -> bool:
        excludes = exclude, settings.config_for(path).exclude
        if any(patterns.verdict(path, is_folder) and not patterns.verdict(root, True) for patterns in excludes):
            return True
        verdicts = (patterns.verdict(path, is_folder) for patterns in reversed(ignores))
        return next((verdict for verdict in verdicts if verdict is not None), False)

    waiting = [(root, True, tuple(patterns for patterns in _ignores_above(root) if not patterns.verdict(root, True)))]
    while waiting:
        path, is_folder, ignores = waiting.pop()
        if not is_folder:
            if settings.config_for(path).include.verdict(path) or is_graph_file(path):
                yield path, None
            continue
        try:
            with os.scandir(path) as listing:
                entries = sorted(filter(_is_candidate, listing), key=attrgetter("name"), reverse=True)
        except OSError as error:
            yield path, cause(error)
            continue
        ignores += _ignore_file(path)
        for entry in entries:
            inner, is_folder = entry.path.removeprefix(os.curdir + os.sep), entry.is_dir(follow_symlinks=False)
            if not is_excluded(inner, is_folder, ignores):
                waiting.append((inner, is_folder, ignores))


def _is_candidate(entry: os.DirEntry[str]) -> bool:
    """A pipe or a device would block. A broken link is kept, to be reported."""
    if entry.name.startswith("."):
        return False
    if entry.is_dir(follow_symlinks=False):
        return entry.name not in _SKIPPED
    return os.path.isfile(entry) or not os.path.exists(entry)


def _ignores_above(root: str) -> tuple[Patterns, ...]:
    """The `.gitignore` files from the top of the repository down to a folder's parent; none outside a repository."""
    folder = os.path.abspath(root)
    folders: list[str] = []
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return ()
        folders.append(folder)
    return tuple(patterns for folder in reversed(folders) for patterns in _ignore_file(folder))


def _ignore_file(folder: str) -> tuple[Patterns, ...]:
    """Like git, it passes over a file or a line that it cannot read."""
    path = os.path.join(folder, ".gitignore")
    try:
        lines = read_text(path).removeprefix("\ufeff").splitlines() if os.path.isfile(path) else []
    except OSError:
        return ()
    return (Patterns(folder, list(filter(is_valid, lines))),) if lines else ()
