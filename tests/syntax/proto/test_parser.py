import random
from itertools import accumulate

import pytest

from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.tree import At
from tests.syntax.proto.sample import FLAT, NESTED, flat, nested, parse_errors, scan, summary, tree, values

SCRAPS = [*'{}{}""\'<>[]:,;#\n\n x', "node {", "graph {", 'name: "a"', "conv {", "opset {", "pad: 1", ""]


def mutated(rng, text, edits):
    for _ in range(edits):
        start = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice(SCRAPS) + text[start + rng.choice([0, 0, 1, 1, 5, 30]) :]
    return text


def test_only_the_first_message_at_a_path_is_a_container():
    blocks = scan(nested(), "graph { node {} }, graph { node {} } ")
    assert [(block.path, block.nesting, block.field and block.field.name) for block in blocks] == [
        (("graph",), 1, None),
        (("graph",), 0, "node"),
        (("graph",), -1, None),
        ((), 0, "graph"),
        ((), 0, None),
    ]


def test_containers_nest():
    syntax = ProtoSyntax(containers=[("a",), ("a", "b")])
    blocks = scan(syntax, "a < b { c: 1 } d: 2 > b { c: 3 }")
    assert [(block.path, block.field.name) for block in blocks if block.field] == [
        (("a", "b"), "c"),
        (("a",), "d"),
        ((), "b"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffnode { name: "a" }',
        '# caf\udce9\rnode {\f# x\r\nname\v:\t"a"; },',
        "node: < name: 'a' >",
        "node { name: \"\" # why\n '\\x61' extras { [a.b]: -inf [x.com/a.B] { c: [{}, <d: - 1f>] } } }",
    ],
)
def test_spellings(text):
    assert not parse_errors(flat(), text)
    assert values(flat(), text)[0][2]["name"] == "a"


def test_unknown_fields_get_no_syntax_error():
    text = "node {\n  custom {\n    node {\n    }\n  }\n}\nnode { custom { node { } } }\nother { node { } }"
    assert {parse_error.code for parse_error in parse_errors(flat(), text)} == {"unknown-field"}


def test_equal_text_shares_one_field():
    first, second, _ = scan(flat(), 'node { name: "a" conv { pad: 1 } } node { name: "b" conv { pad: 1 } }')
    assert first.field.children[1] is second.field.children[1]


def test_recovery_builds_the_same_tree_as_the_fast_path():
    for block, damaged in zip(scan(flat(), FLAT), scan(flat(), FLAT.replace("\n}", "\n?}")), strict=True):
        if block.field:
            assert tree(block.field)[-2:] == tree(damaged.field)[-2:]


@pytest.mark.parametrize("spelling", ["lines", "list"])
@pytest.mark.parametrize("damage", ["", "?"])
def test_inline_weights_are_one_lazy_field(spelling, damage):
    numbers = [str(n / 4) for n in range(5000)]
    body = "\n".join(f"floats: {n}" for n in numbers) if spelling == "lines" else f"floats: [{', '.join(numbers)}]"
    text = f"node {{ {damage} attr {{ value {{ i: 1 {body} floats: .5 }} }} }}"
    block = scan(flat(), text)[0]
    value = At(block, block.field, 0).get("attr", "value")
    assert len(value.field.children) == 3
    assert [text[at.start : at.place.end] for at in value.all("floats")[:-1]] == numbers
    floats = values(flat(), text)[0][2]["attr"][0]["value"]["floats"]
    assert (len(floats), floats[3], list(floats)) == (5001, 0.75, [*map(float, numbers), 0.5])


def test_a_bad_value_in_a_long_run_is_found():
    text = "node { conv { " + "pad: 1 " * 2000 + "pad: -1 " + "pad: 1 " * 9 + "} }"
    assert [text[parse_error.start : parse_error.end] for parse_error in parse_errors(flat(), text)] == ["-1"]


@pytest.mark.parametrize(("make", "text"), [(flat, FLAT), (nested, NESTED)], ids=["flat", "nested"])
def test_a_block_depends_only_on_its_state_and_three_blocks_of_text(make, text):
    rng, syntax = random.Random(0), make()
    for _ in range(300):
        damaged = mutated(rng, text, rng.randrange(4))
        parse_errors(syntax, damaged)
        blocks = scan(make(), damaged)
        starts = [0, *accumulate(block.size for block in blocks)]
        for index, block in enumerate(blocks):
            window = damaged[starts[index] : starts[min(index + 3, len(blocks))]]
            if index + 3 < len(blocks):
                window += rng.choice(["", "\n" + rng.choice(SCRAPS), "\n" + text])
            assert summary(next(syntax.scan(window, block.state))) == summary(block), (index, damaged)
