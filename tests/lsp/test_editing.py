"""A client that is pushed its diagnostics, and has the extension's options."""

import asyncio

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import client_capabilities

from tests.commands import BAD, GOOD
from tests.ide.samples import CAFFE, NETWORKS, RECIPE
from tests.lsp.editor import PUBLISH, started
from tests.nets import hourglass, residual

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor():
    capabilities = client_capabilities("visual-studio-code")
    capabilities.workspace.inlay_hint = types.InlayHintWorkspaceClientCapabilities(refresh_support=True)
    async with started(capabilities, initialization_options={"status": True, "commands": True}) as editor:
        yield editor


def configure(editor, **settings):
    editor.workspace_did_change_configuration(types.DidChangeConfigurationParams({"shapelens": settings}))


async def test_the_whole_loop(editor):
    file = editor.open(GOOD)
    assert await file.published() == []
    assert "float32[1, 4, 8, 8]" in await file.hover('top: "co|nv"')

    file.replace("pad: 1", "pad: 0")
    error, cause = await file.published(lambda found: len(found) == 2)
    assert (error.code, error.severity, file.under(error.range)) == ("shape-mismatch", 1, 'bottom: "conv"')
    assert (cause.severity, file.under(cause.range)) == (3, "pad: 0")
    assert error.related_information[0].location.range == cause.range
    first = next(params for params in editor.heard[PUBLISH] if (params.uri, params.version) == (file.uri, 2))
    assert [found.code for found in first.diagnostics] == ["shape-mismatch"]

    fixes = await file.actions('bottom: "|conv" top: "join"')
    assert [fix.title for fix in await file.actions("pad: |0")] == [fix.title for fix in fixes]
    assert (fixes[0].kind, fixes[0].data, fixes[0].is_preferred) == ("quickfix", {"safe": True}, True)
    assert fixes[0].edit.document_changes[0].text_document.version == file.version
    file.apply(fixes[0].edit)
    assert file.text == GOOD
    assert await file.published() == []


HALVED = """<ir_version: 8, opset_import: ["" : 17]>
g (float[height, 2] x) => (float[?, ?] y) <int64[2] wide = {-1, 8}, int64[2] narrow = {-1, 2}> {
  folded = Reshape(x, wide)
  back = Reshape(folded, narrow)
  y = Relu(back)
}
"""


async def test_an_input_tells_the_sizes_that_the_graph_accepts(editor):
    file = editor.open(hourglass(32))
    assert "height must be a multiple of 4" in await file.hover('top: "da|ta"')
    assert "multiple " not in await file.hover('top: "do|wn0"')
    assert any("height must be a multiple of 4" in lens.command.title for lens in await file.ask("codeLens"))


async def test_the_sizes_lens_of_a_large_graph_waits_until_it_is_resolved(editor):
    file = editor.open(residual(*[1] * 60))
    (lens,) = (lens for lens in await file.ask("codeLens") if lens.command is None)
    assert "channels must be 8" in (await editor.code_lens_resolve_async(lens)).command.title


async def test_hints_and_hover_simplify_dims_under_the_requirements(editor):
    file = editor.open(HALVED)
    assert "float32[height, 2]" in await file.hover("(|back)")
    assert "float32[height, 2]" in [hint.label for hint in await file.hints()]


async def test_a_misspelt_name_far_up_a_large_graph_is_published_and_mended(editor):
    file = editor.open(residual(*[1] * 300))
    assert await file.published() == []
    file.replace('bottom: "res3_a"', 'bottom: "res3_aa"')
    assert [found.code for found in await file.published()] == ["undefined-name"]
    assert "float32[1, 8, 32, 32]" in await file.hover('top: "res|299"')
    assert [fix.title for fix in await file.actions('bottom: "res3_|aa"')] == ["Change to 'res3_a'"]


@pytest.mark.parametrize(("text", "shape", "use"), NETWORKS.values(), ids=NETWORKS)
async def test_every_feature_answers_in_each_dialect(editor, text, shape, use):
    file = editor.open(text)
    assert shape in await file.hover(use)
    assert shape in [hint.label for hint in await file.hints()]
    assert any(shape in symbol.detail for symbol in await file.ask("documentSymbol"))
    assert shape in [item.detail for item in (await file.ask("completion", use)).items]
    name = file.under((await file.ask("definition", use)).range)
    assert (await file.ask("prepareRename", use)).placeholder == name
    uses = await file.ask("references", use, context={"includeDeclaration": False})
    assert {file.under(found.range) for found in uses} == {name}
    assert len(await file.ask("documentHighlight", use)) == len(uses) + 1
    assert file.under((await file.ask("selectionRange", positions=[file.at(use)]))[0].range) == name
    assert "multiply-adds" in (await file.ask("codeLens"))[0].command.title
    graph = await editor.ask("shapelens/graph", {"uri": file.uri, "position": file.at(use)})
    assert shape in [edge["shape"] for edge in graph["edges"] if edge["target"] == graph["selected"]]


async def test_folding_formatting_and_rename(editor):
    file = editor.open(CAFFE)
    assert [(fold.start_line, fold.end_line) for fold in await file.ask("foldingRange")] == [(1, 9), (6, 8)]
    edits = await file.ask("formatting", options={"tabSize": 4, "insertSpaces": True})
    file.apply(types.WorkspaceEdit({file.uri: edits}))
    assert "\n    convolution_param {\n        num_output: 4\n" in file.text
    with pytest.raises(JsonRpcException, match="already named 'data'"):
        await file.ask("rename", 'top: "|conv"', newName="data")
    file.apply(await file.ask("rename", 'top: "|conv"', newName="c"))
    assert "float32[1, 4, 6, 6]" in await file.hover('bottom: "|c"')


async def test_an_operator_is_documented_when_selected(editor):
    file = editor.open(CAFFE)
    [item] = [item for item in (await file.ask("completion", '"Re|LU"')).items if item.label == "Pooling"]
    assert file.under(item.text_edit.range) == "ReLU"
    assert (await editor.completion_item_resolve_async(item)).documentation.value


async def test_recorded_shapes_are_refreshed(editor):
    file = editor.open(RECIPE)
    assert [action.kind for action in await file.actions('name: "|conv"')] == ["refactor.rewrite"]
    [action] = await file.actions('name: "|data"', only=["source"])
    assert action.title == "Refresh recorded shapes"
    file.apply(action.edit)
    assert file.text.count("shape {") == 4
    assert not await file.actions('name: "|conv"', triggerKind=1)


async def test_a_tried_shape_shows_everywhere_until_cleared(editor):
    file = editor.open(CAFFE)
    lens = (await file.ask("codeLens"))[-1].command
    assert (lens.command, list(lens.arguments)) == ("shapelens.tryInput", [file.uri, "data", "data=1,3,8,8"])
    editor.heard.clear()
    assert await editor.ask("shapelens/setOptions", {"uri": file.uri, "inputs": ["data=1,3,2,2"]}) == {"errors": []}
    assert (await file.published(bool))[0].code == "window-too-large"
    await editor.hears(types.WORKSPACE_INLAY_HINT_REFRESH)
    await editor.hears(types.WORKSPACE_CODE_LENS_REFRESH)
    assert await editor.hears("shapelens/status", lambda status: status["tried"]) == {
        "uri": file.uri,
        "version": 1,
        "dialect": "caffe",
        "phase": "test",
        "scale": None,
        "scales": [],
        "errors": 1,
        "warnings": 0,
        "tried": ["data=1,3,2,2"],
        "unfit": [],
        "inputs": [{"name": "data", "shape": "float32[1, 3, 2, 2]", "spec": "data=1,3,2,2"}],
    }
    for wrong, word in (
        ({"inputs": ["dta=1"]}, "'data'"),
        ({"inputs": ["data=-1"]}, "negative"),
        ({"phase": 3}, "phase"),
    ):
        [error] = (await editor.ask("shapelens/setOptions", {"uri": file.uri, **wrong}))["errors"]
        assert word in error
        assert "[1, 3, 2, 2]" in await file.hover('top: "|data"')
    await editor.ask("shapelens/setOptions", {"uri": file.uri, "inputs": []})
    assert "[1, 3, 8, 8]" in await file.hover('top: "|data"')


async def test_settings_apply_at_once(editor):
    file = editor.open(CAFFE)
    configure(editor, inputs=["data=5,3,8,8", "absent=1"], phase="trian", inlayHints=False, codeLens=False)
    assert "[5, 4, 6, 6]" in await file.hover('top: "|conv"')
    assert not await file.hints()
    assert not await file.ask("codeLens")
    assert "did you mean 'train'" in (await editor.hears(types.WINDOW_SHOW_MESSAGE)).message

    editor.heard.clear()
    editor.set_configuration({"inputs": None}, section="shapelens")
    editor.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    await editor.hears(types.WORKSPACE_INLAY_HINT_REFRESH)
    assert "float32[1, 4, 6, 6]" in [hint.label for hint in await file.hints()]


async def test_the_graph_names_its_version_and_lights_the_cause(editor):
    file = editor.open(GOOD)
    file.replace("pad: 1", "pad: 0")
    graph = await editor.ask("shapelens/graph", {"uri": file.uri, "limit": 3})
    assert (graph["version"], graph["total"], len(graph["nodes"]), graph["selected"]) == (2, 4, 3, None)
    join = graph["nodes"][-1]
    assert (join["id"], join["severity"], join["suspect"]) == ("operator:join", "error", True)
    assert join["selectionRange"]["start"] == file.at('|name: "join"')


async def test_closing_clears_the_diagnostics(editor):
    file = editor.open(BAD)
    await file.published(bool)
    file.close()
    await editor.hears(PUBLISH, lambda params: params.uri == file.uri and not params.diagnostics)
    assert await file.ask("hover", 'top: "|conv"') is None


async def test_long_work_leaves_room_and_can_be_overtaken(editor):
    small = editor.open(CAFFE)
    await small.published()
    large = editor.open(
        CAFFE + "".join(f'layer {{ name: "n{n}" type: "ReLU" bottom: "out" top: "t{n}" }}\n' for n in range(8000))
    )
    params = types.HoverParams(types.TextDocumentIdentifier(large.uri), types.Position(4, 12))
    outdated, cancelled = (
        asyncio.wrap_future(editor.protocol.send_request("textDocument/hover", params, msg_id=name)) for name in "ab"
    )
    editor.cancel_request(types.CancelParams("b"))
    large.splice(0, 0, "\n")
    assert "float32" in await small.hover('top: "|conv"')
    assert not outdated.done()
    errors = await asyncio.gather(outdated, cancelled, return_exceptions=True)
    assert [error.code for error in errors] == [-32801, -32800]
    assert await large.published() == []
    assert [params.version for params in editor.heard[PUBLISH] if params.uri == large.uri] == [2]
    totals = (await large.ask("codeLens"))[0]
    assert totals.command is None
    assert (await editor.code_lens_resolve_async(totals)).command.title.startswith("8,003 layers")
    large.close()


async def test_a_tried_symbol_leaves_the_contract_whole(editor, tmp_path):
    (tmp_path / "shapelens.yaml").write_text("overrides: [{files: g.onnxtxt, contract: {sizes: {n: 1..5}}}]")
    text = '<ir_version: 8, opset_import: ["" : 18]>\ng (float[n] a, float[4] b) => (float[?] y) { y = Add (a, b) }'
    file = editor.open(text, uri=(tmp_path / "g.onnxtxt").as_uri())

    async def has_errors(*codes):
        await file.published(lambda said: {d.code for d in said if d.severity == 1} == set(codes))

    await has_errors("contract-violation")
    assert await editor.ask("shapelens/setOptions", {"uri": file.uri, "inputs": ["n=3"]}) == {"errors": []}
    await has_errors("contract-violation", "shape-mismatch")
    answer = await editor.ask("shapelens/setOptions", {"uri": file.uri, "dims": ["m=3"]})
    assert "no input has a dim named 'm'" in answer["errors"][0]
