import itertools
import math

import pytest

from shapelens.shapes.dims import evaluate, show
from shapelens.shapes.failure import Side
from shapelens.shapes.layout import axis_word
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.window import (
    Window,
    arithmetic,
    check_window,
    effective_pads,
    output_size,
    slide,
    unread,
)
from tests.shapes.support import h, n, refusal, tensor

WINDOWS = [
    Window((k,), (s,), (d,), (pads,))
    for k, s, d, pads in itertools.product((1, 2, 3), (1, 2, 3), (1, 2), ((0, 0), (1, 1), (0, 2)))
]
MODES = [
    {},
    {"rounding": "ceil"},
    {"rounding": "ceil", "drop_last": True},
    {"rounding": "truncate"},
    {"padding": "same"},
    {"padding": "valid"},
    {"transposed": True, "output_padding": (1,)},
    {"transposed": True, "padding": "same"},
]


def test_floor_counts_the_windows_that_fit():
    for window, size in itertools.product(WINDOWS, range(5, 10)):
        (k,), (s,), (d,), ((begin, end),) = window[:4]
        ends = [at + d * (k - 1) for at in range(-begin, size + end, s) if at + d * (k - 1) < size + end]
        assert output_size(window, 0, size) == len(ends)
        assert unread(window, 0, size) == max(size - 1 - ends[-1], 0)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_symbols_and_the_written_sum_agree_with_integers(mode):
    names = {"ceil": math.ceil, "trunc": math.trunc}
    for window in (window._replace(**mode) for window in WINDOWS):
        for size in (5, 6, 7):
            expected = output_size(window, 0, size)
            assert evaluate(output_size(window, 0, h), {"h": size}) == expected
            assert eval(arithmetic(window, 0, size), names) == expected
            assert eval(arithmetic(window, 0, h), {"h": size, **names}) == expected


def test_rounding_modes():
    assert output_size(Window((10,), (2,), rounding="truncate"), 0, 9) == 1
    assert arithmetic(Window((10,), (2,), rounding="truncate"), 0, 9) == "trunc((9 + 2*0 - 10) / 2) + 1"
    assert output_size(Window((10,), (2,)), 0, 9) == 0
    assert output_size(Window((1,), (2,), rounding="ceil"), 0, 8) == 5
    assert output_size(Window((1,), (2,), rounding="ceil", drop_last=True), 0, 8) == 4
    assert output_size(Window((4,), (2,), (1,), ((1, 1),), transposed=True), 0, h) == 2 * h
    assert output_size(Window((3,), (0,)), 0, 8) is None
    assert arithmetic(Window((3,)), 0, 56) == "(56 + 2*0 - 3) // 1 + 1"
    assert show(output_size(Window((3,), (2,), (1,), ((1, 1),)), 0, h)) == "(h + 1) // 2"


def test_same_padding_puts_the_odd_row_at_one_end():
    assert effective_pads(Window((3,), (2,), padding="same"), 0, 8) == (0, 1)
    assert effective_pads(Window((3,), (2,), padding="same_lower"), 0, 8) == (1, 0)
    assert effective_pads(Window((3,), padding="same"), 0, h) == (1, 1)


def test_slide_keeps_layout_and_unknowns():
    x = tensor(n, 3, None, 8, layout="NCHW")
    assert slide(x, Window((3, 3)), (2, 3), channels=(1, 16)) == tensor(n, 16, None, 6, layout="NCHW")
    assert slide(Tensor("float32"), Window((3,)), (2,)) == Tensor("float32")
    assert slide(tensor(h), Window((99,)), (0,)).shape == (h - 98,)
    assert refusal(slide, tensor(1, 3), Window((3,)), (2,)).code == "rank-mismatch"
    assert [axis_word(x, 2), axis_word(x, -1), axis_word(tensor(1, 2, 3), 2)] == ["height", "width", "axis 2"]


def test_kernel_larger_than_the_input():
    failure = refusal(slide, tensor(1, 3, 4, 9, layout="NCHW"), Window((7, 7), pads=((1, 1), (0, 0))), (2, 3))
    assert failure.text == "Op needs room for a kernel of 7, but 'a' has height 4 (6 when padded)"
    assert (failure.code, failure.attribute, failure.sides) == ("window-too-large", "kernel", (Side(0, 2),))
    assert (failure.likely[0].shape, failure.certain[0].shape) == ((1, 3, 1, 3), (1, 3, None, 3))


def test_overhang_and_smallest():
    window = Window((10,), (2,), rounding="ceil")
    assert slide(tensor(9), window, (0,), overhang=True).shape == (1,)
    assert refusal(slide, tensor(9), window, (0,)).code == "window-too-large"
    assert slide(tensor(8), window, (0,), overhang=True, smallest=0).shape == (0,)
    assert refusal(slide, tensor(8), window, (0,), overhang=True).code == "window-too-large"
    assert "= -1" in refusal(slide, tensor(1), Window((1,), pads=((1, 1),), transposed=True), (0,)).text


@pytest.mark.parametrize(
    ("role", "window"),
    [
        ("kernel", Window((0,))),
        ("stride", Window((1,), (0,))),
        ("dilation", Window((1,), (1,), (-1,))),
        ("pad", Window((3,), pads=((0, -1),))),
        ("pad", Window((3,), pads=((3, 0),))),
        ("output_padding", Window((1,), output_padding=(-1,))),
    ],
)
def test_bad_settings_name_their_role(role, window):
    assert refusal(check_window, window, max_pad_below_kernel=True).attribute == role
