"""As much of an LSP client as batch linting takes."""

from __future__ import annotations

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Any

from shapelens.lsp.framing import Address, frame, read_frame
from shapelens.text.files import cause

GREETING_TIMEOUT = 30.0  # seconds
PARTING_TIMEOUT = 2.0
# To ask for pull diagnostics spares the server a search whose result nobody reads.
_CAPABILITIES: dict[str, Any] = {"textDocument": {"diagnostic": {}}}


class ServerLost(Exception):
    """No more answers will come. The message says why."""


class Refused(Exception):
    """The server answered one request with an error."""


class Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, name: str) -> None:
        self._reader = reader
        self._writer = writer
        self._name = name
        self._ids = count(1)

    def notify(self, method: str, params: Any = None, **more: Any) -> None:
        message = {"jsonrpc": "2.0", "method": method, **more} | ({} if params is None else {"params": params})
        if not self._writer.is_closing():
            self._writer.write(frame(json.dumps(message).encode()))

    async def request(self, method: str, params: Any, timeout: float) -> Any:
        number = next(self._ids)
        self.notify(method, params, id=number)
        try:
            answer = await asyncio.wait_for(self._answer(number), timeout)
        except TimeoutError:
            raise ServerLost(f"{self._name} gave no answer in {timeout:g} s") from None
        if error := answer.get("error"):
            raise Refused(error.get("message", error) if isinstance(error, dict) else error)
        return answer.get("result")

    async def _answer(self, number: int) -> dict[str, Any]:
        while (body := await read_frame(self._reader)) is not None:
            try:
                message = json.loads(body)
            except ValueError:
                message = None
            if not isinstance(message, dict):
                raise ServerLost(f"{self._name} does not speak LSP")
            if message.get("id") == number and "method" not in message:
                return message
        raise ServerLost(f"{self._name} closed the connection")

    async def greet(self, timeout: float) -> None:
        try:
            result = await self.request("initialize", {"processId": None, "capabilities": _CAPABILITIES}, timeout)
            name = result["serverInfo"]["name"]
        except (Refused, KeyError, TypeError):
            name = None
        if name != "shapelens":
            raise ServerLost(f"{self._name} is not shapelens")
        self.notify("initialized", {})

    async def part(self) -> None:
        with suppress(ServerLost, Refused):
            await self.request("shutdown", None, PARTING_TIMEOUT)
            self.notify("exit")


@asynccontextmanager
async def connected(address: Address | None, timeout: float) -> AsyncIterator[Client]:
    """A session with the server at an address, or with a new one. Raises ServerLost."""
    timeout = min(timeout, GREETING_TIMEOUT)
    async with _remote(address, timeout) if address else _spawned() as client:
        await client.greet(timeout)
        yield client
        await client.part()


@asynccontextmanager
async def _remote(address: Address, timeout: float) -> AsyncIterator[Client]:
    try:
        reader, writer = await asyncio.wait_for(asyncio.open_connection(*address), timeout)
    except (OSError, UnicodeError) as error:
        reason = "nothing listens there" if isinstance(error, ConnectionRefusedError) else None
        reason = reason or (cause(error) if isinstance(error, OSError) else str(error)) or "no answer"
        raise ServerLost(f"cannot reach a server at {address}: {reason}") from error
    try:
        yield Client(reader, writer, f"the server at {address}")
    finally:
        writer.close()


@asynccontextmanager
async def _spawned() -> AsyncIterator[Client]:
    # -P, so that no module in the folder being linted is imported.
    command, pipe = (sys.executable, "-P", "-m", "shapelens", "serve"), asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    assert process.stdin and process.stdout
    try:
        yield Client(process.stdout, process.stdin, "the server")
    finally:
        process.stdin.close()
        try:
            await asyncio.wait_for(process.wait(), PARTING_TIMEOUT)
        except TimeoutError:
            process.kill()
            await process.wait()
