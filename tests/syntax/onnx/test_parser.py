import random
import re

import onnx.parser
import pytest

from shapelens.syntax.onnx import tokens
from shapelens.syntax.onnx.parser import OnnxSyntax
from tests.onnx_text import HEADER, TOUR, model

SYNTAX = OnnxSyntax()


def blocks(text):
    found = list(SYNTAX.scan(text, SYNTAX.start))
    assert sum(block.size for block in found) == len(text)
    assert found[-1].field is None
    return found


def parse_errors(text):
    return [parse_error for block in blocks(text) for parse_error in block.parse_errors]


def upstream(text):
    try:
        return onnx.parser.parse_model(re.sub(r"(?m)^ *//.*", "", text))
    except (onnx.parser.ParseError, ValueError):
        return None


def outline(field):
    return field.name, field.size, field.value_start, field.raw, [*field.offsets], [*map(outline, field.children)]


def test_each_declaration_node_and_function_is_a_block():
    sections = [block.path[0] for block in blocks(TOUR) if block.field]
    assert sections == ["header", *["input"] * 5, *["output"] * 2, *["info"] * 4, *["nodes"] * 8, "functions"]
    assert upstream(TOUR)
    assert parse_errors(TOUR) == []


def test_the_fast_path_builds_the_same_tree():
    node = '["a/b"] y, "z.1" = Rare <only_here = [1, 2]> (x, "")'
    slow, fast = (block.field for block in blocks(model("x", node, node)) if block.field and block.path == ("nodes",))
    assert outline(slow) == outline(fast)
    assert slow.children[4] is fast.children[4]


def test_the_element_types_are_those_of_onnx():
    assert set(tokens.ELEMENTS) == {name.lower() for name in onnx.TensorProto.DataType.keys()}  # noqa: SIM118


@pytest.mark.parametrize("seed", range(3))
def test_what_onnx_parses_has_no_error_and_keeps_its_meaning_when_formatted(seed):
    rng, accepted = random.Random(seed), 0
    for _ in range(250):
        start = rng.randrange(TOUR.index("<"), len(TOUR))
        new = rng.choice(["", " ", "\n", "\n\n", " # note\n", "\n// note\n", *',"()[]<>{}=:.@?-1x'])
        text = TOUR[:start] + new + TOUR[start + rng.choice([0, 0, 1, 3]) :]
        parsed, found = upstream(text), parse_errors(text)
        # A name may not span lines here, so that a missing quote spoils no more than its line.
        if parsed is None or (found and "\n" in new and "closing quote" in found[0].message):
            continue
        accepted += 1
        assert found == [], text
        formatted = SYNTAX.format(text, "  ")
        assert upstream(formatted) == parsed, text
        assert SYNTAX.format(formatted, "  ") == formatted
        assert formatted.count("note") == text.count("note")
    assert accepted > 30


@pytest.mark.parametrize(
    ("node", "marked", "message"),
    [
        ("y = Op <a = [1, 2,]> (x)", ",", "ONNX allows no comma before ']'"),
        ("y = Op <mode = nearest> (x)", "nearest", "A string needs double quotes"),
        ("y = Op <a: intz = [1]> (x)", "intz", "'intz' is not a type of attribute"),
        ("y = Op <v = float32[1] {1}> ()", "float32", "'float32' is not a type; did you mean 'float'?"),
        ("y = Op <v = int64[2] {1, 2.5}> ()", "2.5", "'2.5' is not a whole number"),
        ("y = Op <v = int32 {3000000000}> ()", "3000000000", "This number does not fit in int32"),
        ("y = Op <v = float[N] {1}> ()", "]", "A tensor with a value needs an element type, and a number for each"),
        ("y = Op (x) // note", "//", "a comment after code starts with '#'"),
        ("y = Op (x", "x", "Expected ',' or ')', but found 'z'"),
        ('y = Op ("x)', '"x', "This name has no closing quote"),
        ("y =", "=", "Expected an operator"),
    ],
)
def test_what_onnx_refuses_is_one_error(node, marked, message):
    text, start = model("float x", node, "z = Relu(x)"), 0
    assert upstream(text) is None
    found = []
    for block in blocks(text):
        found += [
            (text[start + parse_error.start : start + parse_error.end], parse_error.message)
            for parse_error in block.parse_errors
        ]
        start += block.size
    assert len(found) == 1
    assert found[0][0] == marked
    assert message in found[0][1]


@pytest.mark.parametrize(
    "text",
    [
        model("seq(" * 2000 + "float" + ")" * 2000 + " x"),
        model("float x", "y = If(c) <a = g () => (y) {" * 500 + "}>" * 500),
        model(f"float[{'9' * 5000}] x"),
        model("float x", f"y = Op <a = {'9' * 5000}> ()"),
        model("float x", f"y = Op <a = int64 {{{'9' * 5000}}}> ()"),
    ],
    ids=["types", "graphs", "dim", "attribute", "element"],
)
def test_limits(text):
    assert [parse_error.code for parse_error in parse_errors(text)] == ["limit-exceeded"]


def test_any_soup_of_tokens_is_tiled_with_errors_inside_their_blocks():
    rng = random.Random(0)
    words = [*re.findall(r'\w+|"[^"\n]*"|=>|\S', TOUR), "\n", '"', "\\"]
    for _ in range(400):
        text = TOUR[: rng.randrange(len(TOUR))] + " ".join(rng.choices(words, k=30))
        for block in blocks(text):
            assert all(0 <= parse_error.start <= parse_error.end <= block.size for parse_error in block.parse_errors), (
                text
            )


def test_the_standard_layout():
    text = (
        "\ufeff" + HEADER + "g(float[1,2]x)=>(float y)<int64[2] s={1,2}>{ # first\n"
        "y=If(x)<a=t()=>(b){b=my.Op:v<k:ints=@k>(x,,s)}>\n\n\n# own line\nz=Relu(y)}"
    )
    assert SYNTAX.format(text.replace("\n", "\r\n"), "\t").split("\r\n") == [
        "\ufeff<",
        "\tir_version: 9,",
        '\topset_import: ["": 18]',
        ">",
        "g (float[1, 2] x) => (float y) <",
        "\tint64[2] s = {1,2}",
        "> {  # first",
        "\ty = If (x) <a = t () => (b) {",
        "\t\tb = my.Op:v <k: ints = @k> (x, , s)",
        "\t}>",
        "",
        "\t# own line",
        "\tz = Relu (y)",
        "}",
        "",
    ]
