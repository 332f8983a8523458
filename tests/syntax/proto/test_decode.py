import pytest

from shapelens.syntax.proto.literals import quote, quote_bytes, string_place, to_bytes, to_text
from shapelens.syntax.spelling import closest
from shapelens.syntax.tree import At
from tests.syntax.proto.sample import SCHEMA, flat, parse_errors, scan, values


def test_the_table():
    conv, node = SCHEMA.message("Conv"), SCHEMA.message("Node")
    assert [field.default for field in conv.fields.values()] == [1, None, True, "MAX", None]
    assert conv.inner("filler").fields["type"].default == "constant"
    assert node.fields["name"].doc == "What the node is called."
    assert node.fields["attr"].repeated
    assert node.inner("attr").inner("value") is SCHEMA.message("Value")


def test_values():
    text = """node { conv { pad: 1 pad: [0x10, 010] bias: f mode: 1 filler { std: - 1e1f other: 1 } }
                     attr { value { kind: 7 } } extras { a: 1 } }"""
    assert not parse_errors(flat(), text)
    assert values(flat(), text)[0][2] == {
        "conv": {"pad": [1, 16, 8], "bias": False, "mode": "AVE", "filler": {"std": -10.0}},
        "attr": [{"value": {"kind": 7}}],
        "extras": {},
    }


@pytest.mark.parametrize(
    ("body", "code", "spot", "replacement"),
    [
        ("conv { cuont: 1 }", "unknown-field", "cuont", "count"),
        ("conv { count: 3.0 }", "invalid-value", "3.0", "3"),
        ("conv { count: -1 }", "invalid-value", "-1", None),
        ("conv { count: 4294967296 }", "invalid-value", "4294967296", None),
        ('conv { mode: "MAX" }', "invalid-value", '"MAX"', "MAX"),
        ("conv { mode: ave }", "unknown-enum-value", "ave", "AVE"),
        ("conv { bias: TRUE }", "invalid-value", "TRUE", "true"),
        ("conv { count: [1] }", "invalid-value", "count", None),
        ("conv: 1", "invalid-value", "1", None),
        ("name { }", "invalid-value", "name", None),
        ("name: a", "invalid-value", "a", '"a"'),
        ("conv { count: 1 count: 2 }", "duplicate-field", "count", None),
        ("attr { value { i: 1 shape {} } }", "duplicate-field", "shape", None),
    ],
)
def test_parse_errors(body, code, spot, replacement):
    text = f"# first\nnode {{ {body} }}"
    (parse_error,) = parse_errors(flat(), text)
    assert (parse_error.code, text[parse_error.start : parse_error.end], parse_error.replacement) == (
        code,
        spot,
        replacement,
    )


def test_a_bad_value_is_left_out_and_named():
    conv = values(flat(), "node { conv { count: 2 pad: 1 pad: x } }")[0][2]["conv"]
    assert conv == {"count": 2, "!invalid": ["pad"]}


def test_strings_round_trip():
    assert to_bytes(quote_bytes(bytes(range(256)))) == bytes(range(256))
    assert to_text(quote('é\n"\\\udce9')) == 'é\n"\\\udce9'
    assert to_text(r'"\ud83d\ude00\303" "\251"') == "😀é"


@pytest.mark.parametrize("raw", ['"ab"', "'ab'", '"ab', 'ab"'])
def test_string_place(raw):
    text = f"name: {raw}\n"
    block = scan(flat(), text)[0]
    place = string_place(At(block, block.field, 0))
    assert text[place.start : place.end] == "ab"


def test_closest():
    assert closest("relu", ["elu", "ReLU"]) == "ReLU"
    assert closest("cnov4321", [f"conv{n}" for n in range(10_000)]) == "conv4321"
    assert closest("pool", ["data", "x"]) is None
