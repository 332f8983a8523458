"""`shapelens.yaml` while it is typed."""

import pytest

from tests.commands import GOOD
from tests.lsp.editor import PUBLISH, started

TALL = "overrides:\n  - files: '*.prototxt'\n    inputs:\n      data: [1, 3, 20, 8]\n"
WARP = GOOD + 'layer { name: "w" type: "Warp" bottom: "join" top: "w" }\n'


def typed(editor, folder, text):
    (folder / "shapelens.yaml").touch()
    return editor.open(text, (folder / "shapelens.yaml").as_uri())


async def test_it_takes_effect_unsaved_and_a_mistake_shows_at_once(tmp_path):
    async with started({}) as editor:
        file, config = editor.open(GOOD, (tmp_path / "net.prototxt").as_uri()), typed(editor, tmp_path, TALL)
        assert await config.published() == []
        assert "[1, 4, 20, 8]" in await file.hover('top: "|conv"')
        config.replace("inputs", "imputs")
        [mistake] = await config.published()
        assert (mistake.range.start.line, "'inputs'" in mistake.message) == (2, True)
        assert "[1, 4, 20, 8]" in await file.hover('top: "|conv"')
        config.close()
        assert "[1, 4, 8, 8]" in await file.hover('top: "|conv"')
        assert not [params for params in editor.heard[PUBLISH] if params.uri == config.uri][-1].diagnostics


@pytest.mark.parametrize("is_open", [True, False])
@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [(TALL.replace("data", "daat"), "daat", "data"), ("operators:\n  Warp: {like: Relu}\n", "Relu", "ReLU")],
)
async def test_what_no_graph_bears_out(tmp_path, is_open, text, wrong, right):
    async with started({}) as editor:
        if is_open:
            editor.open(WARP, (tmp_path / "net.prototxt").as_uri())
        else:
            (tmp_path / "net.prototxt").write_text(WARP)
        config = typed(editor, tmp_path, text)
        [mistake] = await config.published()
        assert (config.under(mistake.range), f"'{right}'?" in mistake.message) == (wrong, True)
        config.replace(wrong, right)
        assert await config.published() == []


async def test_an_input_that_one_of_the_graphs_has_is_no_mistake(tmp_path):
    (tmp_path / "a.prototxt").write_text(GOOD.replace('"data"', '"image"'))
    (tmp_path / "b.prototxt").write_text(GOOD)
    async with started({}) as editor:
        assert await typed(editor, tmp_path, TALL).published() == []
