"""The server on standard input and output, or on a TCP port."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

from shapelens.lsp.connection import Connection
from shapelens.lsp.framing import Address
from shapelens.lsp.server import Finder
from shapelens.lsp.slices import IDLE

_CHUNK = 1 << 20


def serve_stdio(finder: Finder) -> int:
    """The exit status is 0 after a shutdown request and else 1, as LSP asks."""
    _prepare()
    # Each pause between slices restarts the reading thread's wait for the GIL, so that wait must be the shorter.
    sys.setswitchinterval(IDLE / 5)
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # a stray print must not break a frame

    def send(data: bytes) -> None:
        output.write(data)
        output.flush()

    async def run() -> bool:
        reader = asyncio.StreamReader()
        Thread(target=_feed, args=(asyncio.get_running_loop(), reader), daemon=True).start()
        return await Connection(reader, send, finder).serve()

    return 0 if asyncio.run(run()) else 1


def serve_tcp(address: Address, listening: Callable[[Address], None]) -> None:
    """Until it is interrupted. Raises OSError if the address cannot be had."""
    _prepare()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(asyncio.CancelledError):
                await Connection(reader, writer.write, None).serve()
        finally:
            writer.close()

    async def run() -> None:
        listener = await asyncio.start_server(serve, *address)
        listening(Address(*listener.sockets[0].getsockname()[:2]))
        await asyncio.Event().wait()

    asyncio.run(run())


def _feed(loop: asyncio.AbstractEventLoop, reader: asyncio.StreamReader) -> None:
    """A thread, since asyncio cannot wait on standard input everywhere."""
    with suppress(RuntimeError):  # the loop has ended
        with suppress(OSError):
            while data := os.read(0, _CHUNK):
                loop.call_soon_threadsafe(reader.feed_data, data)
        loop.call_soon_threadsafe(reader.feed_eof)


def _prepare() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # pygls logs a traceback for each refusal and outdated request. Real faults reach `report_server_error`.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    gc.freeze()
    gc.enable()
