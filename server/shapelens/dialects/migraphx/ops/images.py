"""Resampling, regions and boxes."""

from __future__ import annotations

import math

from shapelens.dialects.migraphx.agreement import overlap, same_size
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.notation import elements
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import UNBOUNDED, between, dynamic, high, is_dynamic, open_shape, sizes_of
from shapelens.dialects.migraphx.strides import like, standard
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.dims import Dim, mul, product
from shapelens.shapes.dtypes import round_float
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.tensor import Shape, Tensor


@rule("resize")
def resize(op: Instruction) -> Tensor:
    x, *given = op.take(1, 2)
    sizes, scales = op.lens("sizes"), _scales(op)
    op.choice("mode", "nearest", "linear", "cubic")
    op.require_static(len(given))
    if given:
        require_dim(require_rank(given[0], 1, input=1), 0, x.rank, input=1)
        result = open_shape(x.dtype, x.rank)
        return op.either(result, x.with_shape((None,) * (x.rank or 0))) if scales else result  # 2.16 narrows the ranges
    if bool(scales) == bool(sizes):
        message = f"{OP} needs either scales or sizes, but has {'both' if sizes else 'neither'}"
        raise Failure("invalid-attribute", message, attribute="sizes")
    if len(scales or sizes) != x.rank:
        raise op.invalid("scales" if scales else "sizes", f"one value for each of the {x.rank} axes of {operand(0)}")
    lens: Shape = sizes or tuple([_times(x.dim(axis), scale) for axis, scale in enumerate(scales)])
    return op.either(standard(x.dtype, lens), like(x, lens))


def _scales(op: Instruction) -> list[float]:
    parts = elements(op.raw("scales"))
    try:
        scales = list(map(float, parts or ()))
    except ValueError:
        scales = [math.nan]
    if parts is None or not all(0 <= scale <= UNBOUNDED for scale in scales):
        raise op.invalid("scales", "numbers of at least 0 in braces")
    return scales


def _times(length: Dim, scale: float) -> Dim:
    """A scale is printed to six digits, which may leave it open to which side the product was cut."""
    if scale.is_integer():
        return mul(length, int(scale))
    if not isinstance(length, int):
        return None
    least, most = (int(length * scale * (1 + error)) for error in (-5e-6, 5e-6))
    return int(length * scale) if least == most or round_float("float32", scale) == scale else None


@rule("roialign")
def roialign(op: Instruction) -> Tensor:
    x, regions, batches = op.take_static(3)
    require_rank(batches, 1, input=2)
    require_dim(require_rank(regions, 2, input=1), 1, 4, input=1)
    same_size(op.inputs, Side(1, 0), Side(2, 0), "numbers of regions")
    lens = require_rank(x, min=4).shape or ()
    size = op.integer("output_height", least=0), op.integer("output_width", least=0)
    return standard(x.dtype, (regions.dim(0), lens[1], *size, *lens[4:]))


@rule("nonmaxsuppression")
def nonmaxsuppression(op: Instruction) -> Tensor:
    boxes, scores, *_ = op.take(at_least=2)
    require_rank(boxes, 3)
    require_rank(scores, 3, input=1)
    # Release 2.16 takes any dynamic input, and compares ranges only at run time. A printed result shows that it did.
    newer = (is_dynamic(boxes) or is_dynamic(scores)) and op.printed_dynamic()
    ranged = newer or op.flag("use_dyn_output")
    if not ranged:
        op.require_static(0, 1)
    agree = overlap if newer else same_size
    agree(op.inputs, Side(0, 1), Side(1, 2), "numbers of boxes")
    agree(op.inputs, Side(0, 0), Side(1, 0), "batch sizes")
    most = product(map(high, sizes_of(boxes)[:2]))
    by_class = mul(most, high(sizes_of(scores)[1]))  # release 2.16 leaves room for each class
    counts = most, by_class
    return op.either(*(dynamic("int64", (between(0, n), 3)) if ranged else standard("int64", (n, 3)) for n in counts))
