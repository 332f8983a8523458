"""What fixes would change, as a unified diff that `patch -p0` and `git apply -p0` take."""

from __future__ import annotations

import io
import os
import re
from difflib import unified_diff
from pathlib import Path


def render_patch(path: str, old: str, new: str) -> str:
    # Lines end only at LF here, so that a CR stays part of its line.
    before, after = (io.StringIO(text, newline="\n").readlines() for text in (old, new))
    name = _written(_direct(path))
    lines = unified_diff(before, after, name, name)
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _direct(path: str) -> str:
    """The tools refuse a path that is absolute, has `.` or `..` in it, or leads through a link."""
    real, here = Path(os.path.realpath(path)), os.path.realpath(os.curdir)
    return (real.relative_to(here) if real.is_relative_to(here) else Path(path)).as_posix()


def _written(name: str) -> str:
    """A name ends at a space unless a tab follows it. What a tab cannot protect is quoted as in C."""
    if name.isprintable() and name == name.strip() and not {'"', "\\"} & set(name):
        return f"{name}\t" if " " in name else name
    escaped = re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % byte[0][0], os.fsencode(name))
    return f'"{escaped.decode()}"'
