"""Finds the file of a recorded frame in a workspace. The frame's path is only compared, never opened."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from shapelens.sources.origins import MAX_TEXT, Frame
from shapelens.text.buffer import Buffer
from shapelens.text.files import read_text

MAX_ENTRIES = 200_000  # in a larger workspace no match is known to be the only one
MAX_CODE_BYTES = 4 << 20
_INSTALLED = frozenset(("site-packages", "dist-packages", "node_modules"))


class UserCode:
    """The Python files under some folders, listed on first use. It follows no link."""

    def __init__(self, roots: Iterable[str]) -> None:
        self._roots = [Path(root) for root in roots]

    def find(self, frame: Frame) -> Path | None:
        """The one file whose path ends most like the frame's, if its line still agrees."""
        parts = frame.path.split("/")
        files = self._files.get(parts[-1], {})
        shared = {path: _shared_end(parts, inner) for path, inner in files.items()}
        longest = max(shared.values(), default=0)
        best = [path for path, count in shared.items() if count == longest]
        if len(best) != 1:
            return None
        [path] = best
        # With no code to compare, a like name is not enough.
        if frame.code is None and (longest < len(files[path]) or not _INSTALLED.isdisjoint(parts)):
            return None
        try:
            if not any(path.resolve().is_relative_to(root.resolve()) for root in self._roots) or not path.is_file():
                return None
            text = read_text(str(path), MAX_CODE_BYTES).removeprefix("\ufeff")
        except OSError:
            return None
        return path if _agrees(frame, text) else None

    @cached_property
    def _files(self) -> dict[str, dict[Path, tuple[str, ...]]]:
        """By name, each with its path from its root."""
        files: dict[str, dict[Path, tuple[str, ...]]] = {}
        count = 0
        for root in self._roots:
            for folder, inner, names in os.walk(root):
                inner[:] = [name for name in inner if not name.startswith(".") and name not in _INSTALLED]
                count += len(inner) + len(names)
                if count > MAX_ENTRIES:
                    return {}
                for path in (Path(folder, name) for name in names if name.endswith(".py")):
                    if not os.path.islink(path):
                        files.setdefault(path.name, {})[path] = path.relative_to(root).parts
        return files


def _shared_end(one: list[str], other: tuple[str, ...]) -> int:
    return sum(takewhile(bool, map(str.__eq__, reversed(one), reversed(other))))


def _agrees(frame: Frame, text: str) -> bool:
    if frame.code is None:
        return _computes_in(frame.function, frame.line, text)
    buffer = Buffer(text)
    return frame.line <= buffer.line_count and buffer.line(frame.line - 1).strip()[:MAX_TEXT] == frame.code


def _computes_in(function: str, line: int, text: str) -> bool:
    """Whether a call, an operator or an index lies on that line of a function of that name."""
    import ast

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    kinds = ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Subscript, ast.AugAssign
    return any(
        isinstance(part, kinds) and part.lineno <= line <= (part.end_lineno or 0)
        for found in ast.walk(tree)
        if isinstance(found, ast.FunctionDef) and found.name == function
        for part in ast.walk(found)
    )
