"""Tried shapes, and the refresh after a shape is changed for good."""

from tests.lsp.editor import started
from tests.nets import conv, data, layer
from tests.repair.records.test_refresh import pooled

NET = data(1, 3, 8, 8) + conv("c", "data", 7) + layer("ReLU", "r", "nowhere")


async def tries(file, *inputs):
    return (await file.editor.ask("shapelens/setOptions", {"uri": file.uri, "inputs": list(inputs)}))["errors"]


async def test_only_the_errors_of_a_tried_shape_say_so():
    async with started({}) as editor:
        file = editor.open(NET)
        assert await tries(file, "data=1x3x2x2") == []
        found = await file.published(lambda found: any("tried" in each.message for each in found))
        found = [each for each in found if each.severity == 1]
        told = {each.code: each.message.endswith(" (only with the tried data=1,3,2,2)") for each in found}
        assert told == {"window-too-large": True, "undefined-name": False}


async def test_a_shape_whose_input_is_renamed_blocks_no_other():
    async with started({}) as editor:
        file = editor.open(NET)
        assert await tries(file, "data=1,3,9,9") == []
        file.apply(await file.ask("rename", 'top: "|data"', newName="image"))
        assert await tries(file, "data=1,3,9,9", "image=1,3,10,10") == []
        assert "[1, 8, 4, 4]" in await file.hover('top: "|c"')
        assert await tries(file, "other=1") != []


async def test_the_refresh_is_offered_on_the_edited_input():
    async with started({}) as editor:
        file = editor.open(pooled(2, 16).replace(" => ", "\n => "), "untitled:net.onnxtxt")
        assert not await file.actions("32] |x", only=["quickfix"])
        file.replace("32,32", "64,64")
        file.apply((await file.actions("64] |x", only=["quickfix"]))[0].edit)
        assert ("[1,4,64,64] x" in file.text, await file.published()) == (True, [])


async def test_the_status_names_a_tried_shape_that_no_longer_fits():
    async with started({}, initialization_options={"status": True}) as editor:
        file = editor.open(NET)
        assert await tries(file, "data=1x3x9x9") == []
        assert (await editor.hears("shapelens/status", lambda status: status["tried"]))["unfit"] == []
        file.apply(await file.ask("rename", 'top: "|data"', newName="image"))
        status = await editor.hears("shapelens/status", lambda status: status["version"] == file.version)
        assert status["unfit"] == ["data=1x3x9x9"]
