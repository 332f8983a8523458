import random
import re

import pytest

from tests.syntax.proto.sample import NESTED, flat, nested, values


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a:1;b:<c : 2,d:[1,2]>", "a: 1\nb { c: 2 d: [1, 2] }\n"),
        (
            "\n\na { # one\n\n# two\nb: 1\n\n\n\nc: 2\n\n} # three",
            "a {  # one\n  # two\n  b: 1\n\n  c: 2\n}  # three\n",
        ),
        ("\ufeffa {\r\nb: 1 }", "\ufeffa {\r\n  b: 1\r\n}\r\n"),
        ("a: [{b:1},\n{b:2}]", "a: [\n  { b: 1 },\n  { b: 2 }\n]\n"),
        ('a: "x" # why\n"y"', 'a: "x" # why\n  "y"\n'),
        ("a {" + " b: 1" * 30 + "}", "a {\n" + "  b: 1\n" * 30 + "}\n"),
        ("a {  b: ", "a {  b: "),
    ],
)
def test_layout(before, after):
    assert flat().format(before, "  ") == after


def test_the_standard_layout_is_left_alone():
    assert nested().format(NESTED, "  ") == NESTED


def test_any_spacing_keeps_its_meaning_and_comments_and_settles():
    rng, syntax = random.Random(0), nested()
    tokens = re.findall(r'"[^"]*"|\w+|\S', NESTED.replace("# a comment", ""))
    for _ in range(100):
        gaps = [" "] * rng.choice([1, 40]) + ["\n", "\n\n\n", " # {}\n", "\n# {}\n\n"]
        text = "".join(token + rng.choice(gaps).format(index) for index, token in enumerate(tokens))
        formatted = syntax.format(text, "\t")
        assert values(syntax, formatted) == values(syntax, text)
        assert re.findall("#.*", formatted) == re.findall("#.*", text)
        assert syntax.format(formatted, "\t") == formatted
