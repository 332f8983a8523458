import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shapelens.text import buffer as module
from shapelens.text.buffer import Buffer
from shapelens.text.edits import Replacement, apply, difference

texts = st.text("ab\r\n\f\u2028é😀", max_size=30)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(texts, st.lists(st.tuples(st.integers(0, 30), st.integers(0, 9), texts), max_size=4))
def test_an_edited_buffer_agrees_with_a_plain_string(text, edits):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "CHUNK", 3)
        buffer = Buffer(text)
        for start, size, new in edits:
            start, end = min(start, len(text)), min(start + size, len(text))
            buffer, text = buffer.edited(start, end, new), text[:start] + new + text[end:]
    lines = re.split(r"\r\n|\r|\n", text)
    assert buffer.text == text
    assert [buffer.line(n) for n in range(buffer.line_count)] == lines
    for number, line in enumerate(lines):
        for column in range(len(line) + 1):
            offset = buffer.line_start(number) + column
            assert buffer.slice(offset, offset + 4) == text[offset : offset + 4]
            for encoding, width in ("utf-8", 1), ("utf-16", 2), ("utf-32", 4):
                units = len(line[:column].encode(encoding + "-le" * (width > 1))) // width
                assert buffer.position(offset, encoding) == (number, units)
                assert buffer.offset(number, units, encoding) == offset


def test_a_position_out_of_range_means_the_nearest_end():
    buffer = Buffer("ab\r\ncd")
    assert [buffer.offset(0, 9), buffer.offset(7, 0), buffer.offset(-1, -1)] == [2, 6, 0]


@settings(derandomize=True)
@given(texts, texts)
def test_the_difference_turns_one_text_into_the_other(old, new):
    assert apply(old, [difference(old, new)]) == new


def test_the_difference_is_small():
    assert difference("pad: 0 }", "pad: 12 }") == (5, 6, "12")


def test_overlapping_replacements_are_refused():
    with pytest.raises(ValueError, match="overlap"):
        apply("abcd", [Replacement(0, 2, ""), Replacement(1, 3, "")])
