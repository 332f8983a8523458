import itertools
import random

import numpy as np

from shapelens.shapes.dims import evaluate, show
from shapelens.shapes.slicing import END, gather, gather_nd, slice_axes, slice_by_size, slice_size, strided_slice
from shapelens.shapes.values import shape_of
from tests.shapes.support import agree, counting, n, of, random_shape, refusal, s, tensor, vector


def test_slice_of_a_symbol_is_pythons():
    bounds = (-END, -3, -1, 0, 1, 4, END, s, -s)
    for start, stop, step in itertools.product(bounds, bounds, (1, 2, -1, -3)):
        length = slice_size(n, start, stop, step)
        for env in ({"n": size, "s": 2} for size in (1, 2, 5)):
            cut = (evaluate(start, env), evaluate(stop, env), step)
            assert evaluate(length, env) == slice_size(env["n"], *cut) == len(range(env["n"])[slice(*cut)])


def test_slices_read_well():
    cuts = [(n, 0, END), (n, 1, END), (n, -3, END), (512, 0, s), (n, 0, END, 2), (n, -1, -END, -1), (n, 0, None)]
    assert [show(slice_size(*cut)) for cut in cuts] == [
        "n",
        "n - 1",
        "min(n, 3)",
        "min(s, 512)",
        "(n + 1) // 2",
        "n",
        "?",
    ]


def encoded(x, index):
    masks = dict.fromkeys(["begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"], 0)
    rows = []
    for i, item in enumerate(index):
        if isinstance(item, slice):
            masks["begin_mask"] |= (item.start is None) << i
            masks["end_mask"] |= (item.stop is None) << i
            rows.append((item.start or 0, item.stop or 0, item.step))
        else:
            masks[{...: "ellipsis_mask", None: "new_axis_mask"}.get(item, "shrink_axis_mask")] |= 1 << i
            rows.append((item if isinstance(item, int) else 0, 0, 1))
    return strided_slice(of(x), *zip(*rows, strict=True), **masks)


def test_strided_slice_against_numpy():
    rng = random.Random(6)
    for _ in range(800):
        cuts = [slice(*rng.choices([None, -5, -1, 0, 1, 2], k=2), rng.choice([1, 2, -1, 1, 0])) for _ in range(3)]
        index = tuple(rng.choices([..., None, rng.randint(-3, 2), *cuts], k=rng.randint(1, 3)))
        result = agree(encoded, lambda x, index: x[index], counting(*random_shape(rng)), index)
        assert result is None or result.value is not None


def test_gather_against_numpy():
    rng = random.Random(7)
    for _ in range(300):
        picks = counting(*random_shape(rng, high=2, sizes=(1, 2)), start=rng.randint(-3, 1))
        x = counting(*random_shape(rng, low=1))
        result = agree(lambda x, i, axis: gather(of(x), of(i), axis), np.take, x, picks, rng.randint(-2, 2))
        assert result is None or result.value is not None


def test_symbols_flow_through_a_shape():
    shape = shape_of(tensor(n, s, 8))
    assert slice_axes(shape, (0,), (-1,)) == slice_by_size(shape, (0,), (2,)) == vector(n, s)
    assert gather(shape, vector(-2, 0)) == vector(s, n)


def test_batches_and_coordinates():
    assert gather(tensor(n, 5, 6), tensor(2, 7), 2, 1).shape == (2, 5, 7)
    assert gather_nd(tensor(2, 5, 6), tensor(n, 7, 1), 1).shape == (2, 7, 6)
    x = counting(2, 3, 2)
    assert gather_nd(of(x), of([[1, -1], [0, 1]])) == of(x[[1, 0], [-1, 1]])
    assert refusal(gather, tensor(2, 5), tensor(3, 1), 1, 1).code == "shape-mismatch"
    assert refusal(gather_nd, tensor(2), tensor(1, 2)).code == "rank-mismatch"


def test_bad_slices():
    assert refusal(slice_axes, tensor(4), (0,), (1,), (0,), (0,), steps_source=4).input == 4
    assert refusal(slice_axes, tensor(4), (0,), (1, 2)).text == "Op needs as many ends as starts, but has 2 and 1"
    assert refusal(slice_by_size, tensor(4), (2,), (3,)).code == "shape-mismatch"
    assert slice_by_size(tensor(n), (2,), (-1,)).shape == (n - 2,)
    assert gather(vector(1), vector(5), check_range=False) == vector(None)
