"""A progress indicator for work that turns out to be long."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from shapelens.lsp.server import Server

DELAY = 0.3  # seconds


@contextmanager
def progress(server: Server, title: str) -> Iterator[None]:
    if not server.capability("window.work_done_progress"):
        yield
        return
    done = asyncio.Event()
    timer = asyncio.get_running_loop().call_later(DELAY, lambda: server.spawn(_show(server, title, done)))
    try:
        yield
    finally:
        timer.cancel()
        done.set()


async def _show(server: Server, title: str, done: asyncio.Event) -> None:
    token, bar = str(uuid4()), server.work_done_progress
    try:
        await bar.create_async(token)
    except JsonRpcException:
        return
    bar.begin(token, types.WorkDoneProgressBegin(title=title))
    await done.wait()
    bar.end(token, types.WorkDoneProgressEnd())
