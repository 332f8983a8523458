"""Tells which message a .pb or .meta file holds. Its first fields decide, so that a truncated graph is still one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice

from shapelens.dialects.models import SAVED_MODEL, is_protobuf
from shapelens.sources.opening import mapped
from shapelens.sources.proto.wire import SIZED, VARINT, Data, Span, glimpse

_LEADING = 16  # fields of a message that are looked at
_LONGEST = 1024  # bytes of a name
_OPERATOR = re.compile(rb"[A-Za-z_][\w>.-]*")
_BY_NAME = {"keras_metadata.pb": "Keras's notes on a SavedModel", "fingerprint.pb": "a SavedModel's fingerprint"}


class _Glance:
    """Bytes that may be a message."""

    def __init__(self, data: Data, span: Span | None = None) -> None:
        self._data = data
        self._span = span or Span(0, len(data))

    def has(self, number: int, kind: int) -> bool:
        return any(field[:2] == (number, kind) for field in islice(glimpse(self._data, self._span), _LEADING))

    def at(self, *path: int) -> Iterator[_Glance]:
        """The strings or messages at a path of field numbers."""
        for number, kind, span in islice(glimpse(self._data, self._span), _LEADING):
            if (number, kind) == (path[0], SIZED):
                inner = _Glance(self._data, span)
                yield from inner.at(*path[1:]) if path[1:] else [inner]

    @property
    def text(self) -> bytes:
        return self._data[self._span.start : min(self._span.end, self._span.start + _LONGEST)]

    def names_operator(self, *path: int) -> bool:
        return any(_OPERATOR.fullmatch(name.text) for name in self.at(*path))


def kind_of(data: Data, path: str) -> str | None:
    """The name of TensorFlow's root message, or "onnx" for an ONNX model."""
    top = _Glance(data)
    if top.has(1, VARINT) and top.names_operator(7, 1, 4):
        return "onnx"
    if _is_graph(top):
        return "GraphDef"
    if _is_meta_graph(top):
        return "MetaGraphDef"
    if os.path.basename(path) == SAVED_MODEL or any(map(_is_meta_graph, top.at(2))):
        return "SavedModel"
    return None


def described(data: Data, path: str) -> str:
    """Why a binary file of no known kind is not read."""
    top, what = _Glance(data), _BY_NAME.get(os.path.basename(path))
    if what:
        return f"the file holds {what}, not a graph; that is in {SAVED_MODEL}"
    if top.has(2, VARINT) and not top.has(1, SIZED) and (top.has(8, SIZED) or top.has(9, SIZED)):
        return "the file holds an ONNX tensor, not a graph"
    if top.names_operator(2, 4):
        return "the file holds a Caffe2 net, which shapelens does not read"
    return "the file holds neither a TensorFlow graph nor an ONNX model; it is another message, or damaged"


def is_binary_graph(path: str) -> bool:
    """A .pb that cannot be read counts as one, so that someone hears of it."""
    if not is_protobuf(path):
        return False
    try:
        with mapped(path) as data:
            return kind_of(data, path) is not None
    except OSError:
        return path.lower().endswith(".pb")


def _is_graph(message: _Glance) -> bool:
    """With a node of its own, or one in a function."""
    return any(map(_is_node, message.at(1))) or any(map(_is_node, message.at(2, 1, 3)))


def _is_node(message: _Glance) -> bool:
    """An ONNX node has an output where this has its operator, and its operator where this has a device."""
    return message.has(1, SIZED) and message.names_operator(2) and not message.names_operator(4)


def _is_meta_graph(message: _Glance) -> bool:
    """With a graph, or with the list of operators that comes before it."""
    return any(map(_is_graph, message.at(2))) or message.names_operator(1, 2, 1, 1)
