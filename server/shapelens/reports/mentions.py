"""Places and fixes in words, for a message that must be of use with nothing around it."""

from __future__ import annotations

from shapelens.reports.data import Json
from shapelens.reports.origins import origin_words, origins_of
from shapelens.reports.repository import from_root


def place_of(file: Json, path: str, marked: Json) -> str:
    """The `path:line` of anything with a range."""
    line = marked["range"]["start"]["line"]
    return f"{path}, dump line {line}" if file.get("binary") else f"{path}:{line}"


def origin_lines(diagnostic: Json) -> list[str]:
    return [
        f"{part}: {origin_words(origin, from_root(origin['file']) if 'file' in origin else None)}"
        for part, origin in origins_of(diagnostic)
    ]


def code_places(diagnostic: Json) -> list[Json]:
    """The origins that lie in the repository, with `file` from its root. The first is the place to mark."""
    return [origin | {"file": from_root(origin["file"])} for _, origin in origins_of(diagnostic) if "file" in origin]


def fix_lines(file: Json, path: str, diagnostic: Json) -> list[str]:
    """The best fix, if there is one, with the place of its first edit."""
    lines = []
    for fix in diagnostic["fixes"][:1]:
        where = f" ({place_of(file, path, fix['edits'][0])})" if fix["edits"] else ""
        lines.append(f"fix: {fix['title']}{where}")
    return lines
