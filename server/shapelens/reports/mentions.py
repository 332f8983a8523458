"""Places and fixes in words, for a message that must be of use with nothing around it."""

from __future__ import annotations

from shapelens.reports.data import Json


def place_of(file: Json, path: str, marked: Json) -> str:
    """The `path:line` of anything with a range."""
    line = marked["range"]["start"]["line"]
    return f"{path}, dump line {line}" if file.get("binary") else f"{path}:{line}"


def fix_lines(file: Json, path: str, diagnostic: Json) -> list[str]:
    """The best fix, if there is one, with the place of its first edit."""
    lines = []
    for fix in diagnostic["fixes"][:1]:
        where = f" ({place_of(file, path, fix['edits'][0])})" if fix["edits"] else ""
        lines.append(f"fix: {fix['title']}{where}")
    return lines
