import random
from itertools import accumulate

import pytest

from shapelens.dialects.detect import load
from shapelens.syntax.document import Document
from tests.syntax.proto.sample import FLAT, NESTED, flat, nested, summary

PROGRAM = """\
module: "main"
x = @param:x -> float_type, {2, 3}, {3, 1}
# a comment
@1 = transpose[permutation={1, 0}](x) -> float_type, {3, 2}, {1, 3}
@2 = @return(@1)
"""
SCRAPS = [*'{}{}""\'<>[]():,;#\r\n\n x', "node {", "graph {", 'name: "a"', "}\n", "", "", ""]


def edit(document, start, end, text):
    steps = document.reparse(document.buffer.edited(start, end, text), start, end)
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value


def opened(syntax, text):
    document = Document(syntax)
    edit(document, 0, 0, text)
    return document


@pytest.mark.parametrize(
    ("syntax", "text"),
    [(flat(), FLAT * 2), (nested(), NESTED), (load("migraphx", "program").syntax, PROGRAM * 4)],
    ids=["flat", "nested", "lines"],
)
def test_random_edits_equal_a_fresh_scan(syntax, text):
    rng = random.Random(0)
    for _ in range(60):
        document = opened(syntax, text)
        for _ in range(6):
            before = set(document.blocks)
            start = rng.randrange(len(document.buffer) + 1)
            end = min(start + rng.choice([0, 0, 1, 1, 5, 120]), len(document.buffer))
            change = edit(document, start, end, rng.choice(SCRAPS))
            fresh = list(syntax.scan(document.buffer.text, syntax.start))
            assert list(map(summary, document.blocks)) == list(map(summary, fresh)), document.buffer.text
            assert list(map(document.start, document.blocks)) == [0, *accumulate(block.size for block in fresh[:-1])]
            assert all(document.index(block) == index for index, block in enumerate(document.blocks) if block.size)
            assert set(document.blocks) == before - set(change.removed) | set(change.added)


def test_an_edit_replaces_only_its_own_block():
    text = 'node { name: "a" }\n' * 1000
    document = opened(flat(), text)
    offset = text.index('"a"', len(text) // 2) + 1
    change = edit(document, offset, offset + 1, "bc")
    assert len(change.removed) == 1
    assert list(map(document.text, change.added)) == ['\nnode { name: "bc" }']


def test_a_variant_may_be_several_blocks():
    document = opened(flat(), 'node { name: "a" }\nnode { name: "b" }\n')
    first = document.blocks[0]
    assert document.variant(first, 'node { name: "other" }')[0].field.children[0].raw == '"other"'
    assert len(document.variant(first, "node { } node { }")) == 2
