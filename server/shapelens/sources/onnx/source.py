"""A binary ONNX model as a source. It costs what its graph costs, since the weights stay in the file."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from functools import cached_property
from typing import BinaryIO, NamedTuple

from shapelens.sources.atomic import replacing
from shapelens.sources.onnx.view import LISTS, MODEL, PAYLOADS, Shown, view_of
from shapelens.sources.origins import DOC, NAME, NotedNode
from shapelens.sources.printout import Printout
from shapelens.sources.proto.printing import field_at, print_message
from shapelens.sources.proto.wire import DamagedError, Data, Message, read_message
from shapelens.sources.source import SaveError, Source

MAX_MESSAGE_BYTES = (1 << 31) - 1  # protobuf reads no more


class File(NamedTuple):
    path: str
    status: os.stat_result  # when it was read


class OnnxSource(Source):
    """`OnnxSource(data)` opens a model from bytes. Raises ValueError if they are no whole model.

    `protobuf` is the default dump and `readable` the one in ONNX's own syntax. An offset in one is found in the other
    by `source.protobuf.counterpart(offset, source.readable)`, and the reverse.
    """

    def __init__(self, data: Data, file: File | None = None) -> None:
        whole = f"this file of {len(data):,} bytes"
        try:
            self._model = read_message(data, MODEL, PAYLOADS)
        except DamagedError as error:
            raise ValueError(f"{whole} is truncated, damaged or no ONNX model") from error
        if "graph" not in self._model:
            raise ValueError(f"{whole} has no graph, so it is truncated or no ONNX model")
        self._file = file
        self._data = b"" if file else data[:]
        self._view = view_of(self._model)

    @property
    def text(self) -> str:
        return self.protobuf.text

    @cached_property
    def protobuf(self) -> Printout:
        return print_message(self._view, MODEL)

    @cached_property
    def readable(self) -> Printout:
        from shapelens.sources.onnx.readable import print_model

        return print_model(self._view)

    def node_metadata(self, offset: int) -> dict[str, str]:
        """The metadata_props of the innermost node at an offset of `text`."""
        return _metadata(self._node_at(offset))

    def node_notes(self, offset: int) -> dict[str, str]:
        return _notes(self._node_at(offset))

    def noted_nodes(self) -> Iterator[NotedNode]:
        from shapelens.sources.onnx.merging import messages_in

        for node in messages_in(self._model, MODEL, "NodeProto"):
            yield NotedNode(node.get("output", ()), _notes(node))

    def _node_at(self, offset: int) -> Message:
        around = self.protobuf.around(offset)
        return next((each.original for each in around if isinstance(each, Shown) and "op_type" in each), {})

    @property
    def readable_text(self) -> str:
        return self.readable.text

    def readable_span(self, offset: int) -> tuple[int, int]:
        """A node's name, operator, input or output by itself; else the whole attribute, declaration or node."""
        part = field_at(self.protobuf, offset)
        return (part and self.readable.part(*part)) or self.protobuf.counterpart(offset, self.readable) or (0, 0)

    def save(self, edited: str, path: str) -> None:
        """`edited` may be in either syntax."""
        self._save(self._merged(edited), path)

    def save_in_place(self, edited: str, path: str) -> None:
        from shapelens.sources.onnx.losses import lost_weights

        merged = self._merged(edited)
        for weight in lost_weights(self._view, merged):
            what = f"the weight '{weight['name']}'" if weight.get("name") else "a constant"
            raise SaveError(f"the data of {what} would be lost; 'shapelens pack' writes a model without it")
        self._save(merged, path)

    def _save(self, merged: Message, path: str) -> None:
        from shapelens.sources.onnx.external import carried

        folder = os.path.dirname(self._file.path) if self._file else None
        with carried(merged, self._model, folder, path) as model, replacing(path) as stream:
            self._write(model, stream)

    def to_bytes(self, edited: str) -> bytes:
        """The model that `save` would write beside this one. Raises OSError."""
        stream = io.BytesIO()
        self._write(self._merged(edited), stream)
        return stream.getvalue()

    def _merged(self, edited: str) -> Message:
        from shapelens.sources.onnx.merging import merged_model
        from shapelens.sources.onnx.parsing import is_readable, parse_protobuf, parse_readable

        if edited == self.text:
            return self._model
        if is_readable(edited):
            before = parse_readable(self.readable.text, "the model's own dump")
            return merged_model(self._model, before, parse_readable(edited))
        return merged_model(self._model, self._view, parse_protobuf(edited))

    def _write(self, model: Message, target: BinaryIO) -> None:
        from shapelens.sources.proto.encoding import pieces_of, size_of, write_pieces

        pieces = pieces_of(model, MODEL, LISTS)
        if size_of(pieces) > MAX_MESSAGE_BYTES:
            raise SaveError("the model would be larger than 2 GB, which needs its weights as external data")
        with open(self._file.path, "rb") if self._file else io.BytesIO(self._data) as source:
            write_pieces(pieces, source, target)
            if self._file and _version(os.fstat(source.fileno())) != _version(self._file.status):
                raise SaveError("the model changed since it was read")


def _metadata(node: Message) -> dict[str, str]:
    return {entry.get("key", ""): entry.get("value", "") for entry in node.get("metadata_props", ())}


def _notes(node: Message) -> dict[str, str]:
    return _metadata(node) | {key: node.get(key, "") for key in (NAME, DOC)}


def _version(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns
