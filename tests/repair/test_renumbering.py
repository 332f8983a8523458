import re

import pytest

from shapelens.repair.diagnose import diagnose
from tests.drawn import analyse, edited
from tests.layers import ROW, ROWS, below, conv, route, sections, shortcut, without


def said(text, filename="net.yaml"):
    analysis = analyse(text, filename)
    return analysis, [found for found in diagnose(analysis) if found.severity in ("error", "warning")]


def mended(text, filename="net.yaml"):
    analysis, found = said(text, filename)
    result = edited(analysis, found[0].fixes[0].edits)
    assert said(result, filename)[1] == []
    return result


def lists(text):
    return re.findall(r"\[(\[.*?\])", text)


def bare(text):
    return re.sub(" *#.*", "", text)


def test_a_sound_file_gets_no_word_though_its_comments_are_stale():
    assert said(ROWS.replace("# 8", "# 7").replace("# 9", "# 8"))[1] == []


def test_an_insertion_leaves_a_row_unread_and_one_fix_renumbers_indices_and_comments():
    text = below(ROWS, "# 3", ROW)
    [warning] = said(text)[1]
    assert (warning.code, warning.severity, warning.message) == ("unused-node", "warning", "Nothing reads row 12 (C2f)")
    assert warning.fixes[0].safe
    assert lists(mended(text)) == ["[-1, 2]", "[-1, 6]", "[9, 12]"]
    assert re.findall(r"# (\d+)", mended(text)) == [str(index) for index in range(14) if index != 4]


def test_without_comments_the_fix_is_not_safe():
    text = bare(below(ROWS, "# 0", ROW))
    assert not said(text)[1][0].fixes[0].safe
    assert lists(mended(text)) == ["[-1, 3]", "[-1, 6]", "[9, 12]"]


def test_it_is_not_safe_where_an_index_may_mean_the_new_row():
    text = below(ROWS, "# 8", ROW)
    assert not said(text)[1][0].fixes[0].safe
    assert lists(mended(text)) == ["[-1, 2]", "[-1, 5]", "[8, 12]"]


@pytest.mark.parametrize("written", [str, bare])
def test_two_insertions_take_one_fix(written):
    text = written(below(below(ROWS, "# 0", ROW), "# 9", ROW))
    assert lists(mended(text)) == ["[-1, 3]", "[-1, 6]", "[9, 13]"]


@pytest.mark.parametrize("written", [str, bare])
def test_the_errors_after_a_deletion_have_the_fix_first(written):
    text = written(without(ROWS, "# 4"))
    assert {found.severity for found in said(text)[1]} == {"error"}
    assert lists(mended(text)) == ["[-1, 2]", "[-1, 4]", "[7, 10]"]


def test_only_the_head_was_forgotten():
    text = bare(below(ROWS, "# 0", ROW)).replace("[-1, 2]", "[-1, 3]").replace("[-1, 5]", "[-1, 6]")
    assert lists(mended(text)) == ["[-1, 3]", "[-1, 6]", "[9, 12]"]


def test_a_wrong_stride_is_not_blamed_on_the_indices():
    result = mended(ROWS.replace("[32, 3, 2]]  # 9", "[32, 3, 1]]  # 9"))
    assert lists(result) == lists(ROWS)


@pytest.mark.parametrize("comment", [r"]]  # layer \1", "]]  # \u7b2c\\1\u5c42"])
def test_index_comments_may_have_a_word(comment):
    text = re.sub(r"]]  # (\d+)", comment, below(ROWS, "# 3", ROW))
    assert said(text)[1][0].fixes[0].safe


def test_a_half_typed_row_leaves_nothing_unread():
    assert "unused-node" not in [found.code for found in said(below(ROWS, "# 3", "  - [-1, 1, Co\n"))[1]]


def test_relative_indices_across_an_inserted_section_are_renumbered():
    block = conv(8) + conv(8, 3)

    def net(extra, inner, outer):
        split = conv(16, 3, 2) + conv(8) + route(-2) + conv(8)
        blocks = block + shortcut(-3) + block + extra + shortcut(inner) + block + shortcut(-3)
        return sections(split, blocks, conv(8), route(-1, outer), conv(16))

    extra = "[dropout]\n\n"
    assert said(net("", -3, -13), "net.cfg")[1] == []
    assert mended(net(extra, -3, -13), "net.cfg") == net(extra, -4, -14)
