"""Reads a binary model as text, and writes it again from that text."""

from __future__ import annotations

import asyncio
import os
from typing import Any

from shapelens.lsp.configs import stamp_of
from shapelens.lsp.registry import RequestFailed, feature, parameter
from shapelens.lsp.server import Server
from shapelens.sources.opening import open_source
from shapelens.sources.source import ReadOnlySource, SaveError
from shapelens.text.files import cause


@feature("shapelens/readModel", local=True)
async def read_model(server: Server, params: Any) -> dict[str, Any]:
    try:
        return await asyncio.to_thread(_read, _path(server, params))
    except OSError as error:
        raise RequestFailed(cause(error)) from error


@feature("shapelens/saveModel", local=True)
async def save_model(server: Server, params: Any) -> dict[str, Any]:
    text, stamp = parameter(params, "text", str), parameter(params, "stamp", str)
    try:
        return await asyncio.to_thread(_save, _path(server, params), text, stamp)
    except OSError as error:
        raise RequestFailed(cause(error)) from error


def _path(server: Server, params: Any) -> str:
    path = server.path_of(parameter(params, "uri", str))
    if path is None:
        raise OSError("it is no file on this machine")
    return path


def _stamp(path: str) -> str:
    """As text, since JavaScript would round the numbers."""
    return ":".join(map(str, stamp_of(path) or ()))


def _read(path: str) -> dict[str, Any]:
    stamp = _stamp(path)  # first, so that a change during the reading counts as a later one
    source = open_source(path)
    # The text of a .pb is named before its content is known, as protobuf text.
    text = source.readable_text if os.path.splitext(path)[1].lower() == ".onnx" else source.text
    return {"text": text, "stamp": stamp, "writable": not isinstance(source, ReadOnlySource)}


def _save(path: str, text: str, stamp: str) -> dict[str, Any]:
    _require_unchanged(path, stamp)
    source = open_source(path)
    _require_unchanged(path, stamp)
    source.save_in_place(text, path)
    return {"stamp": _stamp(path)}


def _require_unchanged(path: str, stamp: str) -> None:
    if _stamp(path) != stamp:
        raise SaveError("the model changed on disk since this text was read; copy your edits, and revert the text")
