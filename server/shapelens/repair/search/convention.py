"""How unusual a sliding window or a size is: among networks at large, and in its own file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import lru_cache
from math import log

from shapelens.graph.model import Node
from shapelens.repair import costs
from shapelens.shapes.tensor import Shape
from shapelens.shapes.window import Window, unread

_USUAL_SIZES = (28, 112, 227, 299, 300, 321, 331, 473, 500, 513)
_SERIAL = re.compile(r"\d++[a-z]?+(?![a-z])(?=.*?[^\W\d])|\d++$")


def is_usual(sizes: Iterable[int]) -> bool:
    """Whether an image of this size is in common use."""
    return all(size in _USUAL_SIZES or size % 32 == 0 for size in sizes)


@lru_cache(maxsize=4096)
def oddness(window: Window, learned: bool, sizes: Shape) -> float:
    """0 for the likes of a 3x3 convolution that keeps its size. The window must be complete."""
    axes = range(len(window.kernel))
    if not axes:
        return 0.0
    whole = window.kernel == sizes and window.padding in ("explicit", "valid") and not window.transposed
    if whole and not any(map(any, window.pads)) and min(window.stride) > 0 and set(window.dilation) == {1}:
        return 0.0
    # In a 1xN window over an input of one row, the idle axis says nothing.
    live = [i for i in axes if sizes[i] != 1 or window.kernel[i] != 1 or window.stride[i] != 1 or any(window.pads[i])]
    live = live or [0]
    pads = [_pad_oddness(window, i, learned) for i in live]
    cost = max(pads) + max(_shape_oddness(window, i, learned) + size_oddness(window, i, sizes, learned) for i in live)
    kernels = {window.kernel[i] for i in live}
    if len(kernels) > 1:
        cost += costs.KERNEL_IN_A_LINE if 1 in kernels else costs.UNEVEN
    elif len({window.pads[i] for i in live}) > 1:
        cost += costs.UNEVEN
    cost += costs.UNEVEN * (len({window.stride[i] for i in live}) > 1)
    return cost + costs.UNEVEN * (len({window.dilation[i] for i in live if window.kernel[i] != 1}) > 1)


def size_oddness(window: Window, i: int, sizes: Shape, learned: bool) -> float:
    """The part of a window's oddness that depends on the size of its input."""
    size, kernel = sizes[i], window.kernel[i]
    if not isinstance(size, int) or not isinstance(kernel, int) or window.stride[i] < 1 or window.transposed:
        return 0.0
    if not learned and kernel > 3 and window.stride[i] == 1 and kernel != size and not _keeps_size(window, i):
        return costs.POOL_NOT_GLOBAL
    return costs.ROWS_UNREAD if kernel > 1 and unread(window, i, size) else 0.0


def _keeps_size(window: Window, i: int) -> bool:
    return window.padding.startswith(("same", "half")) or any(window.pads[i])


def _pad_oddness(window: Window, i: int, learned: bool) -> float:
    kernel, stride, (begin, end) = window.kernel[i], window.stride[i], window.pads[i]
    if window.padding.startswith(("same", "half")) or not isinstance(kernel, int):
        return 0.0
    if min(begin, end) < 0:
        return costs.INVALID
    extent = window.dilation[i] * (kernel - 1) + 1
    if begin == end == 0:
        strided = costs.UNPADDED_STRIDED if learned else costs.UNPADDED_STRIDED_POOL
        return 0.0 if extent <= stride else costs.UNPADDED if stride == 1 else strided
    if begin == end and begin + end in (extent - 1, extent - stride):
        return 0.0
    if end - begin == 1 and extent - stride <= begin + end < extent:
        return costs.SAME_WRITTEN_OUT
    return (costs.PAD_PAST_KERNEL if max(begin, end) >= extent else costs.ODD_PAD) + costs.SIDES_DIFFER * (begin != end)


def _shape_oddness(window: Window, i: int, learned: bool) -> float:
    kernel, stride, dilation = window.kernel[i], window.stride[i], window.dilation[i]
    if stride < 1 or dilation < 1 or (isinstance(kernel, int) and kernel < 1):
        return costs.INVALID
    dilated = costs.DILATED + costs.DILATED_STRIDED * (stride > 1) + costs.DILATED_POOL * (not learned)
    cost = 0.0 if dilation == 1 else costs.DILATED_POINT if kernel == 1 else dilated
    if not isinstance(kernel, int):
        return cost + costs.PER_STRIDE_OF_OPEN_KERNEL * (stride - 1)
    tiles = stride > 1 and kernel in (stride, 2 * stride)
    if tiles:
        if learned and not window.transposed:
            return cost + (costs.PATCHES + costs.LARGE_PATCHES * (stride > 4))
        return cost + costs.TILES * (kernel != 2 or learned)
    wide = costs.WIDE_KERNEL if kernel <= 7 else costs.HUGE_KERNEL
    cost += costs.EVEN_KERNEL if kernel % 2 == 0 else wide * (kernel > 3)
    cost += (
        0.0 if learned else costs.POINT_POOL * (kernel == 1) + costs.SLIDING_PAIR_POOL * (kernel == 2 and stride == 1)
    )
    if stride == 2:
        return cost + (costs.STRIDED_POINT if kernel == 1 else costs.STRIDED * learned)
    if stride > 2:
        return cost + (costs.LONG_STRIDE if kernel > stride + 1 else costs.LONG_STRIDE_SMALL_KERNEL)
    return cost + costs.UNSTRIDED_POOL * (not learned) + costs.UNSTRIDED_TRANSPOSED * window.transposed


class Peers:
    """How often each window occurs in a file: with its operator, with its channels, and under a like name."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[Hashable, Window]] = Counter()

    @staticmethod
    def peer_keys(node: Node, channels: Hashable) -> tuple[Hashable, ...]:
        """`res4b_branch2a` and `res4c_branch2a` are peers, and so are two 256 -> 64 convolutions."""
        return node.op, (node.op, channels), (node.op, _SERIAL.sub("", node.label[:80]), "named")

    def add(self, peer_keys: tuple[Hashable, ...], window: Window) -> None:
        for key in peer_keys:
            self._counts[key, window] += 1

    def support(self, peer_keys: tuple[Hashable, ...], window: Window, *, own: bool = False) -> float:
        """How much the other nodes speak for a window; `own` if it is the node's present one."""
        counts = self._counts
        if (peer_keys[0], window) not in counts:
            return 0.0
        others = (counts[key, window] - own for key in peer_keys)
        return sum(min(costs.PEER_SUPPORT * log(1 + 2 * count), costs.MOST_PEER_SUPPORT) for count in others)
