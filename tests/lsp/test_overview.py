import pytest_asyncio
from pytest_lsp import client_capabilities

from tests.commands import GOOD
from tests.ide.samples import BRANCHES
from tests.lsp.editor import started


@pytest_asyncio.fixture
async def editor():
    async with started(client_capabilities("visual-studio-code")) as editor:
        yield editor


async def ask(editor, file, marked, **more):
    return await editor.ask("shapelens/overview", {"uri": file.uri, "position": file.at(marked), **more})


async def test_a_graph_is_sent_again_only_after_a_change(editor):
    file = editor.open(GOOD)
    first = await ask(editor, file, 'name: "|join"')
    join = first["graph"]["nodes"][first["selected"]]
    assert dict(zip(("line", "character"), join["at"], strict=True)) == file.at('|name: "join"')
    moved = await ask(editor, file, 'name: "|conv"', drawn=first["key"])
    assert (moved["graph"], first["graph"]["nodes"][moved["selected"]]["name"]) == (None, "conv")
    file.replace("pad: 1", "pad: 0")
    edited = await ask(editor, file, 'name: "|conv"', drawn=first["key"])
    assert (edited["version"], edited["graph"]["problems"][0]["severity"]) == (2, "error")


async def test_the_cursor_leads_into_a_branch(editor):
    file = editor.open(BRANCHES)
    main = await editor.ask("shapelens/overview", {"uri": file.uri})
    inner = await ask(editor, file, '"|Relu', drawn=main["key"])
    assert inner["graph"]["name"] != main["graph"]["name"]
    assert inner["graph"]["nodes"][inner["selected"]]["op"] == "Relu"
