import re

import pytest

from shapelens.ide import lenses
from shapelens.ide.completion import complete
from shapelens.ide.folding import folds
from shapelens.ide.formatting import formatted
from shapelens.ide.graph_view import graph_view
from shapelens.ide.hints import hints
from shapelens.ide.hover import hover
from shapelens.ide.markup import Markup
from shapelens.ide.navigation import definition, highlights, references
from shapelens.ide.outline import outline
from shapelens.ide.rename import rename
from shapelens.ide.selection import selections
from shapelens.text.edits import apply
from tests.ide.samples import BY_POSITION, NETWORKS, at, indexed, offset_of

ALL = NETWORKS | BY_POSITION
every = pytest.mark.parametrize(("text", "shape", "use"), ALL.values(), ids=ALL)
by_name = pytest.mark.parametrize(("text", "shape", "use"), NETWORKS.values(), ids=NETWORKS)


def problems(text):
    return [f.diagnostic.message for f in indexed(text).snapshot.findings() if f.diagnostic.severity == "error"]


@every
def test_hover_has_the_shape_and_the_window(text, shape, use):
    assert not problems(text)
    said = hover(*at(text, use), Markup()).text
    assert f"`{shape}`" in said
    assert f"- 3) // 1 + 1 = {shape.split(', ')[2]}`" in said


@every
def test_hints_outline_and_graph_have_the_shape(text, shape, use):
    index = indexed(text)
    assert [re.sub(r"^#\d ", "", hint.label) for hint in hints(index, (0, len(text)))].count(shape) == 2
    assert sum(shape in symbol.detail for symbol in outline(index)) == 2
    assert shape in [arrow.shape for arrow in graph_view(index, []).arrows]
    assert lenses.inputs(index)[0].name == ("image" if index.dialect.name == "yolo" else "data")


@every
def test_the_definition_is_the_one_write_among_the_references(text, shape, use):
    index, offset = at(text, use)
    found = references(index, offset)
    assert [span for span, writes in found if writes] == [definition(index, offset)]
    assert offset in [start for (start, _), _ in found]
    assert highlights(index, offset) == found


@by_name
def test_rename_leaves_no_old_name_and_the_same_shapes(text, shape, use):
    offset = text.index("data")
    offset = next(n for n in range(offset, len(text)) if references(indexed(text), n) and text.startswith("data", n))
    renamed = apply(text, rename(indexed(text), offset, "pixels"))
    assert "data" not in renamed.replace("data_", "")
    assert not problems(renamed)
    assert shape in hover(*at(renamed, use), Markup()).text


@by_name
def test_completion_offers_a_tensor_as_the_file_spells_it(text, shape, use):
    start = offset_of(text, use)
    reference = use.partition("|")[2][:-1]
    found = complete(indexed(text[:start] + text[start + len(reference) :]), start)
    assert (reference, shape) in [(choice.insert, choice.word.detail) for choice in found.choices]


@every
def test_formatting_keeps_the_meaning_and_is_idempotent(text, shape, use):
    once = apply(text, formatted(indexed(text), "  "))
    assert formatted(indexed(once), "  ") == []
    assert [symbol[:2] for symbol in outline(indexed(once))] == [symbol[:2] for symbol in outline(indexed(text))]


@every
def test_every_answer_stays_inside_a_text_that_is_cut_short(text, shape, use):
    for end in range(len(text), 0, -23):
        index = indexed(text[:end])
        for offset in (end, end - 1, end // 2):
            spans = [*selections(index, offset), *(span for span, _ in references(index, offset))]
            spans += [found.span for found in (hover(index, offset, Markup()), complete(index, offset)) if found]
            assert all(0 <= start <= stop <= end for start, stop in spans)
        assert all(first < last < index.document.buffer.line_count for first, last in folds(index))
