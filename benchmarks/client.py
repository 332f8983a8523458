"""A bare LSP client that times a real server over standard input and output."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

Change = tuple[int, int, str]  # offsets in the text as the changes before it leave it


class Client:
    """The texts are ASCII with LF line ends, so offsets and positions are simple."""

    def __init__(self) -> None:
        command = [sys.executable, "-m", "shapelens", "serve"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._id = self._version = 0
        self.uri = self.text = ""
        self.diagnostics: list[Any] = []
        self.request("initialize", {"processId": None, "capabilities": {}})
        self._send(self._frame("initialized", {}))

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def _frame(self, method: str, params: object, **more: object) -> bytes:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)

    def _send(self, frame: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(frame)
        self._process.stdin.flush()

    def _exchange(self, frame: bytes, wanted: Callable[[Any], bool]) -> tuple[float, Any]:
        output = self._process.stdout
        assert output
        start = perf_counter()
        self._send(frame)
        while header := output.readline():
            output.readline()
            message = json.loads(output.read(int(header.split(b":")[1])))
            if wanted(message):
                return perf_counter() - start, message
        raise RuntimeError("the server ended")

    def request(self, method: str, params: object) -> tuple[float, Any]:
        self._id += 1
        frame = self._frame(method, params, id=self._id)
        seconds, answer = self._exchange(
            frame, lambda message: message.get("id") == self._id and "method" not in message
        )
        return seconds, answer["result"]

    def at(self, method: str, offset: int, **more: object) -> tuple[float, Any]:
        params = {"textDocument": {"uri": self.uri}, "position": self.position(offset), **more}
        return self.request(f"textDocument/{method}", params)

    def _publish(self, method: str, params: object) -> float:
        def is_published(message: Any) -> bool:
            is_it = message.get("method") == "textDocument/publishDiagnostics"
            return bool(is_it and message["params"].get("version") == self._version)

        seconds, message = self._exchange(self._frame(method, params), is_published)
        self.diagnostics = message["params"]["diagnostics"]
        return seconds

    def open(self, filename: str, text: str) -> float:
        """Seconds to the first diagnostics."""
        self.uri, self.text = f"untitled:{filename}", text
        self._version += 1
        item = {"uri": self.uri, "languageId": "", "version": self._version, "text": text}
        return self._publish("textDocument/didOpen", {"textDocument": item})

    def close(self) -> None:
        self._send(self._frame("textDocument/didClose", {"textDocument": {"uri": self.uri}}))

    def edit(self, changes: Sequence[Change]) -> float:
        """Seconds to the diagnostics of the new version."""
        content = []
        for start, end, new in changes:
            content.append({"range": {"start": self.position(start), "end": self.position(end)}, "text": new})
            self.text = self.text[:start] + new + self.text[end:]
        self._version += 1
        document = {"uri": self.uri, "version": self._version}
        return self._publish("textDocument/didChange", {"textDocument": document, "contentChanges": content})

    def position(self, offset: int) -> dict[str, int]:
        return {"line": self.text.count("\n", 0, offset), "character": offset - self.text.rfind("\n", 0, offset) - 1}

    @property
    def errors(self) -> int:
        return sum(diagnostic["severity"] == 1 for diagnostic in self.diagnostics)

    def memory(self, key: str = "VmHWM") -> int:
        """The server's peak memory in bytes, or with VmRSS its present memory. Linux only."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return 1024 * int(re.findall(rf"{key}:\s*(\d+)", status)[0])
