"""Workflow commands, which GitHub Actions shows as annotations."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.reports.data import Json, counted, headline, printable
from shapelens.reports.mentions import code_places, fix_lines, origin_lines, place_of
from shapelens.reports.repository import from_root

SHOWN = 10  # annotations of each level in one step; the others are only in the log
_LEVELS = {"error": "error", "warning": "warning", "information": "notice", "hint": "notice"}


def render_github(files: Sequence[Json]) -> str:
    """The gravest first. The log shows only a command's message, so that names the place too."""
    commands: dict[str, list[str]] = {severity: [] for severity in _LEVELS}
    for file in files:
        if "error" in file or file["diagnostics"]:
            path = from_root(file["path"])
            if "error" in file:
                properties = {"title": "shapelens", "file": path}
                commands["error"].append(_command("error", properties, [f"{path}: {file['error']}"]))
            for found in file["diagnostics"]:
                commands[found["severity"]].append(_annotation(file, path, found))
    errors, warnings, notices = commands["error"], commands["warning"], commands["information"] + commands["hint"]
    return "".join([*errors, *warnings, *_left_out(len(errors), len(warnings), len(notices)), *notices])


def _annotation(file: Json, path: str, found: Json) -> str:
    properties = {"title": f"shapelens ({found['code']})", "file": path}
    if code := code_places(found):
        properties |= {"file": code[0]["file"], "line": code[0]["line"]}
    elif not file.get("binary"):
        properties |= _span(**found["range"])
    related = [f"{place_of(file, path, place)}: {place['message']}" for place in found["related"]]
    lines = [f"{place_of(file, path, found)}: {headline(file, found)}", *related]
    lines += [*origin_lines(found), *fix_lines(file, path, found)]
    return _command(_LEVELS[found["severity"]], properties, lines)


def _left_out(errors: int, warnings: int, notices: int) -> list[str]:
    """A notice that takes one of the notices' places."""
    if max(errors, warnings, notices) <= SHOWN:
        return []
    beyond = {"error": errors - SHOWN, "warning": warnings - SHOWN, "notice": notices + 1 - SHOWN}
    rest = ", ".join(counted(number, f"more {level}") for level, number in beyond.items() if number > 0)
    message = f"GitHub shows {SHOWN} annotations of each level. Only in this step's log: {rest}."
    return [_command("notice", {"title": "shapelens"}, [message])]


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
