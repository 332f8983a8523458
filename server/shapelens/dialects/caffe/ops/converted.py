"""The layers that Synopsys's fork adds for models converted from TensorFlow and ONNX.

Other forks use some of these names with other bottoms or fields, and then the top is unknown.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from shapelens.dialects.caffe.layer import UNRANKED, Layer, blob
from shapelens.dialects.caffe.ops import rule
from shapelens.shapes.blocks import depth_to_space, space_to_depth
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.dims import Dim, add, floordiv, mul, product, sub
from shapelens.shapes.failure import Failure, bad_operand
from shapelens.shapes.requirements import advisory
from shapelens.shapes.reshape import pad, squeeze
from shapelens.shapes.tensor import Tensor

# The axis of the channels, and those of the height and the width.
_FORMATS = {"NHWC": (3, (1, 2)), **dict.fromkeys(("NCHW", "CRD", "DCR"), (1, (2, 3)))}
_EXACT_SCALE = 256  # a scale with a larger denominator is rounded as a float


@rule("Add", "Sub", "Mul", "Div", "Maximum", "Minimum")
def arithmetic(op: Layer) -> Tensor:
    bottoms = op.tensors
    if op.name == "Mul" and len(bottoms) == 1 and op.has("mul_shape"):
        op.learn("factor", tuple(op.value("mul_shape")))
        return _broadcast(op, [bottoms[0], blob(*op.value("mul_shape"))], [0, 0])
    if len(bottoms) != 2:
        raise op.another_forks()
    return _broadcast(op, bottoms, [0, 1])


def _broadcast(op: Layer, operands: Sequence[Tensor], inputs: Sequence[int]) -> Tensor:
    """The fork compares the dims only where the ranks are equal (add_layer.cpp)."""
    if operands[0].rank == operands[1].rank:
        return broadcast(operands, inputs)
    try:
        with advisory():
            return broadcast(operands, inputs)
    except Failure as failure:
        op.warn(failure)
        return UNRANKED


def _pairs(op: Layer, name: str, axes: int) -> list[tuple[int, int]]:
    numbers = op.value(name)
    if len(numbers) != 2 * axes:
        raise bad_operand(name, f"two {name} for each of {axes} axes, but has {len(numbers)}")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


@rule("Pad", "MirrorPad")
def pad_layer(op: Layer) -> Tensor:
    x = op[0]
    if len(op.inputs) > 1 or not op.has("paddings"):
        raise op.another_forks()
    return UNRANKED if x.shape is None else pad(x, _pairs(op, "paddings", len(x.shape)))


@rule("SpaceToBatchND")
def space_to_batch(op: Layer) -> Tensor:
    x, block = op[0], op.value("block_shape")
    if not block:
        raise op.another_forks()
    if op.ranked(0, min=len(block) + 1).shape is None:
        return UNRANKED
    dims = list(x.shape or ())
    for axis, pads in enumerate(_pairs(op, "paddings", len(block)), 1):
        dims[axis] = add(dims[axis], sum(pads))
    return space_to_depth(x.with_shape(tuple(dims)), block, 0, range(1, len(block) + 1), source="block_shape")


@rule("BatchToSpaceND")
def batch_to_space(op: Layer) -> Tensor:
    """The fork does not check that the blocks divide the batch."""
    x, block = op[0], op.value("block_shape")
    if not block:
        raise op.another_forks()
    if op.ranked(0, min=len(block) + 1).shape is None:
        return UNRANKED
    if 0 in block:
        raise bad_operand("block_shape", "a block size of at least 1, but it is 0")
    dims = [floordiv(x.dim(0), product(block)), *(x.shape or ())[1:]]
    for axis, crops in enumerate(_pairs(op, "crops", len(block)), 1):
        dims[axis] = sub(mul(dims[axis], block[axis - 1]), sum(crops))
    return x.with_shape(tuple(dims))


@rule("DepthToSpace", "SpaceToDepth")
def move_blocks(op: Layer) -> Tensor:
    if not op.has("block_size") or op.value("data_format") not in _FORMATS:
        raise op.another_forks()
    move = depth_to_space if op.name == "DepthToSpace" else space_to_depth
    return move(op.ranked(0, 4), op.value("block_size"), *_FORMATS[op.value("data_format")], source="block_size")


@rule("ResizeBilinear", "ResizeNearestNeighbor")
def resize(op: Layer) -> Tensor:
    x = op[0]
    if len(op.inputs) > 1 or not op.node.attrs or op.value("data_format") not in ("NHWC", "NCHW"):
        raise op.another_forks()
    dims = list(op.ranked(0, 4).shape or ())
    for axis, side in zip(_FORMATS[op.value("data_format")][1], ("height", "width"), strict=True):
        given = f"output_{side}"
        dims[axis] = op.integer(given, least=1) if op.has(given) else _scaled(dims[axis], op.value(f"scale_{side}"))
    return x.with_shape(tuple(dims))


def _scaled(size: Dim, scale: float) -> Dim:
    if not 0 < scale < float("inf") or (exact := Fraction(scale)).denominator > _EXACT_SCALE:
        return None
    return floordiv(mul(size, exact.numerator), exact.denominator)


@rule("UpsampleDarknet")
def upsample_darknet(op: Layer) -> Tensor:
    stride, shape = op.integer("stride", least=1), op.ranked(0, min=2).shape
    return op[0].with_shape(shape and (*shape[:-2], *(mul(size, stride) for size in shape[-2:])))


@rule("Squeeze")
def squeeze_layer(op: Layer) -> Tensor:
    return squeeze(op[0], op.value("axis") or None, source="axis")
