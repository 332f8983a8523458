import pytest

from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import At
from tests.syntax.proto.sample import flat, scan


def edited(text, change):
    block = scan(flat(), text)[0]
    edits = change(Writer(text[: block.size]), At(block, block.field, block.field_start))
    result, pos = "", 0
    for (_, start, end), new in sorted(edits, key=lambda edit: edit.place[1:]):
        assert start >= pos, "edits overlap"
        result += text[pos:start] + new
        pos = end
    return result + text[pos:]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("n { pad : 1 }", "n { pad : 2 }"),
        ("n { pad: 0x2 }", "n { pad: 0x2 }"),
        ("n {}", "n { pad: 2 }"),
        ("n { a: 1; }", "n { a: 1; pad: 2; }"),
        ("n {\r\n\ta: 1 # why\r\n}", "n {\r\n\ta: 1 # why\r\n\tpad: 2\r\n}"),
        ("\n  n {\n  }", "\n  n {\n    pad: 2\n  }"),
        ("n {\n  pad:\n}", "n {\n  pad: 2\n}"),
    ],
)
def test_set_scalar(before, after):
    assert edited(before, lambda writer, at: writer.set_scalar(at, "pad", "2")) == after


@pytest.mark.parametrize(
    ("before", "wanted", "after"),
    [
        ("n { d: [1,2] }", "134", "n { d: [1,3,4] }"),
        ("n { d: [1, 2, 3] }", "1", "n { d: [1] }"),
        ("n { d: [] }", "12", "n { d: [1, 2] }"),
        ("n { d: [1] a: 1 }", "", "n { a: 1 }"),
        ("n { d: 1 d: 2 d: 3 }", "4", "n { d: 4 }"),
        ("n {\n d: 1\n a: 1\n}", "12", "n {\n d: 1\n d: 2\n a: 1\n}"),
        ("n {\n d: 1\n d: 2 # why\n d: 3\n}", "1", "n {\n d: 1\n # why\n}"),
    ],
)
def test_set_values(before, wanted, after):
    assert edited(before, lambda writer, at: writer.set_values(at, "d", list(wanted))) == after


@pytest.mark.parametrize(("index", "after"), [(0, "n { d: [2] }"), (1, "n { d: [1] }")])
def test_remove_an_element(index, after):
    assert edited("n { d: [1, 2] }", lambda writer, at: writer.remove(at.all("d")[index])) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [("n { a: 1 b: 2 }", "n { c: 3 d: 4 }"), ("n {\n  a: 1\n  b: 2\n}", "n {\n  c: 3\n  d: 4\n}")],
)
def test_removing_and_inserting_side_by_side(before, after):
    def change(writer, at):
        a, b = at.children()
        return writer.remove(a) + writer.remove(b) + writer.insert(at, "c: 3", a) + writer.set_scalar(at, "d", "4")

    assert edited(before, change) == after


def test_nested_content_follows_its_surroundings():
    content = {"s": {"d": ["1", "2"]}}
    assert edited("n { }", lambda writer, at: writer.insert(at, content)) == "n { s { d: 1 d: 2 } }"
    replaced = edited("n {\n\ta: 1\n}", lambda writer, at: writer.replace_message(at, content))
    assert replaced == "n {\n\ts {\n\t\td: 1\n\t\td: 2\n\t}\n}"
