"""Tells a file's dialect and form from its first telling field, and loads that dialect alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cache
from importlib import import_module
from os.path import basename, dirname
from typing import NamedTuple

from shapelens.graph.dialect import Dialect
from shapelens.syntax.proto.literals import to_text
from shapelens.text.buffer import Buffer

# Each dialect's forms; the first is the usual one.
FORMS = {
    "caffe": ("net",),
    "tensorflow": ("graph", "meta_graph", "saved_model"),
    "onnx": ("model", "graph", "syntax"),
    "ge": ("model", "graph", "onnx", "torchair"),
    "recipe": ("recipe",),
    "migraphx": ("program",),
    "darknet": ("cfg",),
    "yolo": ("ultralytics", "yolov5", "ultralytics+backbone", "yolov5+backbone"),
    "triton": ("config",),
}
YAML_SUFFIXES = (".yaml", ".yml")
HEAD = 1 << 18
MAX_FIELDS = 2_000

_TELLING_PATHS = {
    ("caffe", "net"): "input_dim input_shape layer.name layer.type layer.top layer.bottom "
    "layers.name layers.type layers.top layers.bottom layers.layer",
    ("tensorflow", "graph"): "node.op library.function versions.producer",
    ("tensorflow", "meta_graph"): "meta_info_def graph_def.node",
    ("tensorflow", "saved_model"): "saved_model_schema_version meta_graphs",
    ("onnx", "model"): "graph.node.op_type graph.initializer graph.input.type graph.value_info opset_import",
    ("onnx", "graph"): "node.op_type initializer.dims initializer.data_type input.type.tensor_type",
    ("ge", "model"): "graph.op",
    ("ge", "graph"): "op.type op.input_desc op.output_desc",
    ("recipe", "recipe"): "operand operation.type operation.input graph.operand graph.operation",
}
_TELLING = {path: kind for kind, paths in _TELLING_PATHS.items() for path in paths.split()}
_BY_NAME = {
    "*.recipe": ("recipe", "recipe"),
    "*.migraphx": ("migraphx", "program"),
    "*.onnxtxt": ("onnx", "syntax"),
    "*.onnxtext": ("onnx", "syntax"),
    "ge_proto_*.txt": ("ge", "model"),
    "ge_onnx_*.pbtxt": ("ge", "onnx"),
    "config.pbtxt": ("triton", "config"),
}

_STRING = r""""(?:[^"\\\r\n]++|\\.)*+"?|'(?:[^'\\\r\n]++|\\.)*+'?"""
_TOKEN = re.compile(rf"#[^\r\n]*+|(\w++)[\s:\[]*+(?:([{{<])|((?:(?:{_STRING})\s*+)++))?|([{{<])|([}}>])|{_STRING}")
BLANK = r"(?:[\s\ufeff]++|(?:#|//)[^\r\n]*+)*+"
_ONNX_HEADER = r'<|ir_version: *+\d++,\s*+opset_import: *+\[ *+"'  # also when it lacks its bracket
_ONNX_SYNTAX = re.compile(rf"{BLANK}(?:{_ONNX_HEADER}|(?:\w++|{_STRING}){BLANK}\()")
INSTRUCTION = re.compile(
    r'(?<![^\r\n\ufeff])[ \t]*+(?:module:[ \t]*+"[^"\r\n]*+"\s*+)?'
    r'[^\s#"]\S*+[ \t]++=[ \t]++(?:@param|@literal|[\w:]++[^\r\n]{0,400}? -> )'
)
# What migraphx-driver prints before a program. Older versions have no banner.
DRIVER_LINE = re.compile(r"(?<![^\r\n\ufeff])(?:Running \[ MIGraphX Version|Reading: \S|Compiling \.\.\.)")
_CFG_OPENING = re.compile(
    r"(?:[\s\ufeff]++|(?:[#;]|\w++[ \t]*+=)[^\r\n]*+)*+(?=\[[ \t]*+(?:net|network|convolutional|conv)\b)"
)
# Other programs' settings have a [net] too, and a [route] or a [region].
_CFG_LAYER = re.compile(
    r"(?<![^\r\n\ufeff])[ \t]*+\[[ \t]*+(?:convolutional|maxpool|avgpool|local_avgpool|upsample|reorg|reorg3d|yolo"
    r"|softmax|crnn|conv_lstm|(?:conv|conn|connected|local|rnn|gru|lstm|max|local_avg)"
    r"(?=[^\[]{0,400}?[\r\n][ \t]*+(?:filters|output|stride)[ \t]*+=[ \t]*+\d))[ \t]*+\]"
)
# After an image's size, a short name tells without any key.
_CFG_SHORT = re.compile(
    r"\[[^\[\]]*+\]"
    + "".join(rf"(?=(?:#[^\r\n]*+|[^\[#])*?[\r\n][ \t]*+{key}[ \t]*+=)" for key in ("width", "height", "channels"))
    + r"(?:#[^\r\n]*+|[^\[#])*+\[[ \t]*+(?:conv|conn|max|avg|local_avg|soft|lrn)[ \t]*+\]"
)
_YOLO_KEYS = [re.compile(rf"""{key}(?<![^\r\n\ufeff"']{key})["']?[ \t]*+:""") for key in ("backbone", "head")]
_YOLO_ROW = re.compile(  # in brackets, or a part a line as PyYAML writes it
    rf"""(?:\[\s*+(?:-?\d++|\[[-\d,\s]*+\])\s*+,\s*+\d++\s*+,|- -?\d++{BLANK}- \d++{BLANK}-)\s*+["']?[A-Za-z_]"""
)


class Detection(NamedTuple):
    dialect: Dialect
    reach: int  # edits after this offset cannot change the verdict


@cache
def load(name: str | None, form: str = "") -> Dialect:
    """A dialect in one of its forms; with no name, protobuf text that is no graph."""
    module = import_module(f"shapelens.dialects.{name}.dialect" if name else "shapelens.dialects.plain")
    dialect: Dialect = module.load(form)
    return dialect


def detect(buffer: Buffer, filename: str, forced: str | None = None) -> Detection:
    kind, reach = classify(buffer.slice(0, HEAD), filename)
    if forced and (kind is None or kind[0] != forced):
        kind = forced, FORMS[forced][0]
    if kind is None and filename.lower().endswith((*YAML_SUFFIXES, ".cfg")):
        return Detection(_foreign(), reach)
    return Detection(load(*kind) if kind else load(None), reach)


@cache
def _foreign() -> Dialect:
    from shapelens.dialects.foreign import Foreign

    return Foreign()


def classify(head: str, filename: str) -> tuple[tuple[str, str] | None, int]:
    """The dialect and form of a text that starts with `head`, and how much of it was read to tell."""
    if all(key.search(head) for key in _YOLO_KEYS) and _YOLO_ROW.search(head):
        return ("yolo", _yolo_form(head)), HEAD
    if filename.lower().endswith(YAML_SUFFIXES):  # its keys may look like fields, as `input_shape:` does
        return None, HEAD
    if opening := _CFG_OPENING.match(head):
        layer = _CFG_LAYER.search(head, opening.end()) or _CFG_SHORT.match(head, opening.end())
        return (("darknet", "cfg"), layer.end() + 512) if layer else (None, HEAD)
    if DRIVER_LINE.search(head, 0, 512):
        return ("migraphx", "program"), 512
    if match := _ONNX_SYNTAX.match(head):
        return ("onnx", "syntax"), max(match.end(), 512)
    if match := INSTRUCTION.search(head, 0, 512):
        return ("migraphx", "program"), 512
    fields = _fields(head)
    likely = next((kind for pattern, kind in _BY_NAME.items() if fnmatch(basename(filename), pattern)), None)
    for path, value, end in fields:
        if (path == "producer_name" and _start_of(value) == "GE") or (
            path == "graph.node.op_type" and _start_of(value).startswith("ge:")
        ):
            return ("ge", "onnx"), max(end + 1, 512)
        if path == "node.op":
            kind, end = _torchair_or_tensorflow(fields)
            return kind, max(end + 1, 512)
        if path in _TELLING:
            return _TELLING[path], max(end + 1, 512)
        if path == "ir_version":
            likely = "onnx", "model"
        elif path in ("platform", "backend", "max_batch_size") and basename(dirname(filename)) == "configs":
            likely = "triton", "config"
    return ("migraphx", "program") if INSTRUCTION.search(head) else likely, HEAD


def _yolo_form(head: str) -> str:
    form: str = import_module("shapelens.dialects.yolo.form").form_of(head)
    return form


def _torchair_or_tensorflow(fields: Iterator[tuple[str, str, int]]) -> tuple[tuple[str, str], int]:
    """torchair writes TensorFlow's fields, with descs as attributes named `[i]x` and `[o]y`."""
    for path, value, end in fields:
        if path.endswith("attr.key") and _start_of(value).startswith(("[i]", "[o]")):
            return ("ge", "torchair"), end
        if path.rpartition(".")[2] == "node":
            return ("tensorflow", "graph"), end
    return ("tensorflow", "graph"), HEAD


def _start_of(string: str) -> str:
    """How a string begins, whatever its quotes and escapes."""
    return to_text(string.rstrip()[:40]) if string else ""


def _fields(head: str) -> Iterator[tuple[str, str, int]]:
    """The dotted path of each leading field, its value if that is a string, and where they end."""
    stack: list[str] = []
    last_closed = ""
    for _, match in zip(range(MAX_FIELDS), _TOKEN.finditer(head), strict=False):
        name, opens, string, opens_next, closes = match.groups()
        if name:
            yield ".".join([*stack[:4], name]), string or "", match.end()
        if opens or opens_next:
            stack.append(name or last_closed)
        elif closes and stack:
            last_closed = stack.pop()
