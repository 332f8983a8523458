import pytest

from shapelens.engine.snapshot import Snapshot
from shapelens.repair.sizing.accepted import accepted, accepted_if_changed, sized_inputs, verified_examples
from shapelens.repair.sizing.axes import axis_sizes
from shapelens.repair.sizing.patterns import pattern
from shapelens.repair.trial import finish
from tests.drawn import analyse
from tests.nets import conv, data, hourglass, layer, pool

CLASSIFIER = data(1, 3, 28, 28) + conv("c", "data", 5) + pool("p", "c", stride=2)
CLASSIFIER += layer("InnerProduct", "fc", "p", params="inner_product_param { num_output: 10 } ")


def axes(text, limit=None, **options):
    snapshot = Snapshot(analyse(text, **options))
    found = finish(accepted_if_changed(snapshot)) or finish(accepted(snapshot))
    return axis_sizes(found, finish(sized_inputs(snapshot)), limit)["data"]


@pytest.mark.parametrize("size", [64, 70])
def test_multiples_even_from_a_size_that_fails(size):
    assert [(axis.word, axis.rule, axis.tried) for axis in axes(hourglass(size, depth=5), limit=200)] == [
        ("batch", "any size", range(1, 17)),
        ("height", "multiples of 32, at least 32", range(1, 201)),
        ("width", "multiples of 32, at least 32", range(1, 201)),
    ]


@pytest.mark.parametrize("inputs", [[], ["data=n,3,28,28"]])
def test_the_sizes_that_keep_trained_weights(inputs):
    assert axes(CLASSIFIER, 60, inputs=inputs)[1].rule == "any size, at least 5; trained weights fit 27 to 28"


def test_trained_weights_pin_the_channels_and_the_area():
    found = finish(accepted(Snapshot(analyse(CLASSIFIER))))

    def fits(channels, height, width):
        sizes = {"batch": 7, "channels": channels, "height": height, "width": width}
        return all(condition.holds(sizes) for condition in found.for_weights)

    assert fits(3, 27, 28)
    assert fits(3, 16, 52)
    assert not fits(1, 28, 28)
    assert not fits(3, 28, 30)


def test_examples_keep_trained_weights():
    snapshot = Snapshot(analyse(CLASSIFIER))
    shapes = [one["data"] for one in finish(verified_examples(snapshot, finish(accepted(snapshot))))]
    assert shapes == [(1, 3, 28, 28), (2, 3, 28, 28)]


def test_each_verdict_is_that_of_a_fresh_analysis():
    height = axes(hourglass(16), limit=40)[1]
    clean = [size for size in height.tried if not analyse(hourglass(16), inputs=[f"data=1,8,{size},16"]).findings()]
    assert list(height.sizes) == clean


def test_a_huge_limit_narrows_the_list():
    height = axes(hourglass(400), limit=10**9)[1]
    assert 400 in height.sizes
    assert len(height.tried) <= 100_000


def test_examples_work_where_the_present_size_fails():
    snapshot = Snapshot(analyse(hourglass(70, depth=5)))
    shapes = [one["data"] for one in finish(verified_examples(snapshot, finish(accepted(snapshot))))]
    assert shapes == [(1, 8, 64, 64), (2, 8, 128, 128)]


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
