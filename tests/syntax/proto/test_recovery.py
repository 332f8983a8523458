import re

import pytest

from shapelens.syntax.proto.parser import ProtoSyntax
from tests.syntax.proto.sample import FLAT, NESTED, STARTS, flat, nested, parse_errors, scan, values

DOCUMENTS = {
    "flat": (flat, FLAT),
    "nested": (nested, NESTED),
    "crlf": (nested, NESTED.replace("\n", "\r\n")),
    "unindented": (flat, re.sub(r"(?m)^ +", "", FLAT)),
    "one line": (flat, " ".join(FLAT.replace("# a comment", "").split())),
}


@pytest.mark.parametrize("char", '{}"')
@pytest.mark.parametrize("document", DOCUMENTS)
def test_one_deleted_character_is_one_error_and_loses_nothing(document, char):
    make, text = DOCUMENTS[document]
    syntax = make()
    expected = values(syntax, text)
    assert not parse_errors(syntax, text)
    for match in re.finditer(re.escape(char), text):
        damaged = text[: match.start()] + text[match.end() :]
        assert [parse_error.code for parse_error in parse_errors(syntax, damaged)] == ["syntax-error"], damaged
        if '""' not in text[match.start() - 1 : match.end() + 1]:
            assert values(syntax, damaged) == expected, damaged


@pytest.mark.parametrize("extra", ["}", "{"])
@pytest.mark.parametrize("document", ["flat", "nested"])
def test_one_extra_brace_is_one_error_and_loses_nothing(document, extra):
    make, text = DOCUMENTS[document]
    syntax = make()
    expected = values(syntax, text)
    for match in re.finditer(r"[{}]$", text, re.MULTILINE):
        damaged = f"{text[: match.end()]} {extra}{text[match.end() :]}"
        if (document, extra) != ("nested", "}") or not ends_a_late_block_early(match):
            assert len(parse_errors(syntax, damaged)) == 1, damaged
            assert values(syntax, damaged) == expected, damaged


def ends_a_late_block_early(brace):
    """In a container's last two messages, what tells an extra closing from the container's own is too far away."""
    late = NESTED.rindex("  node {") < brace.start() < NESTED.index("opset")
    return late and brace[0] == "{"


def test_an_extra_closing_late_in_a_container_costs_that_block_alone():
    expected = values(nested(), NESTED)
    for match in filter(ends_a_late_block_early, re.finditer(r"{$", NESTED, re.MULTILINE)):
        damaged = f"{NESTED[: match.end()]} }}{NESTED[match.end() :]}"
        assert 2 <= len(parse_errors(nested(), damaged)) <= 3, damaged
        assert sum(value not in values(nested(), damaged) for value in expected) == 1, damaged


def test_a_block_without_its_closing_points_at_the_next():
    text = 'node {\n  name: "a"\n# why\nnode {\n}\n'
    (parse_error,) = scan(flat(), text)[0].parse_errors
    assert parse_error.next_block == (text.rindex("node"), text.rindex(" {"))


def test_the_unclosed_brace_is_named():
    text = FLAT.replace('"gaussian"\n    }', '"gaussian"')
    (parse_error,) = parse_errors(flat(), text)
    assert text[parse_error.start : parse_error.end] == "filler {"


def test_indentation_places_a_closing_without_a_schema():
    text = 'node {\n  conv {\n    pad: 1\n  name: "a"\n}\nnode {\n}\n'
    first, second, _ = scan(ProtoSyntax(starts=STARTS), text)
    assert [child.name for child in first.field.children] == ["conv", "name"]
    assert (len(first.parse_errors), second.parse_errors) == (1, ())


@pytest.mark.parametrize("stump", ["inp", "input", "input:", 'input: "', "conv", "conv:"])
def test_half_typed_text_leaves_the_next_line_alone(stump):
    text = f'node {{\n  {stump}\n  output: "x"\n}}\nnode {{ name: "b" }}'
    first = scan(flat(), text)[0].field
    assert [(child.name, child.raw) for child in first.children] == [(stump.rstrip(': "'), ""), ("output", '"x"')]
    assert len(parse_errors(flat(), text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        'node { name: "a }',
        'node { name: a" }',
        'node { name "a" }',
        r'node { name: "a\q" }',
        "node { conv count: 3 } }",
        'node { conv { count: 3 name: "a" }',
        "node { conv { pad: [1 2] } }",
        "node { conv { pad: [1, 2,] } }",
        "node { } }",
    ],
)
def test_the_replacement_mends(text):
    (parse_error,) = parse_errors(flat(), text)
    assert not parse_errors(flat(), text[: parse_error.start] + parse_error.replacement + text[parse_error.end :])


def test_a_run_of_junk_is_one_block():
    blocks = scan(flat(), 'what is ?? this = 12 )(\n@@ junk\nnode { name: "a" }')
    assert [len(block.parse_errors) for block in blocks] == [1, 0, 0]


@pytest.mark.parametrize(
    "text",
    ["{" * 200_000, "a {" * 200_000, "node {\n" * 200_000, "node { conv { count: " + "9" * 100_000 + " } }"],
    ids=["braces", "messages", "starts", "digits"],
)
def test_limits(text):
    assert len(scan(flat(), text)) <= 3
    assert parse_errors(flat(), text)[0].code == "limit-exceeded"


@pytest.mark.parametrize("filling", ["x", '\\"', "a: 1 ", " "])
def test_a_huge_unclosed_string_is_one_error(filling):
    text = 'node {\n  name: "' + filling * 200_000 + '\n}\nnode { name: "b" }'
    assert len(parse_errors(flat(), text)) == 1
    assert values(flat(), text)[-1][2] == {"name": "b"}
