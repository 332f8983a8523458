"""A net and its .caffemodel, through real servers."""

import pytest
from lsprotocol import types

from tests.commands import run, write
from tests.dialects.caffe.caffemodels import NET, caffemodel
from tests.headless.test_headless import headless
from tests.lsp.editor import started

OTHER = caffemodel(fc=[(10, 800), (10,)])


def graded(*wanted):
    return lambda diagnostics: [(found.code, found.severity) for found in diagnostics] == list(wanted)


@pytest.mark.asyncio
async def test_the_editor_follows_the_file_and_the_setting(tmp_path):
    async with started({}, root_uri=tmp_path.as_uri()) as editor:
        file = editor.open(NET, (tmp_path / "net.prototxt").as_uri())
        await file.published(graded())
        (tmp_path / "net.caffemodel").write_bytes(OTHER)  # with no word from the editor
        [found] = await file.published(graded(("weights-mismatch", 2)))
        assert "[10, 800]" in found.message
        (tmp_path / "net.caffemodel").write_bytes(caffemodel(fc=None))
        await file.published(graded(("untrained-layer", 4)))

        (tmp_path / "other.caffemodel").write_bytes(OTHER)
        settings = {"shapelens": {"weights": "other.caffemodel"}}
        editor.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
        await file.published(graded(("weights-mismatch", 1)))


@pytest.mark.parametrize(("args", "grade"), [([], "warning"), (["--weights", "a/net.caffemodel"], "error")])
def test_headless_equals_check(address, tmp_path, monkeypatch, args, grade):
    monkeypatch.chdir(tmp_path)
    write({"a/net.prototxt": NET, "a/net.caffemodel": OTHER})
    checked = run("check", *args)
    assert f"{grade}[weights-mismatch]" in checked.out
    assert headless(*args) == checked
    assert headless(*args, "--connect", str(address)) == checked
