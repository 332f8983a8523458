"""Workflow commands, which GitHub Actions shows as annotations."""

from __future__ import annotations

import os
from collections.abc import Sequence

from shapelens.reports.data import Json, headline, notes, printable

_LEVELS = {"error": "error", "warning": "warning", "information": "notice", "hint": "notice"}


def render_github(files: Sequence[Json]) -> str:
    lines = []
    for file in files:
        path = os.path.normpath(file["path"])
        if "error" in file:
            lines.append(_command("error", {"title": "shapelens", "file": path}, [file["error"]]))
        for found in file["diagnostics"]:
            properties = {"title": f"shapelens ({found['code']})", "file": path}
            properties |= {} if file.get("binary") else _span(**found["range"])
            lines.append(_command(_LEVELS[found["severity"]], properties, [headline(file, found), *notes(file, found)]))
    return "".join(lines)


def _span(start: Json, end: Json) -> Json:
    """GitHub takes columns only within one line."""
    lines = {"line": start["line"], "endLine": end["line"]}
    return lines | {"col": start["column"], "endColumn": end["column"]} if start["line"] == end["line"] else lines


def _command(level: str, properties: Json, lines: Sequence[str]) -> str:
    pairs = (
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{'%0A'.join(map(_escaped, lines))}\n"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")
