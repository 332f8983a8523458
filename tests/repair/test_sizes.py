import pytest

from shapelens.engine.snapshot import Snapshot
from shapelens.repair.patterns import pattern
from shapelens.repair.sizes import accepted, sized_inputs
from shapelens.repair.trial import finish
from tests.drawn import analyse
from tests.nets import conv, data, hourglass, layer, pool

CLASSIFIER = data(1, 3, 28, 28) + conv("c", "data", 5) + pool("p", "c", stride=2)
CLASSIFIER += layer("InnerProduct", "fc", "p", params="inner_product_param { num_output: 10 } ")


def axes(text, **options):
    analysis = analyse(text)
    ((_, site, output),) = sized_inputs(Snapshot(analysis))
    return finish(accepted(Snapshot(analysis), site, output, **options))


@pytest.mark.parametrize("size", [64, 70])
def test_multiples_even_from_a_size_that_fails(size):
    assert list(map(str, axes(hourglass(size, depth=5), limit=200))) == [
        "batch: any size (tried 1 to 16)",
        "height: multiples of 32, at least 32 (tried 1 to 200)",
        "width: multiples of 32, at least 32 (tried 1 to 200)",
    ]


def test_the_sizes_that_keep_trained_weights():
    assert axes(CLASSIFIER, limit=60)[1].rule == "any size, at least 5; trained weights fit 27 to 28"


def test_each_verdict_is_that_of_a_fresh_analysis():
    height = axes(hourglass(16), limit=40)[1]
    clean = [size for size in height.tried if not analyse(hourglass(16), inputs=[f"data=1,8,{size},16"]).findings()]
    assert list(height.sizes) == clean


def test_a_small_budget_narrows_the_range_and_claims_no_bound():
    height = axes(hourglass(400), budget=600)[1]
    assert 1 < height.tried[0] < 400 < height.tried[-1] < 800
    assert height.rule == "multiples of 4"


@pytest.mark.parametrize(
    ("sizes", "words"),
    [
        ([], "none"),
        ([224], "only 224"),
        (range(331, 601, 32), "331 + 32k"),
        (range(1, 601), "any size"),
        (range(190, 230), "190 to 229"),
        ([size for size in range(20, 601) if size % 8 in (5, 6)], "(21 to 22) + 8k"),
        ([3, *range(64, 601, 32)], "3, then multiples of 32, at least 64"),
    ],
)
def test_patterns(sizes, words):
    assert pattern(list(sizes), range(1, 601)) == words
