"""Tells the graph files of a folder from its other files."""

from __future__ import annotations

import os
import re

from shapelens.dialects.detect import BLANK, HEAD, classify
from shapelens.dialects.models import MODEL_SUFFIXES
from shapelens.text.files import decode

OWN_SUFFIXES = (".prototxt", ".pbtxt", ".onnxtxt", ".onnxtext", ".migraphx")
# Other programs use these too, so the text must tell.
SHARED_SUFFIXES = (".txt", ".recipe", ".textproto", ".txtpb", ".pbtext", ".prototext")

_SCALAR = r"""(?:"(?:[^"\\\r\n]++|\\.)*+"|'(?:[^'\\\r\n]++|\\.)*+'|[\w.+-]++|\[[^\]{<]*+\])"""
# `classify` takes any text for one of the formats, and prose or a build script can meet its tests.
_OPENING = re.compile(
    rf"{BLANK}(?:(?:\w++\s*+:\s*+{_SCALAR}[,;]?{BLANK})*+\w++[\s:\[]*+[{{<]"
    rf'|<{BLANK}\w++\s*+:|module:\s*+"|\S++ = @(?:param|literal))'
)


def is_graph_file(path: str) -> bool:
    """A file that may be a graph but cannot be read counts as one, so that someone hears of it."""
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in SHARED_SUFFIXES:
        return suffix in OWN_SUFFIXES or suffix in MODEL_SUFFIXES
    try:
        with open(path, "rb") as stream:
            head = decode(stream.read(HEAD))
    except OSError:
        return classify("", path)[0] is not None
    if head.startswith(("\udcff\udcfe", "\udcfe\udcff")):  # UTF-16
        return classify("", path)[0] is not None
    return _OPENING.match(head) is not None and classify(head, path)[0] is not None
