import json
import random

import pytest

from shapelens.lsp.framing import frame
from shapelens.text.buffer import Buffer
from tests.commands import GOOD
from tests.ide.samples import NETWORKS
from tests.lsp.raw import position

MALFORMED = [
    frame(b"{"),
    frame(b""),
    frame(b"\xff\xfe\xfd"),
    frame(b"[" * 100_000),
    frame(b"[1, 2]"),
    frame(b'{"jsonrpc": "2.0"}'),
    frame(b'{"jsonrpc": "2.0", "id": [], "method": "shutdown"}'),
    frame(b'{"jsonrpc": "2.0", "id": {}, "result": 1}'),
    frame(b'{"jsonrpc": "2.0", "id": "nobody", "error": 1}'),
    frame(b'{"jsonrpc": "2.0", "method": "$/cancelRequest"}'),
    frame(b'{"jsonrpc": "2.0", "method": "textDocument/didChange", "params": {"contentChanges": 3}}'),
    frame(
        b'{"jsonrpc": "2.0", "method": "workspace/didChangeConfiguration", "params": {"settings": {"shapelens": 3}}}'
    ),
    b"Content-Length: many\r\n\r\n",
    b"Content-Length: 99999999999999\r\n\r\n",
    b"Content-Length: 2\r\n\r\n{}left over",
    b"x" * 100_000 + b"\r\n",
]
FEATURES = [
    *("hover", "completion", "definition", "references", "documentHighlight", "prepareRename", "rename", "inlayHint"),
    *("codeAction", "codeLens", "documentSymbol", "foldingRange", "selectionRange", "formatting", "diagnostic"),
]
PIECES = ["", "", "0", "7", "{", "}", '"', "\n", "\r\n", " ", "é😀", "#", "x", ":", "(", "[", "-1"]
ALLOWED = {None, -32800, -32801, -32803}  # a result, cancelled, outdated, or a refused rename


def test_a_wrong_request_gets_its_error(raw):
    assert raw.hover("a:b", 0, 0)["error"]["code"] == -32002
    raw.greet()
    for method, params, code in [
        ("initialize", {"capabilities": {}}, -32600),
        ("no/such", None, -32601),
        ("textDocument/hover", {"position": "here"}, -32602),
        ("shapelens/graph", None, -32602),
        ("shapelens/graph", {"uri": "a:b", "position": 3}, -32602),
    ]:
        assert raw.ask(method, params)["error"]["code"] == code
    raw.write(frame(b"{"))
    assert raw.answer(None)["error"]["code"] == -32700


def test_it_goes_on_after_each_malformed_message(raw):
    raw.greet()
    raw.open("a:b", GOOD)
    for data in MALFORMED:
        raw.write(data)
        assert "float32[1, 3, 8, 8]" in json.dumps(raw.hover("a:b", 0, 40))


def test_long_work_shows_progress(raw):
    raw.greet({"window": {"workDoneProgress": True}})
    raw.open(
        "a:b", GOOD + "".join(f'layer {{ name: "{n}" type: "ReLU" bottom: "join" top: "{n}" }}' for n in range(30_000))
    )
    while (request := raw.read()).get("method") != "window/workDoneProgress/create":
        assert request.get("method") != "textDocument/publishDiagnostics"
    raw.write(frame(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": None}).encode()))
    assert raw.read()["params"]["value"] == {"kind": "begin", "title": "Analysing a:b"}
    raw.tell("textDocument/didClose", {"textDocument": {"uri": "a:b"}})
    while (message := raw.read())["method"] != "$/progress":
        pass
    assert message["params"]["value"]["kind"] == "end"


def somewhere(rng, buffer):
    if rng.random() < 0.15:
        return rng.choice([(-1, -5), (0, 2**53), (10**6, 0), (2, 500)])
    return buffer.position(rng.randrange(len(buffer) + 1), "utf-16")


def random_request(rng, raw, buffer):
    start, end = (position(*somewhere(rng, buffer)) for _ in range(2))
    feature = rng.choice([*FEATURES, "graph"])
    if feature == "graph":
        return raw.send("shapelens/graph", {"uri": "a:edited", "position": start, "limit": 2})
    context = {"diagnostics": [], "includeDeclaration": True, "triggerKind": 1}
    params = {"position": start, "positions": [start], "range": {"start": start, "end": end}, "context": context}
    params |= {"textDocument": {"uri": "a:edited"}, "newName": "n", "options": {"tabSize": 2, "insertSpaces": True}}
    return raw.send(f"textDocument/{feature}", params)


@pytest.mark.parametrize("dialect", NETWORKS)
def test_a_random_session_ends_as_a_fresh_one(raw, dialect):
    rng, buffer, waiting = random.Random(dialect), Buffer(NETWORKS[dialect][0]), []
    raw.greet()
    raw.open("a:edited", buffer.text)
    for version in range(2, 40):
        start = somewhere(rng, buffer)
        end, piece = (start[0], start[1] + rng.randrange(3)), rng.choice(PIECES)
        raw.change("a:edited", version, start, end, piece)
        buffer = buffer.edited(buffer.offset(*start, "utf-16"), buffer.offset(*end, "utf-16"), piece)
        waiting += [random_request(rng, raw, buffer) for _ in range(rng.randrange(6))]
        if waiting and rng.random() < 0.3:
            raw.tell("$/cancelRequest", {"id": rng.choice(waiting)})
        if rng.random() < 0.2:
            raw.write(rng.choice(MALFORMED))
        while waiting and rng.random() < 0.7:
            assert raw.answer(waiting.pop()).get("error", {}).get("code") in ALLOWED
    assert {raw.answer(number).get("error", {}).get("code") for number in waiting} <= ALLOWED
    raw.open("a:fresh", buffer.text)
    edited, fresh = (raw.ask("shapelens/report", {"uri": uri})["result"] for uri in ("a:edited", "a:fresh"))
    assert edited["diagnostics"] == fresh["diagnostics"] != []
    versions = [notice["params"]["version"] for notice in raw.notices if notice["params"].get("uri") == "a:edited"]
    assert versions == sorted(versions)
    assert versions[-1] == version
