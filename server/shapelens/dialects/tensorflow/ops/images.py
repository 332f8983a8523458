"""Decoding, resizing and cropping images, and choosing boxes."""

from __future__ import annotations

from shapelens.dialects.tensorflow.operation import SCALAR, Op, shaped
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.ops.patterns import match
from shapelens.graph.uses import Untrained
from shapelens.shapes.dims import Dim, less, minimum, mul
from shapelens.shapes.failure import bad_operand, operand
from shapelens.shapes.tensor import Shape, Tensor, show_shape


def _size(op: Op, index: int) -> Shape:
    size = op.shape(index, 2) or (None, None)
    with op.at_run():
        if any(less(dim, 1) for dim in op.vector(index) or ()):
            raise bad_operand(index, f"sizes of at least 1, but {operand(index)} is {show_shape(op.vector(index))}")
    return size


def _images(batch: Dim, size: Shape, channels: Dim) -> Tensor:
    return Tensor(None, (batch, *size, channels), "NHWC")


@rule("ResizeBilinear", "ResizeBicubic", "ResizeArea", "ResizeNearestNeighbor", "ResizeNearestNeighborGrad")
@rule("ScaleAndTranslate", "ExtractGlimpse", "ExtractGlimpseV2")
def resize(op: Op) -> Tensor:
    op.dims(1, "size")
    op.note(Untrained(1))
    x = op.ranked(0, 4)
    return _images(x.dim(0), _size(op, 1), x.dim(3))


@rule("ImageProjectiveTransformV2", "ImageProjectiveTransformV3")
def transform(op: Op) -> Tensor:
    x = op.ranked(0, 4)
    return _images(x.dim(0), _size(op, 2), x.dim(3))


@rule("CropAndResize")
def crop_and_resize(op: Op) -> Tensor:
    op.dims(3, "size")
    dims = match(op, "[?,?,?,c] [n,4] [n] [2]")
    return _images(dims["n"], _size(op, 3), dims["c"])


@rule("CropAndResizeGradImage")
def crop_gradient(op: Op) -> Tensor:
    return Tensor(None, op.shape(3, 4))


@rule("DecodeJpeg", "DecodePng", "DecodeBmp", "DecodeAndCropJpeg", "DecodeImage")
def decode(op: Op) -> Tensor:
    op.ranked(0, 0)
    channels = op.integer("channels")
    if channels < 0:
        raise bad_operand("channels", f"at least 0 channels, but has {channels}")
    if op.value("expand_animations"):
        return Tensor()
    size = (op.vector(1, 4) or ())[2:] if op.inputs[1:] else (None, None)
    return Tensor(None, (*(None if less(dim, 0) else dim for dim in size), channels or None), "HWC")


@rule("NonMaxSuppression", *(f"NonMaxSuppressionV{version}" for version in (2, 3, 4, 5)))
def suppress(op: Op) -> list[Tensor]:
    match(op, "[n,4] [n] []")
    padded = op.value("pad_to_max_output_size")
    kept = shaped(op.scalar(2, least=0) if padded else op.context.symbol(0, 0, hidden=True))
    return [kept] * max(len(op.outputs) - 1, 1) + [SCALAR]


@rule("CombinedNonMaxSuppression")
def suppress_by_class(op: Op) -> list[Tensor]:
    dims = match(op, "[b,n,?,4] [b,n,c] []")
    batch, count = dims["b"], op.scalar(3, least=0)
    if op.flag("pad_per_class"):
        count = minimum(count, mul(op.scalar(2, least=0), dims["c"]))
    return [shaped(batch, count, 4), shaped(batch, count), shaped(batch, count), shaped(batch)]
