"""Google's parser is the reference for what is accepted and what it means."""

import random
import re

import onnx
import pytest
from google.protobuf import text_format

from shapelens.syntax.proto.literals import Bytes
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.proto.schema import Schema
from tests.syntax.proto.sample import parse_errors, values

SCHEMA = Schema("""
message Model
  graph: Graph
message Graph
  node: Node[]
  initializer: Tensor[]
message Node
  name: string
  input: string[]
  attribute: Attribute[]
message Attribute
  i: int64
  s: bytes
  ints: int64[]
  type: Type
  t: Tensor
message Tensor
  data_type: int32
  double_data: double[]
  uint64_data: uint64[]
enum Type UNDEFINED=0 FLOAT=1 INT=2
""")
INTEGERS = ["0", "7", "-3", "0x1F", "017", "-0x10", "2147483648", "18446744073709551615", "3.0", "1e3", '"1"', "09"]
STRINGS = [
    '"a"',
    "'b\"'",
    "\"a\" 'b'",
    r'"\n\t\\\'"',
    r'"\101\x41\0"',
    '"é中"',
    r'"\u00e9\U0001F600"',
    '"#{"',
    "x",
    "1",
]
LITERALS = {
    "string": STRINGS,
    "bytes": [*STRINGS, r'"\377\xfe"'],
    "double": ["1", "1.", ".5", "-2.5e-3", "1f", "1.5F", "inf", "-Infinity", "1E+2", "0x1", '"1"', "1.2.3", "1e"],
    "Type": ["FLOAT", "INT", "2", "int", "99", '"INT"'],
}
GAPS = [" ", " ", " ", "\n", "\t", "\r\n", " # note }\n"]


def spell_value(rng, field, odd):
    if field.message:
        opening, closing = rng.choice(["{}", "{}", "<>"])
        return [opening, *spell_message(rng, field.message, odd), closing]
    choices = LITERALS.get(field.type, INTEGERS)
    return [rng.choice(choices if rng.random() < odd else choices[:3])]


def spell_message(rng, message, odd):
    """`odd` is the share of values that may be rare or wrong spellings."""
    tokens = []
    for field in rng.sample(list(message.fields.values()), rng.randint(1, min(3, len(message.fields)))):
        for _ in range(rng.randint(1, 2) if field.repeated else 1):
            tokens += [field.name] if field.message and rng.random() < 0.7 else [field.name, ":"]
            if field.repeated and rng.random() < 0.3:
                tokens += ["[", *spell_value(rng, field, odd), ",", *spell_value(rng, field, odd), "]"]
            else:
                tokens += spell_value(rng, field, odd)
            tokens += rng.choice([[], [], [], [","], [";"]])
    return tokens


def plain(value):
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value.data if isinstance(value, Bytes) else value


def reference(message):
    def convert(field, value):
        if field.enum_type:
            return field.enum_type.values_by_number[value].name
        return reference(value) if field.message_type else value

    return {
        field.name: [convert(field, item) for item in value] if hasattr(value, "append") else convert(field, value)
        for field, value in message.ListFields()
    }


@pytest.mark.parametrize("damaged", [False, True])
def test_both_accept_the_same_texts_with_the_same_values(damaged):
    rng, model = random.Random(1), SCHEMA.message("Model")
    whole, split = ProtoSyntax(model), ProtoSyntax(model, [("graph",)], ["node", "initializer"])
    accepted = 0
    for _ in range(800):
        tokens = spell_message(rng, model, odd=0 if damaged else 0.3)
        if damaged:
            index = rng.randrange(len(tokens))
            tokens[index : index + rng.randint(0, 1)] = rng.choice([[], *([token] for token in "{}<>[]:,;")])
        text = "".join(token + rng.choice(GAPS) for token in tokens)
        try:
            expected = reference(text_format.Parse(text, onnx.ModelProto()))
        except text_format.ParseError:
            assert parse_errors(whole, text), text
            assert parse_errors(split, text), text
            continue
        if re.search(r"\b(09|0x1)\b", text) and parse_errors(whole, text):
            continue  # Python takes some numbers that the specification and the C++ parser refuse
        accepted += 1
        assert not parse_errors(whole, text), text
        assert not parse_errors(split, text), text
        assert {name: plain(value) for _, name, value in values(whole, text)} == expected, text
    assert 20 < accepted < 780
