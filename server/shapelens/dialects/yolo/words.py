"""What the parsers make of an argument that is a string: one of their variables, a Python literal, or the string."""

from __future__ import annotations

import ast
import warnings
from functools import lru_cache
from typing import Any

from shapelens.dialects.yolo.scaling import anchor_count, head_channels, setting
from shapelens.graph.context import FileFacts
from shapelens.syntax.yolo.values import OPAQUE

_MAX_LITERAL = 200  # characters
_OTHER_VARIABLES = frozenset(
    [
        "a",
        "act",
        "args",
        "c1",
        "c2",
        "ch",
        "ch_mul",
        "d",
        "depth",
        "f",
        "gd",
        "gw",
        "i",
        "j",
        "layers",
        "legacy",
        "m",
        "max_channels",
        "n",
        "n_",
        "save",
        "scale",
        "scales",
        "width",
    ]
)


class NotPython(Exception):
    pass


def resolved(value: Any, facts: FileFacts, yolov5: bool) -> Any:
    """Raises NotPython where the parser would stop."""
    if not isinstance(value, str):
        return value
    if value == "nc":
        return setting(facts, "nc", OPAQUE)  # training takes it from the data set
    if yolov5 and value == "anchors":
        return setting(facts, "anchors", OPAQUE)
    if yolov5 and value in ("na", "no"):
        return (head_channels(facts) if value == "no" else anchor_count(setting(facts, "anchors"))) or OPAQUE
    defaults = {"kpt_shape": None, "reg_max": 16, "end2end": None}
    if not yolov5 and value in defaults:
        return setting(facts, value, defaults[value])
    return OPAQUE if value in _OTHER_VARIABLES or len(value) > _MAX_LITERAL else _literal(value, yolov5)


@lru_cache(maxsize=256)
def _literal(text: str, yolov5: bool) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _frozen(ast.literal_eval(text))
    except SyntaxError as error:
        raise NotPython from error
    except (ValueError, TypeError, MemoryError, RecursionError):
        # yolov5 runs any expression, and keeps the string only if it is an unknown name.
        return OPAQUE if yolov5 and not text.isidentifier() else text


def _frozen(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return value if value is None or isinstance(value, int | float | str) else OPAQUE
