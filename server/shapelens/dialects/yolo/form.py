"""What the reader of one row must know of the whole file: whose parser it is for, and how its rows count."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from shapelens.dialects.yolo.catalog import ULTRALYTICS, YOLOV5
from shapelens.syntax.yolo.parser import ModelSyntax

BACKBONE_ROWS = 5  # as so many rows forks count a whole backbone in row 0: its outputs at strides 2 to 32

_ANCHORS, _SCALES = (re.compile(rf"""(?<![^\r\n\ufeff])["']?{key}["']?[ \t]*+:""") for key in ("anchors", "scales"))
_WITHOUT_ANCHORS = re.compile(r"""(?m)^[^#\r\n]{0,200}\bDetect["']?[ \t]*+,[ \t]*+\[[ \t]*+\w++[ \t]*+\]""")


def form_of(text: str) -> str:
    # Ultralytics ignores `anchors`, so a file that was made for yolov5 may keep them.
    is_yolov5 = _ANCHORS.search(text) and not (_SCALES.search(text) or _WITHOUT_ANCHORS.search(text))
    parser = "yolov5" if is_yolov5 else "ultralytics"
    rows = _rows(text)
    first = next(rows, ())
    if not first or first[2] in ULTRALYTICS or first[2] in YOLOV5:
        return parser
    ahead = (source - index for index, row in enumerate(rows, 1) if row for source in _sources(row))
    # One or two deleted rows also leave indices that point ahead, but not so far.
    return f"{parser}+backbone" if max(ahead, default=0) >= 2 else parser


def _rows(text: str) -> Iterator[tuple[Any, ...]]:
    """Empty for one that cannot be read."""
    syntax = ModelSyntax()
    for block in syntax.scan(text, syntax.start):
        if block.path and block.field:
            row = block.field.decoded.value
            yield row if type(row) is tuple and len(row) == 4 and isinstance(row[2], str) else ()


def _sources(row: tuple[Any, ...]) -> list[int]:
    return [source for source in (row[0] if type(row[0]) is tuple else row[:1]) if type(source) is int]
