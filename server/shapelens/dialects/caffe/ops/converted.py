"""The layers that Synopsys's fork adds for models converted from TensorFlow and ONNX.

Other forks use some of these names with other bottoms or settings, and then the top is unknown.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from shapelens.dialects.caffe.layer import UNRANKED, Layer, blob
from shapelens.dialects.caffe.ops import op
from shapelens.shapes.blocks import depth_to_space, space_to_depth
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.checks import require_rank
from shapelens.shapes.dims import Dim, add, floordiv, mul, product, sub
from shapelens.shapes.failure import Failure, bad_operand
from shapelens.shapes.reshape import pad, squeeze
from shapelens.shapes.tensor import Tensor

# The axis of the channels, and those of the height and the width.
_FORMATS = {"NHWC": (3, (1, 2)), **dict.fromkeys(("NCHW", "CRD", "DCR"), (1, (2, 3)))}
_EXACT_SCALE = 256  # a scale with a larger denominator is rounded as a float


@op("Add", "Sub", "Mul", "Div", "Maximum", "Minimum")
def arithmetic(layer: Layer, *bottoms: Tensor) -> Tensor:
    if layer.op == "Mul" and len(bottoms) == 1 and "mul_shape" in layer:
        layer.learn("factor", tuple(layer["mul_shape"]))
        return _broadcast(layer, [bottoms[0], blob(*layer["mul_shape"])], [0, 0])
    if len(bottoms) != 2:
        raise layer.another_forks()
    return _broadcast(layer, bottoms, [0, 1])


def _broadcast(layer: Layer, operands: Sequence[Tensor], inputs: Sequence[int]) -> Tensor:
    """The fork compares the dims only where the ranks are equal (add_layer.cpp)."""
    try:
        return broadcast(operands, inputs)
    except Failure as failure:
        if operands[0].rank == operands[1].rank:
            raise
        layer.warn(failure)
        return UNRANKED


def _pairs(layer: Layer, name: str, axes: int) -> list[tuple[int, int]]:
    numbers = layer[name]
    if len(numbers) != 2 * axes:
        raise bad_operand(name, f"two {name} for each of {axes} axes, but has {len(numbers)}")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


@op("Pad", "MirrorPad")
def pad_layer(layer: Layer, x: Tensor, *others: Tensor) -> Tensor:
    if others or "paddings" not in layer:
        raise layer.another_forks()
    return UNRANKED if x.shape is None else pad(x, _pairs(layer, "paddings", len(x.shape)))


@op("SpaceToBatchND")
def space_to_batch(layer: Layer, x: Tensor) -> Tensor:
    block = layer["block_shape"]
    if not block:
        raise layer.another_forks()
    if require_rank(x, min=len(block) + 1).shape is None:
        return UNRANKED
    dims = list(x.shape or ())
    for axis, pads in enumerate(_pairs(layer, "paddings", len(block)), 1):
        dims[axis] = add(dims[axis], sum(pads))
    return space_to_depth(x.with_shape(tuple(dims)), block, 0, range(1, len(block) + 1), source="block_shape")


@op("BatchToSpaceND")
def batch_to_space(layer: Layer, x: Tensor) -> Tensor:
    """The fork does not check that the blocks divide the batch."""
    block = layer["block_shape"]
    if not block:
        raise layer.another_forks()
    if require_rank(x, min=len(block) + 1).shape is None:
        return UNRANKED
    if 0 in block:
        raise bad_operand("block_shape", "a block size of at least 1, but it is 0")
    dims = [floordiv(x.dim(0), product(block)), *(x.shape or ())[1:]]
    for axis, crops in enumerate(_pairs(layer, "crops", len(block)), 1):
        dims[axis] = sub(mul(dims[axis], block[axis - 1]), sum(crops))
    return x.with_shape(tuple(dims))


@op("DepthToSpace", "SpaceToDepth")
def move_blocks(layer: Layer, x: Tensor) -> Tensor:
    if "block_size" not in layer or layer["data_format"] not in _FORMATS:
        raise layer.another_forks()
    move = depth_to_space if layer.op == "DepthToSpace" else space_to_depth
    return move(require_rank(x, 4), layer["block_size"], *_FORMATS[layer["data_format"]], source="block_size")


@op("ResizeBilinear", "ResizeNearestNeighbor")
def resize(layer: Layer, x: Tensor, *others: Tensor) -> Tensor:
    if others or not layer.node.attrs or layer["data_format"] not in ("NHWC", "NCHW"):
        raise layer.another_forks()
    dims = list(require_rank(x, 4).shape or ())
    for axis, side in zip(_FORMATS[layer["data_format"]][1], ("height", "width"), strict=True):
        given = f"output_{side}"
        dims[axis] = layer.positive(given) if given in layer else _scaled(dims[axis], layer[f"scale_{side}"])
    return x.with_shape(tuple(dims))


def _scaled(size: Dim, scale: float) -> Dim:
    if not 0 < scale < float("inf") or (exact := Fraction(scale)).denominator > _EXACT_SCALE:
        return None
    return floordiv(mul(size, exact.numerator), exact.denominator)


@op("UpsampleDarknet")
def upsample_darknet(layer: Layer, x: Tensor) -> Tensor:
    stride, shape = layer.positive("stride"), require_rank(x, min=2).shape
    return x.with_shape(shape and (*shape[:-2], *(mul(size, stride) for size in shape[-2:])))


@op("Squeeze")
def squeeze_layer(layer: Layer, x: Tensor) -> Tensor:
    return squeeze(x, layer["axis"] or None, source="axis")
