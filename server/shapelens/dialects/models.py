"""Binary models, which are analysed as the text that `shapelens dump` prints."""

from __future__ import annotations

import os
from importlib import import_module
from typing import BinaryIO

from shapelens.text.files import read_stream

MODEL_SUFFIXES = {".onnx": "onnx", ".tflite": "recipe", ".circle": "recipe"}  # with the dialect of the dump
MAX_MODEL_BYTES = 4 << 30
_LFS_POINTER = b"version https://git-lfs"


def _dialect_of(path: str) -> str | None:
    return MODEL_SUFFIXES.get(os.path.splitext(path)[1].lower())


def is_model(path: str) -> bool:
    return _dialect_of(path) is not None


def read_graph(path: str) -> str:
    """A text file's text, or a model's dump. Raises OSError."""
    with open(path, "rb") as stream:
        if is_model(path) and os.fstat(stream.fileno()).st_size > MAX_MODEL_BYTES:
            raise OSError(f"the model is larger than the limit of {MAX_MODEL_BYTES:,} bytes")
        return read_graph_stream(stream, path)


def read_graph_stream(stream: BinaryIO, name: str) -> str:
    dialect = _dialect_of(name)
    if dialect is None:
        return read_stream(stream)
    data = stream.read()
    if not data:
        raise OSError("the file is empty")
    if data.startswith(_LFS_POINTER):
        raise OSError("the file is a Git LFS pointer, not the model; run 'git lfs pull'")
    if data[:256].isascii() and b"".join(data[:256].split()).decode().isprintable():
        raise OSError("the file holds text, but its suffix is that of a binary model")
    try:
        text: str = import_module(f"shapelens.dialects.{dialect}.binary").dump(data)
    except ValueError as error:
        raise OSError(str(error)) from error
    return text
