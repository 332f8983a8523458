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


def render_json(files: Sequence[Json]) -> str:
    return json.dumps({"version": 1, "files": files}) + "\n"
