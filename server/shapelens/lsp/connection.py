"""Serves one client. Whatever it sends, a request gets an answer and the session goes on."""

from __future__ import annotations

import asyncio
import json
import logging
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
)

from shapelens.lsp import features as features  # registers the handlers
from shapelens.lsp import registry
from shapelens.lsp.framing import frame, read_frame
from shapelens.lsp.server import NAME, Finder, Server

log = logging.getLogger(__name__)

_version = cache(version)


class Connection:
    def __init__(self, reader: asyncio.StreamReader, send: Callable[[bytes], object], finder: Finder | None) -> None:
        self._reader = reader
        self._send = send
        self._server = Server(_version(NAME), finder)
        self._server.protocol.set_writer(self, include_headers=False)
        registry.install(self._server)

    def write(self, data: bytes) -> None:
        try:
            if not self._server.ended.is_set():
                self._send(frame(data))
        except OSError:
            self.close()

    def close(self) -> None:
        self._server.ended.set()

    async def serve(self) -> bool:
        """Until the client leaves. Returns whether it asked for a shutdown first."""
        self._server.spawn(self._read()).add_done_callback(lambda _: self.close())
        try:
            await self._server.ended.wait()
        finally:
            self._server.release()
        return self._server.is_shut_down

    async def _read(self) -> None:
        while (body := await read_frame(self._reader)) is not None:
            is_request = self._receive(body)
            del body  # it may be a whole file
            if is_request:
                # The handler starts now, and so knows which version the request is about.
                await asyncio.sleep(0)

    def _receive(self, body: bytes) -> bool:
        try:
            message = json.loads(body)
        except (ValueError, RecursionError):
            self._refuse(None, JsonRpcParseError())
            return False
        if not _is_message(message):
            known = isinstance(message, dict) and isinstance(message.get("id"), int | str)
            self._refuse(message["id"] if known else None, JsonRpcInvalidRequest())
            return False
        is_request = "id" in message and "method" in message
        try:
            self._dispatch(message)
        except Exception as error:
            log.warning("%s: %r", message.get("method", "a response"), error.__cause__ or error)
            if is_request:
                self._refuse(message["id"], error if isinstance(error, JsonRpcException) else JsonRpcInvalidParams())
        return is_request

    def _dispatch(self, message: dict[str, Any]) -> None:
        server, method = self._server, message.get("method")
        if method is not None and method != types.EXIT:
            if server.is_shut_down or (server.initialized and method == types.INITIALIZE):
                raise JsonRpcInvalidRequest("The server is shut down" if server.is_shut_down else "Already initialized")
            if not server.initialized and method != types.INITIALIZE:
                raise JsonRpcServerNotInitialized()
        if method is None:
            message.setdefault("result", None)
        elif message.get("params") is None:
            message["params"] = {} if method == types.INITIALIZED else None
        server.protocol.handle_message(server.protocol.structure_message(message))

    def _refuse(self, request: int | str | None, error: JsonRpcException) -> None:
        answer = {"jsonrpc": "2.0", "id": request, "error": {"code": error.code, "message": error.message}}
        self.write(json.dumps(answer).encode())


def _is_message(message: object) -> bool:
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        return False
    if "method" not in message:
        return "id" in message and ("result" in message or "error" in message)
    has_sound_id = isinstance(message.get("id", 0), int | str)
    return isinstance(message["method"], str) and has_sound_id and "error" not in message
