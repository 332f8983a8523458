"""Layers that bring bottoms together, or take one apart."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from shapelens.dialects.caffe.layer import FLOAT, UNRANKED, Layer
from shapelens.dialects.caffe.ops import rule
from shapelens.dialects.caffe.read import SYNOPSYS
from shapelens.shapes.checks import blank, require_dim, require_rank, same_shape
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dims import show, sub
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.joins import concat, split_even, split_sizes
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import below
from shapelens.shapes.tensor import Shape, Tensor


@rule("Eltwise")
def eltwise(op: Layer) -> Tensor:
    bottoms = op.tensors
    factors = len(op.value("coeff"))
    if factors not in (0, len(bottoms)):
        op.context.report(bad_operand("coeff", f"a coeff for each of its {len(bottoms)} bottoms, but has {factors}"))
    elif factors and op.value("operation") == "PROD":
        op.context.report(bad_operand("coeff", "operation: SUM to take a coeff, but has PROD"))
    try:
        return same_shape(bottoms)
    except Failure as failure:
        if len(bottoms) == 2 and op.context.fact(SYNOPSYS) and _repeats(*bottoms):
            return bottoms[0]
        first, second = (bottoms[side.input].shape or () for side in failure.sides[:2])
        failure.message += _why_unequal(first, second)
        raise


def _repeats(x: Tensor, other: Tensor) -> bool:
    """Synopsys's Eltwise takes a second bottom that has only the first dims of the first (eltwise_layer.cpp)."""
    return x.shape is not None and other.shape is not None and not unequal_shapes(x.shape[: other.rank], other.shape)


def _why_unequal(a: Shape, b: Shape) -> str:
    short, long = sorted((a, b), key=len)
    if len(short) < len(long):
        only_ones = long == short + (1,) * (len(long) - len(short))
        return "; the counts agree and only trailing 1s differ, which a Flatten or Reshape evens out" * only_ones
    could_stretch = any(all(dim in (1, other) for dim, other in zip(*pair, strict=True)) for pair in ((a, b), (b, a)))
    return "; Eltwise never broadcasts, but Scale and Bias can" * could_stretch


@rule("Axpy")
def axpy(op: Layer) -> Tensor:
    scale, x = op.ranked(0, min=2), op.ranked(1, min=2)
    for axis in (0, 1):
        require_dim(scale, axis, x.dim(axis), other=Side(1, axis), likely=[x])
    for axis in (2, 3) if scale.rank == 4 else ():
        require_dim(scale, axis, 1, likely=[x])
    return same_shape([x, op[2]], [1, 2])


@rule("Concat")
def concatenate(op: Layer) -> Tensor:
    bottoms = op.tensors
    field = op.axis_field("concat_dim")
    return concat(bottoms, op.axis(op[0].rank, field), source=field)


@rule("Slice")
def slice_layer(op: Layer) -> list[Tensor]:
    x = op[0]
    field, points = op.axis_field("slice_dim"), list(op.value("slice_point"))
    axis = op.axis(x.rank, field)
    if not points:
        return split_even(x, axis, op.tops, axis_source=field)
    if len(points) != op.tops - 1:
        raise bad_operand("slice_point", f"one slice_point fewer than its {op.tops} tops, but has {len(points)}")
    sizes = [stop - start for start, stop in pairwise([0, *points])]
    if min(sizes) < 1:
        raise bad_operand("slice_point", f"slice points that rise from above 0, but they are {points}")
    if below(x.dim(axis), max(points[-1], op.tops)):
        needed = f"at least {max(points[-1], op.tops)} for {op.tops} tops cut at {points}"
        message = f"{OP} needs {needed}, but {operand(0)} has {sized(x, axis, show(x.dim(axis)))}"
        unsure = [blank(x, [axis])] * op.tops
        raise Failure(
            "shape-mismatch", message, attribute="slice_point", sides=[Side(0, axis)], likely=unsure, certain=unsure
        )
    return split_sizes(x, axis, (*sizes, -1), infer=True, source="slice_point", axis_source=field)


@rule("Crop")
def crop(op: Layer) -> Tensor:
    x, reference = op[0], op[1]
    axis = op.axis(x.rank)
    if x.shape is None:
        return UNRANKED
    require_rank(reference, min=len(x.shape), input=1)
    axes = range(axis, len(x.shape))
    offsets = _offsets(op.value("offset"), len(axes))
    top = x.with_shape((*x.shape[:axis], *map(reference.dim, axes)))
    short = [i for i in axes if below(sub(x.dim(i), offsets[i - axis]), reference.dim(i))]
    if short:
        i = short[0]
        needed = f"{sized(x, i, show(reference.dim(i)))} for {operand(1)} after an offset of {offsets[i - axis]}"
        raise Failure(
            "shape-mismatch",
            f"{OP} needs {needed}, but {operand(0)} has only {show(x.dim(i))} in all",
            input=0,
            sides=[Side(input, at) for at in short for input in (1, 0)],
            likely=[top],
            certain=[blank(top, short)],
        )
    return top


def _offsets(given: Sequence[int], axes: int) -> list[int]:
    if len(given) not in (0, 1, axes):
        raise bad_operand("offset", f"one offset, or one for each cropped axis ({axes}), but has {len(given)}")
    return list(given) if len(given) == axes else list(given or [0]) * axes


@rule("Filter")
def filter_layer(op: Layer) -> list[Tensor]:
    bottoms = op.tensors
    *blobs, selector = bottoms
    last = len(blobs)
    if op.tops != last:
        raise Failure("wrong-arity", f"{OP} needs one top fewer than its {last + 1} bottoms, but has {op.tops}")
    for axis in range(1, selector.rank or 0):
        require_dim(selector, axis, 1, input=last)
    for index, x in enumerate(bottoms):
        require_dim(require_rank(x, min=1, input=index), 0, selector.dim(0), input=index, other=Side(last, 0))
    kept = op.context.symbol(0, 0, hidden=True)
    return [x.with_shape(x.shape and (kept, *x.shape[1:])) for x in blobs]


@rule("BatchReindex")
def batch_reindex(op: Layer) -> Tensor:
    x, indices = op[0], op[1]
    require_rank(indices, 1, input=1)
    return UNRANKED if x.shape is None else Tensor(FLOAT, (indices.dim(0), *x.shape[1:]), x.layout)
