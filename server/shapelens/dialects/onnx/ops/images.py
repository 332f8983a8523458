"""Resizing, sampling and regions of images."""

from __future__ import annotations

import math
from collections.abc import Sequence

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.ops.windows import image
from shapelens.graph.uses import NumberUse, Untrained
from shapelens.shapes.checks import blank, normalise_axes, require_dim, require_rank
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dims import Dim, differ
from shapelens.shapes.elements import apply, as_dim, convert
from shapelens.shapes.failure import OP, Failure, Operand, Side, bad_operand, refused
from shapelens.shapes.requirements import Comparison, below, breaks, require
from shapelens.shapes.tensor import Element, Shape, Tensor, show_shape
from shapelens.shapes.values import dims_of, elements_of

_COORDINATES = (
    *("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"),
    *("tf_half_pixel_for_nn", "tf_crop_and_resize"),
)


@rule("Upsample")
def upsample(op: Op) -> Tensor:
    _note_scales(op, "scales" if op.version < 9 else 1)
    if op.version < 7:
        return _scaled(op, (1.0, 1.0, op.value("height_scale"), op.value("width_scale")), "height_scale")
    if op.version < 9:
        return _scaled(op, op.value("scales"), "scales")
    return _scaled(op, elements_of(op[1]), 1)


def _note_scales(op: Op, source: Operand) -> None:
    """A fix may change the one whole factor by which a resize enlarges."""
    for index in range(1, len(op.inputs)):
        op.note(Untrained(index))
    factors = set((op.value(source) if isinstance(source, str) else op[source].value) or ()) - {1}
    if len(factors) == 1 and isinstance(factor := factors.pop(), float) and factor.is_integer():
        op.note(NumberUse("scale", int(factor), source))


@rule("Resize")
def resize(op: Op) -> Tensor:
    index = 1 if op.version < 11 else 2
    op.dims(3, "size")
    _note_scales(op, index)
    mode = op.choice("mode", "nearest", "linear", "cubic")
    op.choice("coordinate_transformation_mode", *_COORDINATES)
    if mode == "nearest":
        op.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    y = _resized(op, index)
    if mode != "nearest" and y.rank is not None:
        _check_interpolation(op, mode, y)
    return y


def _check_interpolation(op: Op, mode: str, y: Tensor) -> None:
    """onnxruntime interpolates only over the spatial axes of images and volumes."""
    moved = {axis for axis, dim in enumerate(y.shape or ()) if differ(dim, op[0].dim(axis))}
    if y.rank not in ((2, 3, 4, 5) if mode == "linear" else (2, 4)):
        op.unsupported("mode", f"in mode '{mode}' on rank {y.rank}")
    elif (y.rank == 4 and (0 in moved or {1, 3} <= moved)) or (y.rank == 5 and moved & {0, 1}):
        change = f"from {show_shape(op[0].shape)} to {show_shape(y.shape)}"
        op.unsupported("mode", f"in mode '{mode}' on the batch or the channels, as {change}")
    elif y.rank in (4, 5):
        # Only a warning at a given size, as the standard allows it. Yet it is what fixes the batch of many exports.
        kept = [Comparison("==", y.dim(axis), op[0].dim(axis)) for axis in range(4)]
        require(kept[0])
        require(*((kept[1], kept[3]) if y.rank == 4 else (kept[1],)))


def _resized(op: Op, index: int) -> Tensor:
    scales, sizes = (op.given(i) if op[i].size != 0 else None for i in (index, 3))
    if scales and sizes:
        if differ(scales.size, 0) and differ(sizes.size, 0):
            raise Failure("invalid-input", f"{OP} needs either scales or sizes, but has both", input=3)
        if not differ(sizes.size, 0):
            return blank(op[0], range(op[0].rank or 0))
    if sizes:
        return _sized(op, dims_of(sizes))
    if not scales:
        raise Failure("invalid-input", f"{OP} needs either scales or sizes, but has neither")
    if (policy := op.text("keep_aspect_ratio_policy", "stretch")) != "stretch":
        raise bad_operand("keep_aspect_ratio_policy", f"sizes for the policy '{policy}', but has scales")
    return _scaled(op, elements_of(scales), index)


def _resized_axes(op: Op, count: int | None, source: Operand) -> tuple[Tensor, Sequence[int]]:
    """The input, and the axes that `count` scales or sizes are for."""
    x, axes = op[0], op.integers("axes")
    if x.shape is None and not axes:
        x = require_rank(x, count)
    if x.shape is None:
        return x, ()
    chosen = normalise_axes(axes or range(len(x.shape)), len(x.shape), source="axes")
    if differ(count, len(chosen)):
        what = "size" if source == 3 else "scale"
        raise refused(f"{OP} needs a {what} for each of {len(chosen)} axes, but has {count}", source)
    return x, chosen


def _with(op: Op, x: Tensor, new: dict[int, Dim]) -> Tensor:
    dims = (new.get(axis, dim) for axis, dim in enumerate(x.shape or ()))
    return x.with_shape(x.shape and tuple(op.open_size(i) if dim is None else dim for i, dim in enumerate(dims)))


def _scaled(op: Op, scales: Sequence[Element] | None, source: Operand) -> Tensor:
    x, axes = _resized_axes(op, None if scales is None else len(scales), source)
    least = 1 if op.name == "Upsample" else 0
    for scale in scales or ():
        if isinstance(scale, int | float) and (scale <= 0 or scale < least):
            needed = "of at least 1" if least else "above 0"
            raise refused(f"{OP} needs scales {needed}, but one is {scale:g}", source)
    pairs = zip(axes, scales or [None] * len(axes), strict=False)
    return _with(op, x, {axis: _times(op, axis, x.dim(axis), convert(scale, "float32")) for axis, scale in pairs})


def _times(op: Op, axis: int, size: Dim, scale: Element) -> Dim:
    """onnxruntime multiplies in single precision and onnx in double, so 10 * 0.7 is 7 to one and 6 to the other."""
    if scale == 1:
        return size
    inferred, run = (as_dim(apply("floor", kind, apply("mul", kind, size, scale))) for kind in ("float64", "float32"))
    return op.disputed(f"axis {axis}", inferred, run)


def _sized(op: Op, sizes: Shape | None) -> Tensor:
    x, axes = _resized_axes(op, None if sizes is None else len(sizes), 3)
    new = dict(zip(axes, sizes or [None] * len(axes), strict=False))
    policy = op.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
    if policy == "stretch" or not new:
        if any(below(size, 0) for size in sizes or ()):
            raise refused(f"{OP} needs sizes of at least 0, but they are {show_shape(sizes)}", 3)
        if any(breaks(Comparison(">=", size, 1), Comparison("==", x.dim(axis), 0)) for axis, size in new.items()):
            raise refused(f"{OP} needs sizes of at least 1, but they are {show_shape(sizes)}", 3)
        return _with(op, x, new)
    known = {a: (old, n) for a, n in new.items() if isinstance(old := x.dim(a), int) and old and isinstance(n, int)}
    if len(known) < len(new):
        return _with(op, x, dict.fromkeys(new))
    ratio = (min if policy == "not_larger" else max)(size / old for old, size in known.values())
    return _with(op, x, {axis: math.floor(old * ratio + 0.5) for axis, (old, _) in known.items()})


@rule("GridSample")
def grid_sample(op: Op) -> Tensor:
    op.choice("mode", *(("linear", "nearest", "cubic") if op.version >= 20 else ("bilinear", "nearest", "bicubic")))
    op.choice("padding_mode", "zeros", "border", "reflection")
    x = image(op[0], op[1].rank)
    grid = op.ranked(1, x.rank)
    if grid.shape is None:
        return x
    y = x.with_shape((require_dim(grid, 0, x.dim(0), input=1, other=Side(0, 0)), x.dim(1), *grid.shape[1:-1]))
    require_dim(grid, -1, len(grid.shape) - 2, input=1, likely=[y], certain=[y])
    return y


@rule("AffineGrid")
def affine_grid(op: Op) -> Tensor:
    size = dims_of(op[1])
    if size is None:
        return Tensor()
    if len(size) not in (4, 5):
        raise op.misshapen(1, "a size of 4 or 5 numbers")
    count = len(size) - 2
    y = Tensor(None, (op[0].dim(0) if size[0] is None else size[0], *size[2:], count))
    if unequal_shapes(op[0].shape, matrices := (size[0], count, count + 1)):
        raise op.misshapen(0, f"matrices of {show_shape(matrices)}", [y])
    return y


@rule("RoiAlign")
def roi_align(op: Op) -> Tensor:
    x, rois = image(op[0], 4), op.ranked(1, 2)
    op.choice("mode", "avg", "max")
    op.integer("sampling_ratio", least=0)
    require_dim(rois, 1, 4, input=1)
    count = require_dim(op.ranked(2, 1), 0, rois.dim(0), input=2, other=Side(1, 0))
    return x.with_shape(
        (count, x.dim(1), op.integer("output_height", 1, least=1), op.integer("output_width", 1, least=1))
    )


@rule("MaxRoiPool")
def max_roi_pool(op: Op) -> Tensor:
    x, rois, sizes = image(op[0], 4), op.ranked(1, 2), op.integers("pooled_shape")
    if len(sizes) != 2 or min(sizes) < 1:
        raise bad_operand("pooled_shape", f"a pooled_shape of 2 sizes of at least 1, but it is {list(sizes)}")
    return x.with_shape((rois.dim(0), x.dim(1), *sizes))


@rule("NonMaxSuppression")
def non_max_suppression(op: Op) -> Tensor:
    boxes, scores = op.ranked(0, 3), op.ranked(1, 3)
    likely = [Tensor("int64", (op.open_size(), 3))]
    require_dim(boxes, 2, 4, likely=likely, certain=likely)
    for axis, other in ((0, 0), (2, 1)):
        require_dim(scores, axis, boxes.dim(other), input=1, other=Side(0, other), likely=likely, certain=likely)
    return likely[0]


@rule("ImageDecoder")
def image_decoder(op: Op) -> Tensor:
    grey = op.choice("pixel_format", "RGB", "BGR", "Grayscale") == "Grayscale"
    return Tensor("uint8", (op.open_size(0), op.open_size(1), 1 if grey else 3), "HWC")
