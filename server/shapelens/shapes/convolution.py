"""The one convolution rule, for any layout of data and filter, with written or implied groups."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from shapelens.shapes.checks import blank, require_dim
from shapelens.shapes.dims import Dim, floordiv, mul, show
from shapelens.shapes.failure import OP, Failure, Operand, Side, at, operand
from shapelens.shapes.layout import axis_word
from shapelens.shapes.requirements import Comparison, indivisible, require, unequal
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.window import Window, arithmetic, output_size, slide
from shapelens.text.wording import counted


class Filter(NamedTuple):
    """The two channel counts of the weights. Either may be None where no tensor states it, as in Caffe."""

    whole: Dim  # all channels of the output; of the input, if transposed
    share: Dim  # one group's channels of the input; of the output, if transposed
    input: int | None = None  # which input holds the weights
    whole_axis: int | None = None
    share_axis: int | None = None

    def sides(self, axis: int | None) -> list[Side]:
        return [] if self.input is None else [Side(self.input, axis)]

    @property
    def name(self) -> str:
        return "its weights" if self.input is None else operand(self.input)


def filter_of(w: Tensor, input: int, whole_axis: int = 0, share_axis: int = 1) -> Filter:
    whole, share = (axis % w.rank if w.rank else None for axis in (whole_axis, share_axis))
    return Filter(w.dim(whole_axis), w.dim(share_axis), input, whole, share)


class Convolution(NamedTuple):
    """A depthwise one has implied groups and a filter whose `share` is 1."""

    window: Window
    axes: tuple[int, ...]  # those of the data that the window slides along
    channels: int  # the data's axis
    filter: Filter
    groups: int | None = 1  # None if implied: as many as the data's channels hold shares
    data: int = 0  # which input it is
    groups_attribute: str = "group"


class Sliding(Protocol):
    """`window.slide`, or a dialect's version of it that tolerates what its framework does."""

    def __call__(
        self, x: Tensor, window: Window, axes: Sequence[int], *, channels: tuple[int, Dim], input: int
    ) -> Tensor: ...


def convolve(x: Tensor, c: Convolution, sliding: Sliding = slide) -> Tensor:
    y = sliding(x, c.window, c.axes, channels=(c.channels, c.filter.whole), input=c.data)
    if c.groups is None:
        _check_implied_groups(x, c, y)
    else:
        check_groups(x, c, c.groups, y)
    return y


def convolve_back(x: Tensor, c: Convolution, sliding: Sliding = slide) -> Tensor:
    """A transposed convolution. One that is told its output's shape also needs `check_convolves_back`."""
    groups, weights = 1 if c.groups is None else c.groups, c.filter
    outputs = mul(weights.share, groups)
    y = sliding(x, c.window, c.axes, channels=(c.channels, outputs), input=c.data)
    other = next(iter(weights.sides(weights.whole_axis)), None)
    require_dim(x, c.channels, weights.whole, input=c.data, other=other, likely=[y], certain=[y])
    check_groups(x, c._replace(filter=Filter(outputs, None)), groups, y)
    return y


def check_convolves_back(x: Tensor, c: Convolution, y: Tensor, told: Operand) -> None:
    """The output `y` that `told` asks of a transposed convolution must give `x` again, so several sizes fit."""
    forward = c.window._replace(transposed=False)
    for i, axis in enumerate(c.axes):
        size = y.dim(axis)
        if unequal(back := output_size(forward, i, size), x.dim(axis)):
            word = axis_word(x if x.layout else y, axis)
            needed = f"an output that convolves back to the {word} of {operand(c.data)}, {show(x.dim(axis))}"
            asker = told if isinstance(told, str) else operand(told)
            found = f"{asker} asks for {show(size)}: {arithmetic(forward, i, size)} = {show(back)}"
            message, sides = f"{OP} needs {needed}, but {found}", [Side(c.data, axis)]
            raise Failure("shape-mismatch", message, **at(told), sides=sides, likely=[y], certain=[blank(y, [axis])])


def check_groups(x: Tensor, c: Convolution, groups: int, y: Tensor) -> None:
    """`groups` divides both channel counts, and the weights take one group's share of the input."""
    channels, weights, attribute = x.dim(c.channels), c.filter, c.groups_attribute
    data, found = Side(c.data, c.channels), f"{operand(c.data)} has {show(channels)}"
    if groups < 1:
        message = f"{OP} needs at least 1 group, but {attribute} is {groups}"
        raise Failure("invalid-attribute", message, attribute=attribute, likely=[y], certain=[y])
    if unequal(channels, needed := mul(weights.share, groups)):
        split = f" ({groups} groups of {show(weights.share)})" if groups > 1 else ""
        message = f"{OP} needs {show(needed)} input channels{split} for {weights.name}, but {found}"
        sides = [data, *weights.sides(weights.share_axis)]
        raise Failure("shape-mismatch", message, input=c.data, sides=sides, likely=[y], certain=[y])
    if groups == 1:
        return
    if indivisible(channels, groups):
        message = f"{OP} needs channels that divide into {groups} groups, but {found}"
        raise Failure("shape-mismatch", message, attribute=attribute, sides=[data], likely=[y], certain=[y])
    if indivisible(weights.whole, groups):
        message = f"{OP} needs output channels that divide into {groups} groups, but there are {show(weights.whole)}"
        raise Failure("invalid-attribute", message, attribute=attribute, likely=[y])


def _check_implied_groups(x: Tensor, c: Convolution, y: Tensor) -> None:
    channels, weights = x.dim(c.channels), c.filter
    groups, found = floordiv(channels, weights.share), f"{operand(c.data)} has {show(channels)}"
    if weights.share == 0 or indivisible(channels, weights.share):
        needed = f"{show(weights.share)} input channels for {weights.name}, or a multiple for groups"
    elif isinstance(weights.share, int) and (groups == 0 or indivisible(weights.whole, groups)):
        needed = f"{counted(weights.share, 'input channel')} for {weights.name}"
        found += f", and {show(weights.whole)} output channels do not divide into {show(groups)} groups"
    else:
        require(Comparison("%", weights.whole, groups))
        return
    sides = [Side(c.data, c.channels), *weights.sides(weights.share_axis)]
    raise Failure(
        "shape-mismatch", f"{OP} needs {needed}, but {found}", input=c.data, sides=sides, likely=[y], certain=[y]
    )


def multiply_adds(x: Tensor, y: Tensor, c: Convolution) -> Shape:
    """Each element of a convolution's output meets one filter, as does each of a transposed one's input."""
    each, other = (x, y) if c.window.transposed else (y, x)
    share = floordiv(other.dim(c.channels), c.groups) if c.filter.share is None else c.filter.share
    return each.size, share, *c.window.kernel
