"""Picks a file's source by its suffix, and for a .pb by its content."""

from __future__ import annotations

import io
import mmap
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from shapelens.dialects.models import is_protobuf, may_be_model, model_dialect
from shapelens.sources.source import Source, TextSource, TfliteSource
from shapelens.text.files import read_stream

MAX_MODEL_BYTES = 4 << 30
LFS_POINTER = b"version https://git-lfs"
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_UTF16 = (b"\xff\xfe", b"\xfe\xff")


def open_source(path: str) -> Source:
    """Raises OSError."""
    with open(path, "rb") as stream:
        if not may_be_model(path):
            return TextSource(read_stream(stream), path)
        status = os.fstat(stream.fileno())
        if status.st_size > MAX_MODEL_BYTES:
            raise OSError(f"the model is larger than the limit of {MAX_MODEL_BYTES:,} bytes")
        if not (status.st_size and stat.S_ISREG(status.st_mode)):
            return stream_source(stream, path)
        with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return _model(data, path, status)


def stream_source(stream: BinaryIO, name: str) -> Source:
    """`name` only tells the format. Raises OSError."""
    return _model(stream.read(), name, None) if may_be_model(name) else TextSource(read_stream(stream))


def read_graph(path: str) -> str:
    """A text file's text, or a model's dump. Raises OSError."""
    return open_source(path).text


@contextmanager
def mapped(path: str) -> Iterator[bytes | mmap.mmap]:
    """A file's bytes, which are read only as they are touched. Raises OSError."""
    if not os.path.getsize(path):
        yield b""
        return
    with open(path, "rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data


def _model(data: bytes | mmap.mmap, path: str, status: os.stat_result | None) -> Source:
    head = data[:256]
    if not head:
        raise OSError("the file is empty")
    if head.startswith(LFS_POINTER):
        raise OSError("the file is a Git LFS pointer, not the model; run 'git lfs pull'")
    kind = model_dialect(path)
    if is_protobuf(path):
        from shapelens.sources.kinds import described, kind_of

        kind = kind_of(data, path)
        if kind is None and (head.startswith(_UTF16) or not _CONTROL.search(head)):
            return TextSource(read_stream(io.BytesIO(data)), path if status else None)
        if kind is None:
            raise OSError(described(data, path))
    if head.isascii() and b"".join(head.split()).decode().isprintable():
        raise OSError("the file holds text, but its suffix is that of a binary model")
    try:
        if kind == "recipe":
            return TfliteSource(data[:])
        if kind and kind != "onnx":
            from shapelens.sources.tensorflow import TensorFlowSource

            return TensorFlowSource(data, kind)
        from shapelens.sources.onnx.source import File, OnnxSource

        return OnnxSource(data, File(os.path.abspath(path), status) if status else None)
    except ValueError as error:
        raise OSError(str(error)) from error
