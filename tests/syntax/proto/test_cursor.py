import pytest

from shapelens.syntax.proto.cursor import locate
from shapelens.syntax.proto.parser import ProtoSyntax


def located(marked):
    text, syntax = marked.replace("|", ""), ProtoSyntax()
    cursor = locate(next(syntax.scan(text, syntax.start)), text, marked.index("|"))
    return cursor and (".".join(cursor.path), cursor.name, text[cursor.start : cursor.end])


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ("|", ("", None, "")),
        ("a { b { c: 1 } d|e }", ("a", None, "de")),
        ("a < b: { c: |", ("a.b", "c", "")),
        ("a { b: ON|E }", ("a", "b", "ONE")),
        ('a { b: "}" c: "x|y" }', ("a", "c", "xy")),
        ('a { b: "x"| }', ("a", None, "")),
        ("a { b:\n c|: 1 }", ("a", None, "c")),
        ("a { b: [1, 2|] }", ("a", "b", "2")),
        ("a { b: [1] | }", ("a", None, "")),
        ("a { b: [{ c: 1 }, { | }] }", ("a.b", None, "")),
        ("a { # {\n | }", ("a", None, "")),
        ("a { # b|\n }", None),
        ("} } a { |", ("a", None, "")),
    ],
)
def test_where_the_cursor_stands(marked, wanted):
    assert located(marked) == wanted


def test_a_large_block_is_not_read_from_its_start():
    filler = 'n { s: "some text" }\n' * 10_000
    assert located(f"a {{ g {{ {filler} n {{ s|s: 1 }} {filler} }} }}") == ("a.g.n", None, "ss")
