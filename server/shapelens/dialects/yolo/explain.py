"""What a row's unnamed numbers mean, and what may be typed in a row."""

from __future__ import annotations

import re
from typing import Any

from shapelens.dialects.yolo.catalog import MEANINGS, SCALED
from shapelens.dialects.yolo.custom import built_on
from shapelens.dialects.yolo.read import argument_names
from shapelens.dialects.yolo.scaling import Scale, is_number, scale_of
from shapelens.dialects.yolo.words import NotPython, resolved
from shapelens.graph.context import FileFacts
from shapelens.graph.model import Node
from shapelens.graph.spot import Spot, Word
from shapelens.syntax.yolo.values import OPAQUE

_BEFORE_INDEX = re.compile(r"\[\s*+(?:\[\s*+(?:-?\d++\s*+,\s*+)*+)?(-?\d*+)")
_BEFORE_MODULE = re.compile(r"""\[\s*+(?:-?\d++|\[[-\d,\s]*+\])\s*+,\s*+\d++\s*+,\s*+["']?([\w.]*+)""")


def argument(node: Node, name: str, facts: FileFacts, *, yolov5: bool) -> Word | None:
    scale, module = scale_of(facts, yolov5), node.data.module
    if name == "repeats":
        how = "inner blocks it has" if module and module.kind == "block" else "times the module is repeated"
        return Word(name, _scaled(node.data.repeats, scale.repeats(node.data.repeats), scale), f"How many {how}")
    written = node.data.arguments[argument_names(node).index(name)]
    if module is None and name == "arg0" and (base := built_on(node)) and is_number(written) and written > 1:
        meaning = f"The output channels, assuming that it is like {base}"
        return Word("channels", _scaled(written, scale.channels(written), scale), meaning) if base != "AIFI" else None
    if module is None or name not in module.parameters:
        return Word(name, "", "An argument whose meaning is not known")
    try:
        value = resolved(written, facts, yolov5)
    except NotPython:
        value = OPAQUE
    detail = ""
    if name in SCALED and is_number(value):
        detail = _scaled(value, scale.channels(value), scale)
    elif value is not OPAQUE and isinstance(written, str) and written not in (value, repr(value)):
        detail = f"{written} is {_shown(value)}"
    elif name in module.defaults:
        detail = f"default {_shown(module.defaults[name])}"
    return Word(name, detail, MEANINGS.get(name, ""))


def _scaled(written: float, result: int | None, scale: Scale) -> str:
    return "" if result is None else f"{written} is {result} {scale.words}"


def _shown(value: Any) -> str:
    return (f"[{', '.join(map(_shown, value))}]" if type(value) is tuple else str(value))[:200]


def spot(text: str, start: int, offset: int) -> Spot | None:
    """In the text of a row's block, whose field begins at `start`."""
    if index := _BEFORE_INDEX.fullmatch(text, start, offset):
        return Spot("tensor", index.start(1), len(text) - len(text[offset:].lstrip("0123456789")))
    match = _BEFORE_MODULE.match(text, start)
    return Spot("operator", *match.span(1)) if match and match.start(1) <= offset <= match.end(1) else None
