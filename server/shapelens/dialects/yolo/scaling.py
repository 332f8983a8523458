"""The scale at which a file is built, and what it makes of channels and repeats."""

from __future__ import annotations

import re
from math import ceil, inf
from os.path import basename, splitext
from typing import Any, NamedTuple, TypeGuard

from shapelens.graph.context import FileFacts, Outside
from shapelens.syntax.yolo.values import OPAQUE, Table

MAX_NUMBER = 1 << 31
MAX_SCALES = 12  # that are checked besides the default

_IN_NAME = re.compile(r"yolo(?:e-)?v?\d+([nslmx])")


def is_number(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float) and abs(value) < MAX_NUMBER


def setting(facts: FileFacts, key: str, default: Any = None) -> Any:
    found = facts.fact(key)
    return default if found is None else found.value


def scales(facts: FileFacts) -> dict[str, Any]:
    table = setting(facts, "scales")
    return {str(name): entry for name, entry in table.pairs} if isinstance(table, Table) else {}


def chosen(facts: FileFacts) -> str | None:
    """The scale that the user or the file's name asks for."""
    named = _IN_NAME.search(splitext(basename(facts.fact(Outside.FILENAME, "")))[0])
    return facts.fact(Outside.SCALE) or (named[1] if named else None)


def present(facts: FileFacts) -> str | None:
    return chosen(facts) or next(iter(scales(facts)), None)


def is_entry(entry: Any) -> bool:
    """Some forks add numbers of their own, as Hyper-YOLO does."""
    is_triple = type(entry) is tuple and len(entry) >= 3
    return is_triple and all(map(is_number, entry[:2])) and (is_number(entry[2]) or entry[2] == inf)


class Scale(NamedTuple):
    """A number is None where the file does not tell it."""

    name: str | None
    depth: float | None
    width: float | None
    most: float = inf
    multiple: int = 8
    exempt: int | None = None  # yolov5 takes these channels for a head's, and leaves them

    def channels(self, written: float) -> int | None:
        if written == self.exempt:
            return self.exempt
        if self.width is None:
            return None
        return ceil(min(written, self.most) * self.width / self.multiple) * self.multiple

    def repeats(self, written: int) -> int | None:
        if written <= 1:
            return written
        return None if self.depth is None else max(round(written * self.depth), 1)

    @property
    def words(self) -> str:
        return f"at scale {self.name}" if self.name else "by the file's multiples"


def scale_of(facts: FileFacts, yolov5: bool) -> Scale:
    multiples = (setting(facts, key, 1.0) for key in ("depth_multiple", "width_multiple"))
    depth, width = (value if is_number(value) else None for value in multiples)
    if yolov5:
        multiple = setting(facts, "channel_multiple") or 8
        if type(multiple) is not int:
            return Scale(None, depth, None)
        return Scale(None, depth, width, inf, multiple, head_channels(facts))
    if not setting(facts, "scales") or setting(facts, "scales") == Table(()):
        return Scale(None, depth, width)
    name = present(facts)
    entry = scales(facts).get(name or "", OPAQUE)
    return Scale(name, *entry[:3]) if is_entry(entry) else Scale(name, None, None)


def anchor_count(anchors: Any) -> int | None:
    """Of one level."""
    if type(anchors) is tuple and anchors and type(anchors[0]) is tuple:
        return len(anchors[0]) // 2
    return anchors if type(anchors) is int else None


def head_channels(facts: FileFacts) -> int | None:
    count, classes = anchor_count(setting(facts, "anchors")), setting(facts, "nc")
    return count * (classes + 5) if count is not None and type(classes) is int else None
