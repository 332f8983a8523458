"""The frames around LSP's messages, and the address of a server. The headless client shares them, without pygls."""

from __future__ import annotations

import asyncio
import re
from typing import NamedTuple

LOOPBACK = "127.0.0.1"
MAX_MESSAGE_BYTES = 2 << 30

# Anywhere in the line, since what a wrong length left over stands before the next header.
_LENGTH = re.compile(rb"content-length: *+(\d{1,18}) *+\r?\n", re.IGNORECASE)


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_address(text: str) -> Address:
    """Reads `[HOST:]PORT`. Raises ValueError."""
    host, _, port = text.rpartition(":")
    if not re.fullmatch("[0-9]{1,5}", port) or int(port) > 65535:
        raise ValueError(f"'{text}' is not [HOST:]PORT, with a port up to 65535")
    return Address(host.removeprefix("[").removesuffix("]") or LOOPBACK, int(port))


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


async def read_frame(reader: asyncio.StreamReader) -> bytes | None:
    """The next message's body, or None at the end of the stream. What is no frame is skipped."""
    length = None
    while True:
        try:
            line = await reader.readline()
            if not line:
                return None
            if match := _LENGTH.search(line):
                length = int(match[1]) if int(match[1]) <= MAX_MESSAGE_BYTES else None
            elif length is not None and not line.strip():
                return await reader.readexactly(length)
        except ValueError:
            length = None  # a line too long to be a header
        except (asyncio.IncompleteReadError, OSError):
            return None
