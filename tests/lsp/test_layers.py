"""Wiring by position, as an editor meets it."""

import pytest
import pytest_asyncio
from pygls.exceptions import JsonRpcException
from pytest_lsp import client_capabilities

from tests.layers import ROW, ROWS, below, conv, route, sections, shortcut, without
from tests.lsp.editor import started

pytestmark = pytest.mark.asyncio(loop_scope="module")

RESIDUAL = sections(conv(8, 3), conv(8), conv(8, 5), shortcut(-3), conv(4), route(-1, 3), conv(16))
DROPOUT = "[dropout]\n\n"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor():
    async with started(client_capabilities("visual-studio-code")) as editor:
        yield editor


async def renumberings(file, marked):
    return [action for action in await file.actions(marked) if action.title.startswith("Renumber")]


async def act(file, marked, title):
    file.apply(next(action for action in await file.actions(marked) if action.title == title).edit)


async def test_an_insertion_with_no_other_sign_is_renumbered_exactly(editor):
    file = editor.open(RESIDUAL, "untitled:silent.cfg")
    start = RESIDUAL.index(conv(8, 5))
    for offset, letter in enumerate(DROPOUT):
        file.splice(start + offset, start + offset, letter)
        await file.hints()
    file.replace("filters=16", "filters=32")
    found = await file.published(lambda found: len(found) == 2)
    assert [(one.code, file.under(one.range)) for one in found] == [("stale-index", "-3"), ("stale-index", "3")]

    stale = file.text
    [fix] = await renumberings(file, "from=|-3")
    file.apply(fix.edit)
    assert file.text == stale.replace("from=-3", "from=-4").replace("-1,3", "-1,4")
    assert await renumberings(file, "from=|-4") == []

    file.splice(0, len(file.text), stale)
    assert len(await renumberings(file, "from=|-3")) == 1
    file.replace(DROPOUT, "")
    assert await renumberings(file, "from=|-3") == []


async def test_a_deletion_is_renumbered_with_its_comments(editor):
    file = editor.open(ROWS, "untitled:deleted.yaml")
    file.replace("  - [-1, 1, SPPF, [64]]  # 5\n", "")
    [fix] = await renumberings(file, "[[8, |11]")
    file.apply(fix.edit)
    assert "[[-1, 4], 1, Concat, [1]]  # 9\n" in file.text
    assert "[[7, 10], 1, Detect, [nc]]  # 11\n" in file.text


async def test_a_row_typed_in_the_place_of_a_deleted_one_leaves_nothing_stale(editor):
    file = editor.open(ROWS, "untitled:replaced.yaml")
    file.replace("  - [-1, 1, SPPF, [64]]  # 5\n", "")
    await file.hints()
    file.replace("head:", ROW + "head:")
    assert await renumberings(file, "[[-1, |5]") == []


async def test_an_edit_that_mends_the_indices_makes_none_stale(editor):
    file = editor.open(below(ROWS, "# 3", ROW), "untitled:mending.yaml")
    file.replace(ROW, "")
    assert await renumberings(file, "[[8, |11]") == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_the_actions_keep_the_wiring(editor, line_end):
    text = ROWS.replace("\n", line_end)
    file = editor.open(text, f"untitled:actions{len(line_end)}.yaml")
    await act(file, "|SPPF", "Insert a row after row 5")
    assert "[[-1, 5], 1, Concat, [1]]  # 11" in file.text
    assert "[[9, 12], 1, Detect, [nc]]  # 13" in file.text
    assert file.text.count(line_end) == ROWS.count("\n") + 1
    assert await renumberings(file, "[[-1, |5]") == []
    await act(file, "|nn.Identity", "Delete row 6")
    assert file.text == text
    await act(file, "|SPPF", "Insert a row after row 5, for all that read it")
    assert "[[-1, 6], 1, Concat" in file.text


async def test_deleting_a_section_hands_its_readers_the_one_before(editor):
    file = editor.open(RESIDUAL, "untitled:actions.cfg")
    await act(file, "[short|cut]", "Delete layer 3")
    assert file.text == RESIDUAL.replace(shortcut(-3), "").replace("-1,3", "-1,2")


async def test_an_index_shows_and_leads_to_its_layer(editor):
    file = editor.open(without(ROWS, "nc: 3"), "untitled:visible.yaml")
    labels = [hint.label for hint in await file.hints()]
    assert (labels[5], labels[-1]) == ("#5 float32[1, 64, 80, 80]", "#12")
    hover = await file.hover("[[-1, |5]")
    assert "SPPF" in hover
    assert "float32[1, 64, 80, 80]" in hover
    assert file.under((await file.ask("definition", "[[-1, |5]")).range) == "SPPF"
    for marked in ("[[-1, |5]", "SP|PF"):
        found = await file.ask("references", marked, context={"includeDeclaration": True})
        assert [file.under(place.range) for place in found] == ["SPPF", "-1", "5"]
    with pytest.raises(JsonRpcException, match="goes by its position"):
        await file.ask("rename", "[[-1, |5]", newName="6")


async def test_completion_of_an_index_shows_the_earlier_layers(editor):
    file = editor.open(RESIDUAL, "untitled:completion.cfg")
    absolute = (await file.ask("completion", "layers=-1,|3")).items
    assert [item.label for item in absolute] == ["-1", "4", "3", "2", "1", "0"]
    assert absolute[2].detail == "shortcut float32[1, 8, 64, 64]"
    assert [item.label for item in (await file.ask("completion", "from=-|3")).items] == ["-1", "-2", "-3"]
    rows = editor.open(ROWS.replace("[-1, 2]", "[-1, ]"), "untitled:completion.yaml")
    assert [item.label for item in (await rows.ask("completion", "[[-1, |]")).items][:3] == ["-1", "6", "5"]
