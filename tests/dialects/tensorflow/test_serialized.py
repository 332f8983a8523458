"""A rename reaches the names that collections hold as bytes."""

import pytest

from shapelens.dialects.tensorflow.serialized import names_in, renamed
from shapelens.ide.rename import rename
from shapelens.syntax.proto.literals import quote_bytes
from shapelens.text.edits import apply
from tests.dialects.tensorflow.graphs import op, placeholder
from tests.ide.samples import at


def field(number, payload):
    size = len(payload)
    return bytes([number << 3 | 2, *([size] if size < 128 else [size & 127 | 128, size >> 7])]) + payload


def saved(name):
    key = field(4, field(1, b"w"))
    variable = field(1, f"{name}:0".encode()) + field(2, b"w/Assign") + key + b"(\x01"
    context = field(1, b"loop") + field(9, field(1, f"{name}:0".encode()))
    lists = [("variables", variable), ("while_context", context), ("notes", b"w is a weight")]
    held = "".join(
        f'collection_def {{ key: "{title}" value {{ bytes_list {{ value: {quote_bytes(data)} }} }} }}\n'
        for title, data in lists
    )
    return f"meta_info_def {{ }}\ngraph_def {{\n{placeholder(name, 2)}{op('w/Assign', 'Relu', name)}}}\n{held}"


@pytest.mark.parametrize(("old", "new"), [("w", "kernel"), ("w", "k" * 200), ("weights", "w"), ("k" * 48, "w")])
def test_collections_follow_a_rename(old, new):
    text = saved(old)
    assert apply(text, rename(*at(text, f'name: "|{old}"'), new)) == saved(new)


@pytest.mark.parametrize("data", [b"\n\x09w:0", b"\n", b"\x0f\x01w", b"\n\x01w\x09abc", b"\xff" * 20])
def test_bytes_that_are_no_message_stay(data):
    assert (list(names_in(data)), renamed(data, "w", "v")) == ([], data)
