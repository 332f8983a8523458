"""Globs as `.gitignore` reads them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence


def is_valid(pattern: str) -> bool:
    try:
        Patterns(".", [pattern])
    except (ValueError, re.error):
        return False
    return True


class Patterns:
    """Patterns for the paths under one folder."""

    def __init__(self, folder: str, lines: Sequence[str] = ()) -> None:
        self._prefix = os.path.join(os.path.abspath(folder), "")
        self._spec = None
        if lines:
            from pathspec import GitIgnoreSpec

            self._spec = GitIgnoreSpec.from_lines(lines)

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True if the last pattern that fits is a plain one, False if it is negated, and None if none fits."""
        path = os.path.abspath(path)
        if self._spec is None or not path.startswith(self._prefix):
            return None
        return self._spec.check_file(path[len(self._prefix) :] + "/" * is_folder).include
