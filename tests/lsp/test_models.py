"""Binary models as text in an editor: reading, saving, resizing, and the code that they were exported from."""

import os

import numpy as np
import onnx
import pytest
import pytest_asyncio
from lsprotocol import types
from onnx import numpy_helper, parser
from pygls.exceptions import JsonRpcException

from shapelens.lsp.wire import converter
from tests.cli.test_origins import CODE, exported
from tests.lsp.editor import started

pytestmark = pytest.mark.asyncio(loop_scope="module")

FROZEN = """<ir_version: 8, opset_import: ["": 17]>
net (float[1, 4, 50] x) => (float[1, 30] y) <int64[2] to = {1, 200}> { flat = Reshape(x, to) y = MatMul(flat, w) }"""
WEIGHT = np.random.default_rng(0).random((200, 30), np.float32)
DECLARED = ',\n  float[200, 30] w = ["length": "24000"]'


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("my (models)")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor(root):
    (root / "src").mkdir()
    (root / "src/net.py").write_text(CODE)
    async with started({}, root_uri=root.as_uri()) as editor:
        yield editor


@pytest.fixture
def path(root, tmp_path):
    model = parser.parse_model(FROZEN)
    model.graph.initializer.append(numpy_helper.from_array(WEIGHT, "w"))
    onnx.save(model, path := root / f"{tmp_path.name}.onnx")
    return path


def text_uri(path):
    return f"shapelens-dump:{path.as_uri().removeprefix('file://')}.onnxtxt"


async def opened(editor, path):
    model = await editor.ask("shapelens/readModel", {"uri": text_uri(path)})
    return editor.open(model["text"], text_uri(path)), model["stamp"]


async def save(file, stamp):
    return (await file.editor.ask("shapelens/saveModel", {"uri": file.uri, "text": file.text, "stamp": stamp}))["stamp"]


async def resized(file, **asked):
    answer = await file.editor.ask("shapelens/resize", {"uri": file.uri, **asked})
    edits = converter().structure(answer["edits"], list[types.TextEdit])
    file.apply(types.WorkspaceEdit(changes={file.uri: edits}))
    return answer["errors"]


async def test_a_resized_model_is_saved_with_its_weights_again_and_again(editor, path):
    file, stamp = await opened(editor, path)
    assert "  flat = Reshape (x, to)\n" in file.text
    for batch in (3, 5):
        assert await resized(file, inputs=[f"x={batch},4,50"]) == []
        stamp = await save(file, stamp)
        model = onnx.load(path)
        onnx.checker.check_model(model, full_check=True)
        assert model.graph.output[0].type.tensor_type.shape.dim[0].dim_value == batch
        assert np.array_equal(numpy_helper.to_array(model.graph.initializer[1]), WEIGHT)


@pytest.mark.parametrize(
    ("inputs", "reason"), [(["x=1,4,60"], "at 'y'"), (["z=1"], "'z'"), (["x=1,4"], "3 dims"), ([], "new shape")]
)
async def test_a_resize_that_cannot_be_made_says_why(editor, path, inputs, reason):
    file, _ = await opened(editor, path)
    [error] = await resized(file, inputs=inputs)
    assert reason in error
    assert file.version == 1


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (DECLARED, "", "the weight 'w' would be lost"),
        (DECLARED, ", float[1] w = {0}", "the weight 'w' would be lost"),
        ("] w =", "] v =", "the weight 'v' has no data"),
        ("[200, 30] w", "[200, 31] w", r"float32\[200, 30\] in the model"),
        ("(x, to)", "(x, to", "line"),
    ],
)
async def test_a_save_that_would_lose_something_is_refused(editor, path, old, new, reason):
    before, (file, stamp) = path.read_bytes(), await opened(editor, path)
    file.replace(old, new)
    with pytest.raises(JsonRpcException, match=reason):
        await save(file, stamp)
    assert path.read_bytes() == before


async def test_a_constant_that_the_text_holds_may_be_deleted(editor, path):
    file, stamp = await opened(editor, path)
    file.replace("int64[2] to = {1, 200},", "")
    file.replace("Reshape (x, to)", "Flatten (x)")
    await save(file, stamp)
    assert [weight.name for weight in onnx.load(path).graph.initializer] == ["w"]


async def test_a_weight_that_is_typed_in_can_be_saved_twice(editor, path):
    file, stamp = await opened(editor, path)
    file.replace('["length": "24000"]', f"{{{', '.join(['2'] * WEIGHT.size)}}}")
    await save(file, await save(file, stamp))
    assert (numpy_helper.to_array(onnx.load(path).graph.initializer[1]) == 2).all()


async def test_a_model_that_changed_on_disk_is_not_overwritten(editor, path):
    file, stamp = await opened(editor, path)
    retrained = path.read_bytes().replace(WEIGHT.tobytes(), (WEIGHT + 1).tobytes())
    path.write_bytes(retrained)
    os.utime(path, (1, 1))
    file.replace("net", "other")
    with pytest.raises(JsonRpcException, match="changed on disk"):
        await save(file, stamp)
    assert path.read_bytes() == retrained


async def test_a_tensorflow_graph_is_read_only(editor, root):
    (path := root / "frozen.pb").write_bytes(data := b"\n\x10\n\x01x\x12\x0bPlaceholder")
    model = await editor.ask("shapelens/readModel", {"uri": path.as_uri()})
    assert 'op: "Placeholder"' in model["text"]
    assert not model["writable"]
    with pytest.raises(JsonRpcException, match="cannot be written"):
        await editor.ask("shapelens/saveModel", {"uri": path.as_uri(), "text": model["text"], "stamp": model["stamp"]})
    assert path.read_bytes() == data


async def test_a_damaged_model_is_refused_with_the_cause(editor, path):
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(JsonRpcException, match="truncated"):
        await opened(editor, path)


async def test_hover_and_errors_lead_to_the_exporting_line_of_an_edited_model(editor, root, path):
    onnx.save(exported(), path)
    file, _ = await opened(editor, path)
    file.replace("[join] y", "extra = Relu (x)\n  [renamed] y")
    code = (root / "src/net.py").as_uri()
    assert f"[`net.py:4: return cat([x, x, p], 1)`]({code}#L4)" in await file.hover("Con|cat")
    assert "Exported" not in await file.hover("Re|lu")
    found = (await file.published())[0]
    assert code in [related.location.uri for related in found.related_information]


async def test_the_graph_has_the_origins_that_only_the_binary_records(editor, path):
    onnx.save(exported(), path)
    file, _ = await opened(editor, path)
    assert "net.py:4" in str(await editor.ask("shapelens/overview", {"uri": file.uri}))


async def test_code_outside_the_workspace_is_named_but_not_linked(editor, path, tmp_path):
    (outside := tmp_path / "outside.py").write_text(CODE)
    onnx.save(exported(str(outside)), path)
    file, _ = await opened(editor, path)
    assert "Exported from `outside.py:4: " in await file.hover("Con|cat")


async def test_the_tcp_server_opens_no_model(raw, path):
    onnx.save(exported(), path)
    raw.greet()
    for method in ("shapelens/readModel", "shapelens/saveModel"):
        answer = raw.ask(method, {"uri": text_uri(path), "text": "", "stamp": ""})
        assert answer["error"]["code"] == types.ErrorCodes.MethodNotFound
    raw.open(text_uri(path), "net (float[1] x) => (float[1] y) {\n[join] y = Relu (x)\n}")
    hover = raw.hover(text_uri(path), 1, 13)["result"]["contents"]["value"]
    assert "Relu" in hover
    assert "Exported" not in hover
