import pytest

from shapelens.shapes.convolution import Convolution, Filter, convolve, convolve_back, multiply_adds
from shapelens.shapes.dims import product
from shapelens.shapes.window import Window
from tests.shapes.support import refusal, tensor


def conv(whole, share, groups, transposed=False):
    return Convolution(Window((3,), (2,), transposed=transposed), (2,), 1, Filter(whole, share, 1, 0, 1), groups)


@pytest.mark.parametrize("groups", [2, None])
def test_groups_may_be_written_or_implied(groups):
    x, c = tensor(5, 8, 11), conv(6, 4, groups)
    y = convolve(x, c)
    assert (y.shape, product(multiply_adds(x, y, c))) == ((5, 6, 5), 5 * 6 * 5 * 4 * 3)


def test_a_transposed_convolution_gives_a_share_for_each_group():
    x, c = tensor(5, 6, 5), conv(6, 4, 2, transposed=True)
    y = convolve_back(x, c)
    assert (y.shape, product(multiply_adds(x, y, c))) == ((5, 8, 11), 5 * 6 * 5 * 4 * 3)


def test_channels_that_do_not_fit():
    failure = refusal(convolve, tensor(1, 6, 9), conv(8, 4, 2))
    assert failure.text == "Op needs 8 input channels (2 groups of 4) for 'b', but 'a' has 6"
    assert refusal(convolve, tensor(1, 8, 9), conv(5, 4, None)).text.endswith("do not divide into 2 groups")


@pytest.mark.parametrize(("channels", "outputs", "groups"), [(6, 8, 4), (8, 6, 4), (8, 8, 0)])
def test_groups_must_divide_both_counts(channels, outputs, groups):
    assert refusal(convolve, tensor(1, channels, 9), conv(outputs, None, groups)).attribute == "group"
