"""The protobuf package is the judge of what bytes mean, and of how they print."""

import random

import onnx
import pytest
from google.protobuf import text_format
from google.protobuf.message import DecodeError

from shapelens.dialects.onnx.protobuf.schema import SCHEMA
from shapelens.sources.onnx.view import LISTS, MODEL
from shapelens.sources.proto.encoding import pieces_of
from shapelens.sources.proto.printing import print_message
from shapelens.sources.proto.wire import UNKNOWN, DamagedError, Skipped, read_message
from tests.sources.damage import assert_survives, damaged
from tests.sources.onnx.models import odd, rich, small


def plain(value):
    if isinstance(value, dict):
        return {name: plain(held) for name, held in value.items() if name != UNKNOWN}
    return list(map(plain, value)) if isinstance(value, list) else value


def ours(data):
    return print_message(plain(read_message(data, MODEL, {})), MODEL).text


def theirs(data):
    return text_format.MessageToString(onnx.ModelProto.FromString(data), True, use_short_repeated_primitives=True)


def test_the_numbers_are_those_of_onnx():
    for name in SCHEMA.message_names():
        known = onnx.ModelProto.DESCRIPTOR.file.pool.FindMessageTypeByName(f"onnx.{name}").fields_by_name
        assert all(field.number == known[field.name].number for field in SCHEMA.message(name).fields.values())


@pytest.mark.parametrize("make", [rich, odd])
def test_it_prints_and_encodes_as_protobuf_does(make):
    model = make()
    assert ours(model.SerializeToString()) == theirs(model.SerializeToString())
    model.DiscardUnknownFields()
    data = model.SerializeToString()
    assert b"".join(pieces_of(plain(read_message(data, MODEL, {})), MODEL, LISTS)) == data


def test_a_message_in_parts_is_merged_and_an_unknown_group_is_passed():
    data = small() + b"\xa3\x06\x08\x01\xa4\x06" + rich().SerializeToString()
    assert ours(data) == theirs(data)


def test_a_payload_stays_in_the_file():
    model = rich()
    data = model.SerializeToString()
    raw = read_message(data, MODEL, {"raw_data": 100})["graph"]["initializer"][2]["raw_data"]
    assert isinstance(raw, Skipped)
    assert data[slice(*raw.span)] == model.graph.initializer[2].raw_data


def test_damaged_bytes_are_refused_or_read_as_protobuf_reads_them():
    rng, sound, refused = random.Random(1), small(), 0
    for _ in range(300):
        data = damaged(rng, sound)
        try:
            expected = theirs(data)
        except DecodeError:
            refused += 1
            with pytest.raises(DamagedError):
                ours(data)
        else:
            assert ours(data) == expected
        assert_survives(data)
    assert 50 < refused < 290


def test_nesting_has_a_limit():
    data = b"\x0b" * 500 + b"\x0c" * 500
    with pytest.raises(DamagedError):
        read_message(data, MODEL, {})
