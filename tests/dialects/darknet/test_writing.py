"""Fixes, and help for someone who types."""

import pytest

from shapelens.ide.completion import complete
from shapelens.ide.folding import folds
from shapelens.ide.formatting import formatted
from shapelens.ide.hover import hover
from shapelens.ide.markup import Markup
from shapelens.ide.navigation import definition
from shapelens.ide.outline import outline
from shapelens.text.edits import apply
from tests.dialects.darknet.nets import BROKEN, DETECTOR, cfg
from tests.drawn import analyse, edited, errors
from tests.ide.samples import at, indexed, line_of


def mended(text):
    analysis = analyse(text)
    (error,) = errors(analysis)
    return edited(analysis, error.fixes[0].edits)


def test_one_fix_mends_every_head():
    assert mended(BROKEN) == BROKEN.replace("filters=255", "filters=21")
    assert "before 2 heads, first on" in errors(analyse(BROKEN))[0].fixes[0].title


def test_a_sound_head_is_left_alone():
    text = DETECTOR.replace("mask=3,4,5", "mask=4,5")
    assert mended(text) == text.replace("filters=255", "filters=170", 1)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("size=4 pad=1", "size=3 pad=1"),
        ("size=3 pad=0", "size=3 pad=1"),
        ("size=3", "size=3 pad=1"),
        ("size=3 pad=1 stride=2#half", "size=3 pad=1 stride=1#half"),
    ],
)
def test_a_window_is_mended_where_it_is_written(wrong, right):
    def block(keys):
        return cfg("convolutional size=3 pad=1", f"conv {keys}", "shortcut from=-2").replace("\n", "\r\n")

    assert mended(block(wrong)) == block(right)


@pytest.mark.parametrize(("keys", "safe"), [("size=3 pad=1 stride=2", False), ("size=3", True)])
def test_no_safe_fix_unstrides_a_resnet(keys, safe):
    (error,) = errors(analyse(cfg("convolutional size=3 pad=1", f"conv {keys}", "shortcut from=-2")))
    assert error.fixes[0].safe is safe


def test_a_size_that_a_route_cannot_take():
    text = DETECTOR.replace("=256", "=260")
    assert mended(text) == DETECTOR
    assert any("height" in related.message for related in errors(analyse(text))[0].related)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("[conv]\nfi|", "filters"), ("[max]\n|\n[conv]", "padding"), ("[|", "route"), ("[conv]\nactivation=|", "mish")],
)
def test_completion(typed, offered):
    text = DETECTOR + typed
    found = complete(indexed(text.replace("|", "")), text.index("|"))
    assert offered in [choice.insert for choice in found.choices]


def test_hover_definition_outline_and_folds():
    index, offset = at(DETECTOR, "layers=-1,|4")
    assert "float32[1, 32, 32, 32]" in hover(index, offset, Markup()).text
    assert line_of(index, definition(index, offset)[0]) == "[shortcut]"
    assert "(256 + 2*1 - 3) // 2 + 1 = 128" in hover(*at(DETECTOR, "[conv|olutional]"), Markup()).text
    assert len(list(outline(index))) == len(list(folds(index))) == 14


def test_formatting_changes_only_blanks():
    text = "# a = b\r\n [net] \r\n\twidth = 8 # x = y\r\n\r\n\r\n[maxpool]"
    tidy = "# a = b\r\n[net]\r\nwidth=8 # x = y\r\n\r\n[maxpool]\r\n"
    assert apply(text, formatted(indexed(text), "  ")) == tidy
    assert formatted(indexed(tidy), "  ") == []
