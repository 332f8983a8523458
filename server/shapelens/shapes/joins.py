"""Joining tensors along an axis, and taking them apart. `source` says where an operand is written."""

from __future__ import annotations

import math
from collections.abc import Sequence

from shapelens.shapes.axes import inserted, resized
from shapelens.shapes.checks import blank, limit_rank, normalise_axis, same_shape
from shapelens.shapes.dims import Dim, ceildiv, floordiv, mul, show, sub, total
from shapelens.shapes.failure import OP, Failure, Operand, Side, at, operand, refused
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import below, indivisible, unequal
from shapelens.shapes.tensor import Element, Shape, Tensor, show_shape
from shapelens.shapes.values import elements_of, small_shape, take, with_value

MAX_PARTS = 65536


def _interleave(tensors: Sequence[Tensor], axis: int, result: Tensor) -> Tensor:
    shape = small_shape(result.shape) if any(x.value is not None for x in tensors) else None
    if shape is None:
        return result
    rows = math.prod(shape[:axis])
    parts = [elements_of(x) or () for x in tensors]
    value: list[Element] = []
    for row in range(rows):
        for part in parts:
            width = len(part) // rows
            value += part[row * width : (row + 1) * width]
    return with_value(result, value)


def concat(
    tensors: Sequence[Tensor],
    axis: int,
    indices: Sequence[int] | None = None,
    *,
    source: Operand | None = "axis",
) -> Tensor:
    rank = next((len(x.shape) for x in tensors if x.shape is not None), None)
    axis = normalise_axis(axis, rank, source=source)
    length = total([x.dim(axis) if x.rank == rank else None for x in tensors])
    try:
        common = same_shape(tensors, indices, skip=axis)
    except Failure as failure:
        failure.likely = tuple(resized(x, axis, length) for x in failure.likely)
        failure.certain = tuple(resized(x, axis, length) for x in failure.certain)
        raise
    return _interleave(tensors, axis, resized(common, axis, length))


def stack(tensors: Sequence[Tensor], axis: int, indices: Sequence[int] | None = None) -> Tensor:
    rank = next((len(x.shape) + 1 for x in tensors if x.shape is not None), None)
    limit_rank(rank or 0)
    axis = normalise_axis(axis, rank, source="axis")
    try:
        common = same_shape(tensors, indices)
    except Failure as failure:
        failure.likely = tuple(inserted(x, axis, len(tensors)) for x in failure.likely)
        failure.certain = tuple(inserted(x, axis, len(tensors)) for x in failure.certain)
        raise
    return _interleave(tensors, axis, inserted(common, axis, len(tensors)))


def _check_count(count: int, source: Operand | None, least: int = 1) -> None:
    if count < least:
        raise refused(f"{OP} needs {least} or more parts, but there are {count}", source)
    if count > MAX_PARTS:
        message = f"{OP} would give {count} parts, but the limit is {MAX_PARTS}"
        raise Failure("limit-exceeded", message, **at(source))


def _parts(x: Tensor, axis: int, sizes: Sequence[Dim]) -> list[Tensor]:
    parts = [resized(x, axis, size) for size in sizes]
    shape = None if x.value is None else small_shape(x.shape)
    lengths = [size for size in sizes if isinstance(size, int)]
    if shape is None or len(lengths) < len(sizes):
        return parts
    picks, start = list(map(range, shape)), 0
    for i, length in enumerate(lengths):
        picks[axis] = range(start, start + length)
        parts[i] = take(x, picks, parts[i])
        start += length
    return parts


def split_even(
    x: Tensor,
    axis: int,
    count: int,
    *,
    last_smaller: bool = False,
    input: int = 0,
    source: Operand | None = None,
    axis_source: Operand = "axis",
) -> list[Tensor]:
    """`count` equal parts; with `last_smaller`, the last takes what is left. `source` holds the count."""
    _check_count(count, source)
    axis = normalise_axis(axis, x.rank, source=axis_source)
    length = x.dim(axis)
    size = ceildiv(length, count) if last_smaller else floordiv(length, count)
    last = sub(length, mul(size, count - 1)) if last_smaller else size
    if below(last, 0) if last_smaller else indivisible(length, count):
        found = f"{operand(input)} has {sized(x, axis, show(length))}"
        raise Failure(
            "shape-mismatch",
            f"{OP} needs a size that divides into {count} parts, but {found}",
            input=input,
            sides=[Side(input, axis)],
            likely=[resized(x, axis, size)] * count,
            certain=[blank(x, [axis])] * count,
        )
    return _parts(x, axis, [size] * (count - 1) + [last])


def split_sizes(
    x: Tensor,
    axis: int,
    sizes: Shape,
    *,
    infer: bool = False,
    source: Operand | None = None,
    axis_source: Operand = "axis",
) -> list[Tensor]:
    """Parts of the sizes that `source` holds. With `infer`, one may be -1 for what is left."""
    axis = normalise_axis(axis, x.rank, source=axis_source)
    free = [i for i, size in enumerate(sizes) if infer and size == -1]
    if len(free) > 1 or any(below(size, 0) for i, size in enumerate(sizes) if i not in free):
        needed = "sizes of at least 0" + (", and at most one -1" if infer else "")
        raise refused(f"{OP} needs {needed}, but they are {show_shape(sizes)}", source)
    length, given = x.dim(axis), total(size for i, size in enumerate(sizes) if i not in free)
    if below(length, given) if free else unequal(length, given):
        found = f"{show_shape(sizes)} add up to {show(given)} and {operand(0)} has {sized(x, axis, show(length))}"
        raise Failure(
            "shape-mismatch",
            f"{OP} needs sizes that add up to the whole, but {found}",
            **at(0 if source is None else source),
            sides=[Side(0, axis)],
            likely=[resized(x, axis, None if size == -1 else size) for size in sizes],
            certain=[blank(x, [axis])] * len(sizes),
        )
    return _parts(x, axis, [sub(length, given) if i in free else size for i, size in enumerate(sizes)])


def unstack(x: Tensor, axis: int, count: int) -> list[Tensor]:
    """The `count` slices along `axis`, each without that axis."""
    _check_count(count, None, least=0)
    if x.shape is None:
        return [Tensor(x.dtype)] * count
    axis = normalise_axis(axis, len(x.shape), source="axis")
    part = x.with_shape(x.shape[:axis] + x.shape[axis + 1 :])
    if unequal(x.shape[axis], count):
        found = f"{operand(0)} has {sized(x, axis, show(x.shape[axis]))}"
        message, likely = f"{OP} needs a slice for each of its {count} outputs, but {found}", [part] * count
        raise Failure("shape-mismatch", message, input=0, sides=[Side(0, axis)], likely=likely, certain=likely)
    return [part] * count if x.value is None else [with_value(part, p.value) for p in _parts(x, axis, [1] * count)]
