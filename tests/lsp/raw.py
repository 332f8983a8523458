"""A client that can send anything, and a server on a free port for it."""

import json
import socket
import subprocess
from contextlib import contextmanager
from itertools import count

from shapelens.lsp.framing import frame, parse_address
from tests.lsp.editor import PATIENCE, SERVE


class Raw:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer
        self.answers, self.notices = {}, []
        self._ids = count(1)

    def write(self, data):
        self.writer.write(data)
        self.writer.flush()

    def tell(self, method, params=None, **more):
        self.write(frame(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()))

    def send(self, method, params=None):
        self.tell(method, params, id=(number := next(self._ids)))
        return number

    def read(self):
        length = int(self.reader.readline().split()[1])
        self.reader.readline()
        message = json.loads(self.reader.read(length))
        if "method" in message:
            self.notices.append(message)
        else:
            self.answers[message["id"]] = message
        return message

    def answer(self, number):
        while number not in self.answers:
            self.read()
        return self.answers.pop(number)

    def ask(self, method, params=None):
        return self.answer(self.send(method, params))

    def greet(self, capabilities=None, **params):
        result = self.ask("initialize", {"capabilities": capabilities or {}, **params})["result"]
        self.tell("initialized", {})
        return result["capabilities"]

    def open(self, uri, text):
        self.tell("textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "", "version": 1, "text": text}})

    def change(self, uri, version, start, end, text):
        change = {"range": {"start": position(*start), "end": position(*end)}, "text": text}
        self.tell(
            "textDocument/didChange", {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}
        )

    def hover(self, uri, line, character):
        return self.ask("textDocument/hover", {"textDocument": {"uri": uri}, "position": position(line, character)})


def position(line, character):
    return {"line": line, "character": character}


@contextmanager
def running(*args, **streams):
    with subprocess.Popen([*SERVE, *args], **streams) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def listening():
    with running("--tcp", "0", stderr=subprocess.PIPE, text=True) as process:
        yield parse_address(process.stderr.readline().split()[-1])
        process.kill()
        assert "Traceback" not in (log := process.stderr.read()), log


@contextmanager
def connected(address):
    with socket.create_connection(address, PATIENCE) as link, link.makefile("rwb") as stream:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield Raw(stream, stream)
