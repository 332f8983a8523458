import random

import pytest

from shapelens.shapes.dims import parse_dim
from shapelens.sizes.readable import as_product, simplest
from shapelens.sizes.region import Region
from shapelens.sizes.sets import Sizes

MULTIPLES = Region(dict.fromkeys("hw", Sizes.between(32, step=32)))


@pytest.mark.parametrize(
    ("dim", "region", "shown"),
    [
        ("32 * (h // 32)", MULTIPLES, "h"),
        ("32 * (h // 32)", Region(), "32 * (h // 32)"),
        ("(h + 3) // 4 - 2", MULTIPLES, "h // 4 - 2"),
        ("64 * (h // 32) * (w // 32) + 1", MULTIPLES, "(h // 4) * (w // 4) + 1"),
        ("(h - 2) * (w - 2) * n", Region(), "(h - 2) * n * (w - 2)"),
    ],
)
def test_shown(dim, region, shown):
    assert as_product(simplest(parse_dim(dim), region)) == shown


def test_what_is_shown_has_the_same_value_at_accepted_sizes():
    pick = random.Random(3)

    def side(name):
        return f"({pick.choice([1, 2, 8, -4])} * (({name} + {pick.randrange(9)}) // {pick.choice([2, 3, 8])}) + 1)"

    for _ in range(200):
        first, step = pick.randrange(1, 20), pick.choice([1, 4, 16])
        region = Region(dict.fromkeys("hw", Sizes.between(first, step=step)))
        text = (
            f"{pick.choice([1, 6, -16])} * {side('h')} {pick.choice('*+-')} max({side('w')}, 2) - {pick.randrange(3)}"
        )
        shown = as_product(simplest(parse_dim(text), region))
        for _ in range(5):
            sizes = {name: first + step * pick.randrange(30) for name in "hw"}
            assert eval(shown, dict(sizes)) == eval(text, dict(sizes)), (text, shown)
