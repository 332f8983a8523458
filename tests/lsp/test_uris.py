import subprocess

import pytest

from shapelens.lsp.uris import identity
from tests.commands import BAD, GOOD
from tests.lsp.raw import Raw, running


@pytest.mark.parametrize("uri", ["file:///C:/a%20b", "file:///C%3a/a b", "file:/C:/a%20b", "file://localhost/c:/a b"])
def test_the_spellings_of_one_file(uri):
    assert identity(uri) == identity("file:///c%3A/a%20b")


def test_other_files_stay_apart():
    uris = ["file:///c:/a", "file:///c:/A", "file:///d:/a", "file://host/c:/a", "file:///%E9", "file:///%E8"]
    assert len(set(map(identity, uris))) == len(uris)


def test_a_document_is_found_and_closed_by_another_spelling(raw):
    raw.greet()
    raw.open("file:///C:/net.prototxt", GOOD)
    other = {"textDocument": {"uri": "file:///c%3A/net.prototxt"}}
    assert raw.ask("textDocument/documentSymbol", other)["result"]
    raw.tell("textDocument/didClose", other)
    assert (
        raw.ask("textDocument/documentSymbol", {"textDocument": {"uri": "file:///C:/net.prototxt"}})["result"] is None
    )


def test_the_workspace_knows_other_spellings(tmp_path):
    def respelled(uri):
        return uri.replace("file:///", "file:/")

    def scan(previous=()):
        return raw.ask("workspace/diagnostic", {"previousResultIds": previous})["result"]["items"]

    for name in ("a.prototxt", "b.prototxt"):
        (tmp_path / name).write_text(BAD)
    with running(stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        raw = Raw(process.stdout, process.stdin)
        raw.greet(workspaceFolders=[{"uri": tmp_path.as_uri(), "name": ""}])
        raw.open(respelled((tmp_path / "a.prototxt").as_uri()), BAD)
        [item] = scan()
        [again] = scan([{"uri": respelled(item["uri"]), "value": item["resultId"]}])
        assert again["kind"] == "unchanged"
        event = {"added": [], "removed": [{"uri": respelled(tmp_path.as_uri()), "name": ""}]}
        raw.tell("workspace/didChangeWorkspaceFolders", {"event": event})
        assert scan() == []
