"""Tells the graph files of a folder from its other files."""

from __future__ import annotations

import os
import re

from shapelens.dialects.detect import BLANK, DRIVER_LINE, HEAD, INSTRUCTION, YAML_SUFFIXES, classify
from shapelens.dialects.models import MODEL_SUFFIXES
from shapelens.text.files import decode

OWN_SUFFIXES = (".prototxt", ".pbtxt", ".onnxtxt", ".onnxtext", ".migraphx")
# Other programs use these too, so the text must tell.
SHARED_SUFFIXES = (".txt", ".recipe", ".textproto", ".txtpb", ".pbtext", ".prototext", ".pt", ".cfg", ".yaml", ".yml")
LOG_SUFFIXES = (".log", ".out")  # only as the output of migraphx-driver
_DRIVER_START = 2048  # characters in which the driver must have spoken; a log that only quotes it later is not its own
_DRIVER_HEAD = 16 << 20  # bytes in which its program must start

_SCALAR = r"""(?:"(?:[^"\\\r\n]++|\\.)*+"|'(?:[^'\\\r\n]++|\\.)*+'|[\w.+-]++|\[[^\]{<]*+\])"""
_ONNX_KEY = "ir_version|opset_import|producer_name|producer_version|domain|model_version|doc_string|metadata_props"
# `classify` takes any text for one of the formats, and prose or a build script can meet its tests.
_OPENING = re.compile(
    rf"{BLANK}(?:(?:\w++\s*+:\s*+{_SCALAR}[,;]?{BLANK})*+\w++[\s:\[]*+[{{<]"
    rf'|<{BLANK}(?:{_ONNX_KEY})\s*+:|module:\s*+"|\S++ = @(?:param|literal))'
)
_NODES = {".pt": "layers?", ".recipe": "operand"}  # they tell even where a mistake spoils the opening
_FIELD = re.compile(rf"{BLANK}(?:\w++\s*+[:{{<]|\Z)")


def is_graph_file(path: str) -> bool:
    """A file that may be a graph but cannot be read counts as one, so that someone hears of it."""
    suffix = _suffix(path)
    if suffix not in SHARED_SUFFIXES and suffix not in LOG_SUFFIXES:
        return suffix in OWN_SUFFIXES or suffix in MODEL_SUFFIXES
    try:
        head = _head(path, HEAD)
        if "\0" in head[:1024]:
            return False
        if DRIVER_LINE.search(head, 0, _DRIVER_START):
            return bool(INSTRUCTION.search(head) or INSTRUCTION.search(_head(path, _DRIVER_HEAD)))
    except OSError:
        head = ""
    if suffix in YAML_SUFFIXES:
        return (classify(head, "")[0] or ("",))[0] == "yolo"
    if suffix == ".cfg":
        return classify(head, "")[0] == ("darknet", "cfg")
    # GE's dumps go by their names, but too many programs have recipes for that name to count against the text.
    if classify("", path)[0] and (suffix != ".recipe" or re.fullmatch(BLANK, head)):
        return True
    if suffix in _NODES and re.search(rf"(?m)^{_NODES[suffix]}\s*+{{", head):
        return True
    return suffix not in LOG_SUFFIXES and _OPENING.match(head) is not None and classify(head, "")[0] is not None


def is_foreign(path: str) -> bool:
    """Whether a file has a suffix that graphs have, but holds something else."""
    suffix = _suffix(path)
    if not os.path.isfile(path):
        return False
    if suffix not in (".pbtxt", ".prototxt"):
        return suffix in (*SHARED_SUFFIXES, *LOG_SUFFIXES) and not is_graph_file(path)
    try:
        head = _head(path, HEAD)
    except OSError:
        return False
    return _FIELD.match(head) is None and classify(head, path)[0] is None


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _head(path: str, size: int) -> str:
    """Also of UTF-16, which PowerShell writes, so that a graph saved so is reported. Raises OSError."""
    with open(path, "rb") as stream:
        data = stream.read(size)
    return data.decode("utf-16", "replace") if data.startswith((b"\xff\xfe", b"\xfe\xff")) else decode(data)
