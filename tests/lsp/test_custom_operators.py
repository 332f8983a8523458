"""From an unknown operator to a rule, as someone in an editor gets there."""

from lsprotocol import types

from tests.commands import GOOD
from tests.lsp.editor import started

CREATES = {"workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}}}
NET = GOOD + "".join(f'layer {{ name: "{op}" type: "{op}" bottom: "join" top: "{op}" }}\n' for op in ("Warp", "Blur"))


async def test_a_starting_rule_is_added_and_takes_effect(tmp_path):
    config = tmp_path / "shapelens.yaml"
    async with started(CREATES, root_uri=tmp_path.as_uri()) as editor:
        file = editor.open(NET, (tmp_path / "models" / "net.prototxt").as_uri())
        [action] = await file.actions('type: "|Warp')
        created, filled = action.edit.document_changes
        assert (action.title, created.uri) == ("Add a rule for 'Warp' to a new shapelens.yaml", config.as_uri())
        config.write_text("# ours\n" + filled.edits[0].new_text)
        editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([]))
        await file.published(lambda diagnostics: len(diagnostics) == 1)
        hover = await file.hover('type: "|Warp')
        assert "float32[1, 7, 8, 8]" in hover
        assert "By your rule" in hover
        assert "is a guess" in hover
        [action] = await file.actions('type: "|Blur')
        [edit] = action.edit.changes[config.as_uri()]
        assert (edit.range.start.line, edit.new_text.split()[:2]) == (1, [":", "Blur:"])


def test_a_remote_client_gets_no_such_action(raw, tmp_path):
    (tmp_path / "shapelens.yaml").write_text("phase: test\n")
    uri, lines = (tmp_path / "net.prototxt").as_uri(), NET.count("\n")
    raw.greet(CREATES)
    raw.open(uri, NET)
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": lines, "character": 0}}
    params = {"textDocument": {"uri": uri}, "range": whole, "context": {"diagnostics": []}}
    assert raw.ask("textDocument/codeAction", params)["result"] == []


async def test_a_rule_goes_once_into_the_unsaved_file_and_is_assumed_until_edited(tmp_path):
    (tmp_path / "shapelens.yaml").write_text("phase: test\n")
    async with started(CREATES | {"window": {"showDocument": {"support": True}}}) as editor:
        file = editor.open(NET, (tmp_path / "net.prototxt").as_uri())
        config = editor.open("# not saved\n# yet\nphase: train\n", (tmp_path / "shapelens.yaml").as_uri())
        await config.published()
        [action] = await file.actions('type: "|Warp')
        assert action.edit.document_changes[0].text_document.version == config.version
        config.apply(action.edit)
        assert await config.published() == []
        assert not await file.actions('type: "|Warp')
        assert config.text.startswith("# not saved\n# yet\nphase: train\noperators:\n  Warp:\n")
        command = {"command": action.command.command, "arguments": action.command.arguments}
        await editor.ask(types.WORKSPACE_EXECUTE_COMMAND, command)
        shown = await editor.hears(types.WINDOW_SHOW_DOCUMENT)
        assert (shown.uri, config.span(shown.selection)[0]) == (config.uri, config.text.index("Warp"))
        assert "is a guess" in await file.hover('type: "|Warp')
        config.replace("outputs:\n      - [n, c,", "outputs:\n      - [n, 2 * c,")
        assert await config.published() == []
        hover = await file.hover('type: "|Warp')
        assert ("float32[1, 14, 8, 8]" in hover, "is a guess" in hover) == (True, False)
