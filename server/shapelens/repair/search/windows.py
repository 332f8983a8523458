"""Other values for a sliding window's parts, and for the amounts of a separate Pad."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from shapelens.repair import costs
from shapelens.shapes.tensor import Shape
from shapelens.shapes.window import Window

Pads = tuple[tuple[int, int], ...]

_FIELDS = {"pad": "pads"}


def variants(window: Window, sizes: Shape, gaps: Collection[int], *, uneven: bool) -> Iterator[tuple[str, Window]]:
    """Each role with the windows that differ in it: on every axis alike or, if `uneven`, on one axis or side.

    `gaps` are the differences between the sizes in dispute.
    """
    if not window.kernel:
        return
    for role in ("stride", "kernel", "dilation", *["output_padding"] * window.transposed):
        present = getattr(window, role)
        if all(isinstance(number, int) for number in present):
            values = _numbers(role, window, sizes, gaps)
            for numbers in _spread(present, values, uneven):
                yield role, _with(window, role, numbers)
    for pads in _pads(window, gaps, uneven):
        yield "pad", window._replace(pads=pads, padding="explicit")
    if uneven:
        return
    none = ((0, 0),) * len(window.kernel)
    if not window.padding.startswith("same"):
        yield "pad", window._replace(pads=none, padding="same")
    elif window.padding != "valid":
        yield "pad", window._replace(pads=none, padding="valid")
    if not window.transposed:
        yield "rounding", window._replace(rounding="floor" if window.rounding == "ceil" else "ceil")


def is_uneven(window: Window) -> bool:
    lists: Iterable[tuple[Any, ...]] = (window.kernel, window.stride, window.dilation, sum(window.pads, ()))
    return any(len(set(numbers)) > 1 for numbers in lists)


def distance(role: str, old: Window, new: Window) -> float:
    """A little for each unit by which a number moves, so that the smaller of two like changes wins."""
    if role == "rounding":
        return 0.0
    if old.padding != new.padding:
        return costs.OTHER_PADDING_MODE if "explicit" not in (old.padding, new.padding) else costs.EXPLICIT_PADDING_MODE
    before, after = (getattr(window, _FIELDS.get(role, role)) for window in (old, new))
    if role == "pad":
        before, after = sum(before, ()), sum(after, ())
    return min(
        costs.PER_UNIT_MOVED * max(abs(a - b) for a, b in zip(before, after, strict=True)), costs.MOST_FOR_MOVING
    )


def _with(window: Window, role: str, numbers: tuple[int, ...]) -> Window:
    changed: dict[str, Any] = {role: numbers}
    return window._replace(**changed)


def _spread(present: tuple[Any, ...], values: Iterable[Any], uneven: bool) -> list[tuple[Any, ...]]:
    if uneven:
        found = [(*present[:i], value, *present[i + 1 :]) for value in values for i in range(len(present))]
    else:
        found = [(value,) * len(present) for value in values]
    return [numbers for numbers in dict.fromkeys(found) if numbers != present]


def _numbers(role: str, window: Window, sizes: Shape, gaps: Collection[int]) -> list[int]:
    present: tuple[int, ...] = getattr(window, role)
    stride, pads = max(window.stride), {begin + end for begin, end in window.pads}
    kernels = [kernel for kernel in window.kernel if isinstance(kernel, int)]
    near = {number + step for number in present for step in (-1, 0, 1)}
    if role == "output_padding":
        return list(range(min(stride, 8)))
    if role == "stride":
        found = {1, 2, 3, 4, *near, *kernels, stride // 2, stride * 2}
    elif role == "dilation":
        keeping = {pad // (kernel - 1) for pad in pads for kernel in kernels if kernel > 1}
        found = {1, 2, *near, *keeping, present[0] // 2, present[0] * 2} if kernels != [1] * len(kernels) else {1}
    else:
        fitting = {size for size in sizes if isinstance(size, int) and size <= max(2 * present[0], 16)}
        shifted = {number + step for number in present for step in (-2, 2, *gaps, *(gap * stride for gap in gaps))}
        found = {1, 2, 3, 5, 7, stride, *near, *fitting, *shifted, *(pad + 1 for pad in pads)}
    return sorted(number for number in found if number >= 1)


def _pads(window: Window, gaps: Collection[int], uneven: bool) -> list[Pads]:
    present, stride = window.pads, max(window.stride)
    kernels = [kernel if isinstance(kernel, int) else 1 for kernel in window.kernel]
    totals = [max(dilation * (kernel - 1), 0) for kernel, dilation in zip(kernels, window.dilation, strict=True)]
    steps = {-1, 0, 1, *gaps, *(gap // 2 for gap in gaps), *(gap * stride // 2 for gap in gaps)}
    amounts = {0, 1, 2, *(total // 2 for total in totals), *(pad + step for pad in sum(present, ()) for step in steps)}
    values = sorted(amount for amount in amounts if amount >= 0)
    found = _spread(present, [(amount, amount) for amount in values], uneven)
    if uneven:
        found += _one_side(present, values, range(len(present)))
    else:
        found.append(tuple((total // 2, total - total // 2) for total in totals))
        found += [tuple((begin, end + step) for begin, end in present) for step in (-1, 1)]
        found += [tuple((begin + step, end) for begin, end in present) for step in (-1, 1)]
    same_as_now = present if window.padding in ("explicit", "valid") else None
    return [pads for pads in dict.fromkeys(found) if pads != same_as_now and min(sum(pads, ())) >= 0]


def _one_side(present: Pads, values: Iterable[int], axes: Iterable[int]) -> list[Pads]:
    values = list(values)
    return [
        (*present[:i], pair, *present[i + 1 :])
        for i in axes
        for value in values
        for pair in ((value, present[i][1]), (present[i][0], value))
    ]


def pad_variants(present: Pads, gaps: Collection[int]) -> list[Pads]:
    """Other amounts for a separate Pad: on all the axes that it pads, on one of them, or on one side."""
    padded = [i for i, pair in enumerate(present) if any(pair)] or list(range(1, len(present)))
    steps = {-2, -1, 0, 1, 2, *gaps, *(gap // 2 for gap in gaps), *(2 * gap for gap in gaps)}
    values = sorted({0, *(pad + step for i in padded for pad in present[i] for step in steps if pad + step >= 0)})
    pairs = [pair for value in values for pair in ((value, value), (value, value + 1))]
    found = [tuple(pair if i in padded else old for i, old in enumerate(present)) for pair in pairs]
    found += [(*present[:i], pair, *present[i + 1 :]) for i in range(len(present)) for pair in pairs[:8]]
    return [pads for pads in dict.fromkeys(found + _one_side(present, values, padded)) if pads != present]


def pad_oddness(pads: Pads) -> float:
    """0 for equal amounts on both sides of two axes."""
    pairs = [pair for pair in pads if any(pair)]
    if not pairs:
        return costs.PADS_NOTHING
    if min(sum(pairs, ())) < 0:
        return costs.PAD_CROPS
    sides = max(
        0.0 if begin == end else costs.PAD_ONE_MORE_AT_END if end - begin == 1 else costs.PAD_LOPSIDED
        for begin, end in pairs
    )
    cost = sides + costs.PAD_AXES_DIFFER * (len(set(pairs)) > 1) + costs.PAD_NOT_TWO_AXES * (len(pairs) != 2)
    return cost + costs.PER_UNIT_PADDED * max(sum(pairs, ()))
