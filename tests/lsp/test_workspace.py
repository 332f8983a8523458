"""A client that pulls its diagnostics, in a folder on disk."""

import pytest
import pytest_asyncio
from google.protobuf import text_format
from lsprotocol import types

from tests.cli.test_origins import CODE, exported
from tests.commands import BAD, GOOD
from tests.lsp.editor import PUBLISH, started

pytestmark = pytest.mark.asyncio(loop_scope="module")

CAPABILITIES = {
    "textDocument": {"diagnostic": {}, "hover": {"contentFormat": ["plaintext"]}},
    "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}},
}
TALL = "overrides:\n  - files: '*.prototxt'\n    inputs: {data: [1, 3, 20, 8]}\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("my models")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor(root):
    async with started(CAPABILITIES, root_uri=root.as_uri()) as editor:
        yield editor


async def scan(editor, known=()):
    previous = [{"uri": item.uri, "value": item.result_id} for item in known if item.result_id]
    report = await editor.ask("workspace/diagnostic", {"previousResultIds": previous})
    return {item.uri.rpartition("/")[2]: item for item in report.items}


async def test_pulled_diagnostics_have_causes_and_none_are_pushed(editor):
    file = editor.open(BAD)
    assert [found.severity for found in (await file.ask("diagnostic")).items] == [1, 3]
    file.send(types.TextDocumentContentChangeWholeDocument(GOOD))
    assert not (await file.ask("diagnostic")).items
    assert not [params for params in editor.heard[PUBLISH] if params.uri == file.uri]


async def test_a_plain_client_gets_plain_answers(editor):
    file = editor.open(BAD)
    assert (await file.hover('top: "|data"')).startswith("data float32[1, 3, 8, 8]")
    assert [symbol.location.uri for symbol in await file.ask("documentSymbol")] == [file.uri] * 4
    assert {lens.command.command for lens in await file.ask("codeLens")} == {""}
    assert list((await file.actions("pad: |0"))[0].edit.changes) == [file.uri]
    assert not editor.heard["shapelens/status"]


async def test_unopened_files_follow_the_disk(editor, root):
    for name, text in {"a.prototxt": BAD, "b.prototxt": GOOD, "skip.prototxt": BAD, ".gitignore": "skip.*"}.items():
        (root / name).write_text(text)
    (root / "model.onnx").write_bytes(b"\x08\x08\0")
    (root / "wide.prototxt").write_text(GOOD, "utf-16")
    first = await scan(editor)
    assert {name: len(item.items) for name, item in first.items()} == {
        "a.prototxt": 2,
        "b.prototxt": 0,
        "wide.prototxt": 1,
    }
    assert "UTF-16" in first["wide.prototxt"].items[0].message

    (root / "a.prototxt").unlink()
    (root / "b.prototxt").write_text(BAD + "\n")
    second = await scan(editor, first.values())
    assert (len(second["a.prototxt"].items), len(second["b.prototxt"].items)) == (0, 2)
    assert second["wide.prototxt"].kind == "unchanged"

    unsaved = editor.open(GOOD, (root / "b.prototxt").as_uri())
    assert list(await scan(editor, second.values())) == ["wide.prototxt"]
    unsaved.close()
    assert len((await unsaved.ask("diagnostic")).items) == 2


async def test_the_configuration_is_reloaded_and_its_mistakes_are_shown(editor, tmp_path):
    await editor.hears(types.CLIENT_REGISTER_CAPABILITY)
    config = tmp_path / "shapelens.yaml"
    config.write_text(TALL)
    file = editor.open(GOOD, (tmp_path / "deep" / "net.prototxt").as_uri())
    assert "[1, 4, 20, 8]" in await file.hover('top: "|conv"')

    config.write_text(TALL + "phaze: train\n")  # with no word from the editor
    [mistake] = (await editor.hears(PUBLISH, lambda params: params.uri == config.as_uri())).diagnostics
    assert (mistake.range.start.line, "'phase'" in mistake.message) == (3, True)
    assert "[1, 4, 20, 8]" in await file.hover('top: "|conv"')

    config.unlink()
    event = types.FileEvent(config.as_uri(), types.FileChangeType.Deleted)
    editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    assert "[1, 4, 8, 8]" in await file.hover('top: "|conv"')
    assert not editor.heard[PUBLISH][-1].diagnostics


async def test_the_code_that_a_node_was_exported_from_is_a_related_location(editor, root):
    (root / "src").mkdir()
    (root / "src" / "net.py").write_text(CODE)
    file = editor.open(text_format.MessageToString(exported()))
    related = (await file.ask("diagnostic")).items[0].related_information
    lines = [one.location.range.start.line for one in related if one.location.uri.endswith("/src/net.py")]
    assert lines == [3, 2]
