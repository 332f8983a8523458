import subprocess
import sys

import pytest

from tests.commands import BAD, GOOD, run
from tests.lsp.editor import PATIENCE
from tests.lsp.raw import Raw, connected, running

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


def shape_of_data(raw, uri):
    return raw.hover(uri, 0, 40)["result"]["contents"]["value"].split("`")[1]


def test_clients_have_their_own_documents_and_may_leave(address, raw):
    assert address.host == "127.0.0.1"
    raw.greet()
    raw.open("file:///net.prototxt", GOOD)
    with connected(address) as polite, connected(address) as abrupt:
        polite.greet()
        polite.open("file:///net.prototxt", GOOD.replace("[1,", "[2,"))
        assert shape_of_data(polite, "file:///net.prototxt") == "float32[2, 3, 8, 8]"
        polite.ask("shutdown")
        assert polite.hover("file:///net.prototxt", 0, 40)["error"]["code"] == -32600
        polite.tell("exit")
        polite.reader.read()
        abrupt.write(b"Content-Length: 100\r\n\r\n{")
    assert shape_of_data(raw, "file:///net.prototxt") == "float32[1, 3, 8, 8]"


def test_over_tcp_no_named_path_is_opened(raw, tmp_path):
    (tmp_path / "shapelens.yaml").write_text("overrides: [{files: '*', inputs: {data: [9, 3, 8, 8]}}]")
    (tmp_path / "net.prototxt").write_text(BAD)
    uri = (tmp_path / "net.prototxt").as_uri()
    assert not raw.greet(rootUri=tmp_path.as_uri())["diagnosticProvider"]["workspaceDiagnostics"]
    assert raw.ask("workspace/diagnostic", {"previousResultIds": []})["error"]["code"] == -32601
    assert raw.hover(uri, 0, 40)["result"] is None
    assert raw.ask("textDocument/diagnostic", {"textDocument": {"uri": uri}})["result"]["items"] == []
    assert "not open" in raw.ask("shapelens/report", {"uri": uri})["error"]["message"]
    raw.open(uri, GOOD)
    assert shape_of_data(raw, uri) == "float32[1, 3, 8, 8]"


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 6), ("utf-16", 3), ("utf-32", 2)])
def test_position_encodings(raw, encoding, width):
    assert raw.greet({"general": {"positionEncodings": [encoding]}})["positionEncoding"] == encoding
    raw.open("a:b", "# \f\u2028\r" + GOOD.replace('"in"', '"é😀"'))
    shift = width - len("in")
    batch, top = GOOD.index("[1") + 1 + shift, GOOD.index("top") + shift
    raw.change("a:b", 2, (1, batch), (1, batch + 1), "7")
    found = raw.hover("a:b", 1, top + 7)["result"]
    assert "float32[7, 3, 8, 8]" in found["contents"]["value"]
    assert found["range"]["start"] == {"line": 1, "character": top}


def test_a_port_that_cannot_be_had_is_a_wrong_call(address):
    assert run("serve", "--tcp", "http")[::2] == (
        2,
        "error: --tcp 'http' is not [HOST:]PORT, with a port up to 65535\n",
    )
    with running("--tcp", str(address), stderr=subprocess.PIPE, text=True) as second:
        assert f"cannot listen on {address}" in second.stderr.read()
        assert second.wait(PATIENCE) == 2


def test_it_exits_at_the_end_of_its_input():
    with running("--stdio", **PIPES) as server:
        Raw(server.stdout, server.stdin).greet()
        server.stdin.close()
        assert server.wait(PATIENCE) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="the client's process is watched only on POSIX")
def test_it_exits_when_the_process_of_its_client_does():
    with running(**PIPES) as server:
        with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as client:
            Raw(server.stdout, server.stdin).greet(processId=client.pid)
        assert server.wait(PATIENCE) == 1
