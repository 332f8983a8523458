"""A model repository, through real servers."""

import pytest
import pytest_asyncio

from tests.commands import run, write
from tests.dialects.triton.support import CLEANER, CONFIG, ENSEMBLE, RELU, REPOSITORY, model
from tests.headless.test_headless import headless
from tests.lsp.editor import PUBLISH, started
from tests.lsp.raw import listening

WIDER = model("float[n, 4] x", "float[n, 8] y", "y = Concat<axis = 1>(x, x)")
in_a_loop = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    root = tmp_path / "my models"
    root.mkdir()
    monkeypatch.chdir(root)
    write(REPOSITORY)
    return root


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor():
    async with started({}) as editor:
        yield editor


def opened(editor, root, name, text):
    return editor.open(text, (root / name / "config.pbtxt").as_uri())


@in_a_loop
async def test_a_new_model_refreshes_its_config(editor, root):
    file = opened(editor, root, "m", CONFIG)
    assert await file.published() == []
    write({"m/1/model.onnx": WIDER})
    assert [one.code for one in await file.published(bool)] == ["model-mismatch"]
    editor.heard[PUBLISH].clear()
    write({"m/2/model.onnx": RELU})
    assert await file.published(lambda found: not found) == []


@in_a_loop
async def test_an_unsaved_member_counts_until_it_is_closed(editor, root):
    ensemble, member = opened(editor, root, "all", ENSEMBLE), opened(editor, root, "cleaner", CLEANER)
    assert await ensemble.published() == []
    member.replace("[4]", "[6]")
    assert (await ensemble.published(bool))[0].code == "ensemble-mismatch"
    assert "float32[batch, 6]" in await ensemble.hover('"y" value: "mid|dle"')
    editor.heard[PUBLISH].clear()
    member.close()
    assert await ensemble.published(lambda found: not found) == []


@in_a_loop
async def test_an_ensemble_is_a_graph_that_leads_into_its_members(editor, root):
    file = opened(editor, root, "all", ENSEMBLE)
    places = [await file.ask("definition", marked) for marked in ('model_name: "|m"', "key: '|y'")]
    uri = (root / "m" / "config.pbtxt").as_uri()
    assert [(place.uri, place.range.start.line) for place in places] == [(uri, 0), (uri, 7)]
    assert "onnxruntime" in await file.hover('model_name: "|m"')
    graph = await editor.ask("shapelens/graph", {"uri": file.uri})
    assert {edge["name"]: edge["shape"] for edge in graph["edges"]} == dict.fromkeys(
        ("raw", "middle", "result"), "float32[batch, 4]"
    )
    assert [item.label for item in (await file.ask("completion", "key: '|y'")).items] == ["y"]


@in_a_loop
async def test_completion_offers_fields_and_whole_entries(editor, root):
    file = opened(editor, root, "m", "max_batch_size: 2\n\noutput [  ]\n")
    labels = [item.label for item in (await file.ask("completion", "2\n|\n")).items]
    assert labels[0] == 'input { name: "x" data_type: TYPE_FP32 dims: [4] }'
    assert "dynamic_batching" in labels
    [item] = (await file.ask("completion", "[ | ]")).items
    assert item.text_edit.new_text == '{ name: "y" data_type: TYPE_FP32 dims: [4] }'


@in_a_loop
async def test_an_empty_config_offers_to_write_itself(editor, root):
    file = opened(editor, root, "m", "")
    file.apply((await file.actions("|"))[0].edit)
    assert 'name: "y"' in file.text
    assert await file.published() == []


@in_a_loop
async def test_an_unopened_config_follows_its_model(root):
    async with started({"textDocument": {"diagnostic": {}}}, root_uri=root.as_uri()) as editor:
        first = await editor.ask("workspace/diagnostic", {"previousResultIds": []})
        write({"m/1/model.onnx": WIDER})
        known = [{"uri": item.uri, "value": item.result_id} for item in first.items]
        second = await editor.ask("workspace/diagnostic", {"previousResultIds": known})
    changed = {item.uri: len(item.items) for item in second.items if item.kind == "full"}
    assert changed == {(root / "m" / "config.pbtxt").as_uri(): 1}


def test_headless_equals_check():
    write({"m/1/model.onnx": WIDER, "cleaner/config.pbtxt": CLEANER.replace("[ 4 ]", "[ 3 ]")})
    checked = run("check", "--format", "json")
    assert {one["code"] for file in checked.files for one in file["diagnostics"]} == {
        "model-mismatch",
        "ensemble-mismatch",
    }
    assert headless("--format", "json") == checked
    with listening() as address:
        assert headless("--format", "json", "--connect", str(address)) == checked


def test_a_remote_server_reads_nothing_by_itself(monkeypatch):
    write({"m/1/model.onnx": WIDER})
    monkeypatch.setattr("shapelens.neighbours.disk.Disk.answer", lambda *_: None)  # in the client alone
    with listening() as address:
        [file] = headless("m/config.pbtxt", "--format", "json", "--connect", str(address)).files
    assert [one["code"] for one in file["diagnostics"]] == ["not-checked"]
