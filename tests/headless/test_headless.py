import json
import socket
import threading
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from shapelens.lsp.framing import frame
from shapelens_headless.main import main
from tests.commands import BAD, GOOD, WARNED, Ran, run, write
from tests.ide.samples import NETWORKS
from tests.lsp.raw import Raw, listening

GREETING = {"result": {"serverInfo": {"name": "shapelens"}}}
CLEAN = {"result": {"dialect": "caffe", "diagnostics": []}}


def headless(*args, stdin=None):
    result = CliRunner(env={"FORCE_COLOR": None}).invoke(main, args, input=stdin, catch_exceptions=False)
    streams = (data.decode("utf-8", "surrogateescape") for data in (result.stdout_bytes, result.stderr_bytes))
    return Ran(result.exit_code, *streams)


@pytest.fixture(scope="module")
def address():
    with listening() as address:
        yield str(address)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({f"all/{name}.pbtxt": text for name, (text, _, _) in NETWORKS.items()})
    write(
        {
            "good.prototxt": GOOD,
            "bad #1 é.prototxt": b"\xef\xbb\xbf# \xe9\r\n" + BAD.replace("\n", "\r\n").encode(),
            "warned.prototxt": WARNED,
            "small/net.prototxt": GOOD.replace("pad: 1", "pad: 1 stride: 2"),
            "small/shapelens.yaml": "overrides: [{files: '*', inputs: {data: [1, 3, 1, 1]}}]",
        }
    )


def test_a_server_of_its_own_gives_the_results_of_check():
    assert headless() == run("check")
    assert run("check").status == 1


@pytest.mark.parametrize(
    ("args", "status"),
    [
        *((["--format", form], 1) for form in ("concise", "json", "sarif", "github", "junit")),
        (["small"], 0),
        (["warned.prototxt", "--strict"], 1),
        (["good.prototxt", "--input", "data=1,3,h,w", "--strict-lens"], 0),
        (["good.prototxt", "--input", "nope=1"], 2),
        (["missing.prototxt", "good.prototxt"], 2),
        (["-", "--stdin-filename", "piped.prototxt"], 1),
    ],
)
def test_a_running_server_gives_the_results_of_check(address, args, status):
    ran = headless("--connect", address, *args, stdin=BAD)
    assert ran == run("check", *args, stdin=BAD)
    assert ran.status == status


@contextmanager
def scripted(answers, then_hang=False):
    """A server that gives these answers and no more."""

    def serve():
        link, _ = listener.accept()
        with link, link.makefile("rwb") as stream:
            client = Raw(stream, stream)
            for answer in answers:
                while "id" not in (request := client.read()):
                    pass
                client.write(frame(json.dumps({"id": request["id"], **answer}).encode()))
            if not then_hang:
                link.shutdown(socket.SHUT_WR)
            stream.read()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield str(listener.getsockname()[1])
        thread.join()


@pytest.mark.parametrize(
    ("answers", "hangs", "message"),
    [
        ([], False, "closed the connection"),
        ([GREETING], True, "gave no answer in 0.5 s"),
        ([{"result": {}}], False, "is not shapelens"),
        ([GREETING, CLEAN], False, "warned.prototxt: not checked: the server at"),
        ([GREETING, {"error": {"message": "a bug"}}, CLEAN], False, "could not check it: a bug"),
        ([GREETING, {"result": None}, CLEAN], False, "is no report"),
    ],
)
def test_a_failing_server_is_never_a_clean_result(answers, hangs, message):
    with scripted(answers, hangs) as port:
        ran = headless("--connect", port, "--timeout", "0.5" if hangs else "60", "good.prototxt", "warned.prototxt")
    assert ran.status == 2
    assert message in ran.err


def test_an_unreachable_server_is_named():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        ran = headless("--connect", str(port), "good.prototxt")
    assert ran == (2, "", f"error: cannot reach a server at 127.0.0.1:{port}: nothing listens there\n")
