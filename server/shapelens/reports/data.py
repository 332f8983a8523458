"""What the renderers share. They see only JSON, so that they need no engine."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]

BOM = "\ufeff"

# Controls, line separators, marks that reorder text, bytes that were no UTF-8, and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The same number of characters, none of which can steer a terminal or start a line."""
    return _UNPRINTABLE.sub("\ufffd", text)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def show_tensor(tensor: Json) -> str:
    return f"{tensor['dtype'] or '?'}{show_shape(tensor['shape'])}"


def show_shape(shape: Sequence[int | str | None] | None) -> str:
    return "[...]" if shape is None else f"[{', '.join('?' if dim is None else str(dim) for dim in shape)}]"


def start_of(marked: Json) -> str:
    """The `line:column` of anything with a range."""
    start = marked["range"]["start"]
    return f"{start['line']}:{start['column']}"


def fails(diagnostic: Json, strict: bool) -> bool:
    return diagnostic["severity"] in (("error", "warning") if strict else ("error",))


def failed_file(path: str, error: str) -> Json:
    """The entry of a file that could not be analysed."""
    return {"path": path, "dialect": None, "diagnostics": [], "error": error}


def render_json(files: Sequence[Json]) -> str:
    return json.dumps({"version": 1, "files": files}) + "\n"


def width(text: str) -> int:
    """How many cells of a terminal printable text takes."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    return sum(0 if category(c) in ("Mn", "Me", "Cf") else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def headline(file: Json, diagnostic: Json) -> str:
    """The message; with the node where the file has no lines to find it by, unless it names one already."""
    named = file.get("binary") and diagnostic["node"] and diagnostic["code"] != "frozen-dim"
    return f"In '{diagnostic['node']}': {diagnostic['message']}" if named else str(diagnostic["message"])


def notes(file: Json, diagnostic: Json) -> list[str]:
    """A diagnostic's related places and best fix, for a format that has only lines of text."""
    line = "dump line" if file.get("binary") else "line"
    related = [f"{line} {place['range']['start']['line']}: {place['message']}" for place in diagnostic["related"]]
    return related + [f"fix: {fix['title']}" for fix in diagnostic["fixes"][:1]]
