"""What fixes would change, as a unified diff that `patch` and `git apply` take."""

from __future__ import annotations

import io
from difflib import unified_diff


def render_patch(path: str, old: str, new: str) -> str:
    # Lines end only at LF here, so that a CR stays part of its line.
    before, after = (io.StringIO(text, newline="\n").readlines() for text in (old, new))
    lines = unified_diff(before, after, path, path)
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
