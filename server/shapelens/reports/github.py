"""Workflow commands, which GitHub Actions shows as annotations."""

from __future__ import annotations

import os
from collections.abc import Sequence

from shapelens.reports.data import Json, notes, printable

_LEVELS = {"error": "error", "warning": "warning", "information": "notice", "hint": "notice"}


def render_github(files: Sequence[Json]) -> str:
    lines = []
    for file in files:
        path = os.path.normpath(file["path"])
        if "error" in file:
            lines.append(_command("error", {"title": "shapelens", "file": path}, [file["error"]]))
        for found in file["diagnostics"]:
            start, end = found["range"]["start"], found["range"]["end"]
            properties = {"title": f"shapelens ({found['code']})", "file": path}
            properties |= {"line": start["line"], "endLine": end["line"]}
            if start["line"] == end["line"]:  # GitHub takes columns only then
                properties |= {"col": start["column"], "endColumn": end["column"]}
            lines.append(_command(_LEVELS[found["severity"]], properties, [found["message"], *notes(found)]))
    return "".join(lines)


def _command(level: str, properties: Json, lines: Sequence[str]) -> str:
    pairs = (
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{'%0A'.join(map(_escaped, lines))}\n"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")
