"""YOLO files, and other programs' files of the same suffixes, in an editor."""

import pytest
from lsprotocol import types

from tests.dialects.darknet.nets import cfg
from tests.dialects.yolo.nets import model
from tests.lsp.editor import started
from tests.lsp.test_custom_operators import CREATES


async def test_a_rule_by_likeness_is_added_and_takes_effect(tmp_path):
    async with started(CREATES, root_uri=tmp_path.as_uri()) as editor:
        for like, row, size in (("Conv", "Wave, [16, 3, 2]", 320), ("C2f", "Ripple, [16, True]", 640)):
            name = row.partition(",")[0]
            (tmp_path / "shapelens.yaml").unlink(missing_ok=True)
            file = editor.open(model(row), (tmp_path / f"{name}.yaml").as_uri())
            actions = [one for one in await file.actions(f"|{name}") if one.title.startswith("Add a rule")]
            offered = {one.title.rpartition(": ")[2]: one for one in actions}
            assert list(offered) == ["keeps its shape", "like Conv", "like C2f"]
            (tmp_path / "shapelens.yaml").write_text(offered[f"like {like}"].edit.document_changes[1].edits[0].new_text)
            editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([]))
            await file.published(lambda diagnostics: not diagnostics)
            assert f"float32[1, 16, {size}, {size}]" in await file.hover(f"|{name}")


@pytest.mark.parametrize(
    ("name", "foreign", "graph"),
    [
        ("a.yaml", "steps {\n  run:   1\n      }\n", model("Conv, [8, 3, 0]")),
        ("a.yml", "", model("Conv, [8, 3, 0]")),
        ("a.cfg", "[flake8]\nignore = {'\n", cfg("conv filters=4", "route layers=-9")),
    ],
)
async def test_a_foreign_file_is_left_alone_until_it_holds_a_graph(tmp_path, name, foreign, graph):
    async with started({}) as editor:
        file = editor.open(foreign, (tmp_path / name).as_uri())
        assert await file.published() == []
        assert not await file.hints()
        assert not await file.ask("foldingRange")
        assert not await file.ask("codeLens")
        assert not await file.ask("formatting", options={"tabSize": 2, "insertSpaces": True})
        file.splice(0, len(foreign), graph)
        assert types.DiagnosticSeverity.Error in [found.severity for found in await file.published()]
        file.splice(0, len(graph), foreign)
        assert await file.published() == []
