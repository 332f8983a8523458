"""The start and the end of a session."""

from __future__ import annotations

import asyncio
import os

from lsprotocol import types

from shapelens.lsp.features import settings, workspace
from shapelens.lsp.registry import feature
from shapelens.lsp.server import Server

PARENT_INTERVAL = 1.0  # seconds


@feature(types.INITIALIZE)
def initialize(server: Server, params: types.InitializeParams) -> None:
    options = params.initialization_options if isinstance(params.initialization_options, dict) else {}
    server.initialized = True
    server.encoding = types.PositionEncodingKind(server.workspace.position_encoding).value
    server.wants_status = options.get("status") is True
    server.has_commands = options.get("commands") is True
    settings.adopt(server, options)
    # In a container the client's process is out of sight, and only the end of the input tells.
    if server.finder and os.name == "posix" and params.process_id and _is_alive(params.process_id):
        server.spawn(_follow(server, params.process_id))


@feature(types.INITIALIZED)
def initialized(server: Server, params: types.InitializedParams) -> None:
    settings.subscribe(server)
    if server.finder:
        workspace.watch(server)


@feature(types.SHUTDOWN)
def shutdown(server: Server, params: None) -> None:
    server.is_shut_down = True


@feature(types.EXIT)
def leave(server: Server, params: None) -> None:
    server.ended.set()


async def _follow(server: Server, process: int) -> None:
    while _is_alive(process):
        await asyncio.sleep(PARENT_INTERVAL)
    server.ended.set()


def _is_alive(process: int) -> bool:
    try:
        os.getpgid(process)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
