"""What the reader of one row must know of the whole file: whose parser it is for, and how its rows count."""

from __future__ import annotations

import re

from shapelens.dialects.yolo.catalog import ULTRALYTICS, YOLOV5

BACKBONE_ROWS = 5  # as so many rows forks count a whole backbone in row 0: its outputs at strides 2 to 32

_COMMENT = re.compile(r"#[^\r\n]*+")
_ROW = re.compile(r"""\[\s*+(-?\d{1,4}+|\[[-\d,\s]*+\])\s*+,\s*+\d++\s*+,\s*+["']?([A-Za-z_][\w.]*+)""")
_ABSOLUTE = re.compile(r"(?<![-\d])\d{1,4}+")


def form_of(text: str) -> str:
    anchors, scales = (
        re.search(rf"""(?<![^\r\n\ufeff])["']?{key}["']?[ \t]*+:""", text) for key in ("anchors", "scales")
    )
    parser = "yolov5" if anchors and not scales else "ultralytics"
    rows = _ROW.findall(_COMMENT.sub("", text))
    if not rows or rows[0][1] in ULTRALYTICS or rows[0][1] in YOLOV5:
        return parser
    # One or two deleted rows also leave indices that point ahead, but not so far.
    ahead = max((int(number) - i for i, row in enumerate(rows) for number in _ABSOLUTE.findall(row[0])), default=0)
    return f"{parser}+backbone" if ahead >= BACKBONE_ROWS - 3 else parser
