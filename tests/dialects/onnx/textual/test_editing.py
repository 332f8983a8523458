import pytest

from shapelens.ide.completion import complete
from shapelens.ide.folding import folds
from shapelens.ide.hints import hints
from shapelens.ide.hover import hover
from shapelens.ide.index import Index
from shapelens.ide.markup import Markup
from shapelens.ide.navigation import definition
from shapelens.ide.rename import RenameError, rename
from shapelens.ide.selection import selections
from shapelens.text.edits import apply
from tests.drawn import analyse, check
from tests.onnx_text import TOUR, model

INPUTS = 'float[1, 3, 8, 8] x, float[2] "w.0"'


def at_cursor(text):
    return Index(analyse(text.replace("|", ""), "m.onnxtxt")), text.index("|")


@pytest.mark.parametrize(
    ("text", "replaced", "offered"),
    [
        (model(INPUTS, "y = Con|", "z = Relu(x)"), "Con", "Conv"),
        (model(INPUTS, "y = |"), "", "Relu"),
        (model(INPUTS, "y = Add(x, |", "z = Relu(x)"), "", '"w.0"'),
        (model(INPUTS, "y = Add(|)"), "", "x"),
        (model(INPUTS, 'y = Add(x, "w|")'), '"w"', '"w.0"'),
        (model(INPUTS, "y = Conv <|> (x)"), "", "strides"),
        (model(INPUTS, "y = Conv(x) <group = 1, st|", "z = Relu(x)"), "st", "strides"),
        (model(INPUTS, "y = Conv <pads: i|n = [1]> (x)"), "in", "ints"),
        (model("float x, fl|"), "fl", "float16"),
        (model(INPUTS, "y = Relu(x)", outputs="float[] |"), "", "y"),
        ("<ir_version: 9, op|>\ng (float x) => (x) {}", "op", "opset_import"),
        (TOUR.replace("Relu(b)", "Relu(|)"), "", "inv"),
        (TOUR.replace("@at", "@|"), "", "at"),
        (TOUR.replace("<at = 2>", "<|>"), "", "unused"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_completion(text, replaced, offered):
    index, offset = at_cursor(text)
    found = complete(index, offset)
    assert index.document.buffer.slice(*found.span) == replaced
    assert offered in [choice.insert for choice in found.choices]


@pytest.mark.parametrize("node", ["y = Relu(x) # Con|", 'y = Pad <mode = "e|"> (x)', "y| = Relu(x)", "y = Op <a = 1|>"])
def test_no_completion_where_anything_goes(node):
    assert complete(*at_cursor(model(INPUTS, node))) is None


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("Relu(b)", "Relu(|b)", "float32[N, 4, 4, 4]"),
        ("Conv <", "Co|nv <", "Conv(X, W, B?)"),
        ("strides", "str|ides", "The step between windows"),
        ("ir_version", "ir_|version", "The version of the file format"),
    ],
)
def test_hover(old, new, said):
    assert said in hover(*at_cursor(TOUR.replace(old, new)), Markup(False)).text


def test_hints_follow_the_outputs_of_nodes():
    text = model("float[2, 6] x", 'a, "b.1" = Split <num_outputs = 2> (x)', outputs="a")
    found = [(text[hint.offset - 1], hint.label) for hint in hints(Index(analyse(text)), (text.index("{"), len(text)))]
    assert found == [("a", "float32[1, 6]"), ('"', "float32[1, 6]")]


@pytest.mark.parametrize(
    ("old", "cursor", "name", "written", "count"),
    [
        ("b, ,", "|b, ,", "norm/1", '"norm/1"', 3),
        ("(a, k)", "(|a, k)", "float", '"float"', 3),
        ("f, flat", "f, |flat", "target", "target", 2),
        ('x, "conv.w', 'x, "c|onv.w', 'say "w"', '"say \\"w\\""', 2),
        ("> (u)\n", "> (|u)\n", "given", "given", 2),
        ('"/conv"', '"/c|onv"', "stem", '["stem"]', 1),
    ],
)
def test_rename(old, cursor, name, written, count):
    renamed = apply(TOUR, rename(*at_cursor(TOUR.replace(old, cursor)), name))
    assert renamed.count(written) == count
    check(renamed)


def test_a_call_leads_to_its_function():
    start, _ = definition(*at_cursor(TOUR.replace("Flat:", "Fl|at:")))
    assert TOUR[start:].startswith(("Flat <", "<domain"))


def test_a_name_cannot_span_lines():
    with pytest.raises(RenameError):
        rename(*at_cursor(model("float |x")), "a\nb")


def test_folding_and_selection_follow_the_tree():
    index, offset = at_cursor(TOUR.replace("[2, 2]", "[2|, 2]"))
    lines = TOUR.split("\n")
    assert {"<", "{", "d = If(c) <"} <= {lines[first].strip() for first, _ in folds(index)}
    assert [TOUR[start:end] for start, end in selections(index, offset)][:3] == ["2", "[2, 2]", "strides = [2, 2]"]
