"""Paths from the repository's root, which is how a code host knows its files."""

from __future__ import annotations

import os
from pathlib import Path


def from_root(path: str) -> str:
    """With forward slashes. A file outside any repository keeps the path that it was given by."""
    if path == "-":
        return path
    place = _place(path)
    root = _root_above(place)
    return (place.relative_to(root) if root else Path(path)).as_posix()


def workspace_of(path: str) -> str:
    """The file's repository, or else the current one, or else the current folder."""
    return _root_above(_place(path)) or os.path.realpath(_root(Path.cwd()) or os.curdir)


def _place(path: str) -> Path:
    folder, name = os.path.split(path)
    return Path(os.path.realpath(folder), name)


def _root_above(place: Path) -> str | None:
    # The current folder's repository comes first, since it may hold the file's as a submodule.
    # Where git is missing, actions/checkout leaves no .git in the workspace.
    for root in (_root(Path.cwd()), _root(place.parent), os.environ.get("GITHUB_WORKSPACE")):
        if root and place.is_relative_to(real := os.path.realpath(root)):
            return real
    return None


def _root(folder: Path) -> Path | None:
    """In a worktree or a submodule, `.git` is a file."""
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), None)
