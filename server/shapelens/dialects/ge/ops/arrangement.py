"""Operators that reshape, reorder, repeat or pad."""

from __future__ import annotations

from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.context import Context
from shapelens.shapes import reshape as shared
from shapelens.shapes.axes import rank_only
from shapelens.shapes.broadcast import broadcast_to
from shapelens.shapes.checks import limit_rank, normalise_axis
from shapelens.shapes.dims import less
from shapelens.shapes.elements import as_dim
from shapelens.shapes.failure import OP, operand, refused
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import elements_of


@rule("Reshape")
def reshape(op: Operation, context: Context) -> Tensor:
    """As in Caffe, the target replaces `num_axes` axes from `axis` on, and a 0 copies the input's dim."""
    x, target = op.input(), op.dims("shape")
    axis, count = op.number("axis"), op.number("num_axes")
    if target is not None and (axis, count) != (0, -1):
        if x.shape is None:
            return Tensor(x.dtype)
        start = normalise_axis(axis, len(x.shape) + 1, source="axis")
        if count < -1 or start + count > len(x.shape):
            raise op.invalid("num_axes", f"a count from -1 to {len(x.shape) - start}")
        target = (*x.shape[:start], *target, *(() if count == -1 else x.shape[start + count :]))
    return shared.reshape(x, target, zero_copies=not op.flag("allowzero") and x.size != 0, source=1)


@rule("Flatten")
def flatten(op: Operation, context: Context) -> Tensor:
    return shared.to_matrix(op.input(), op.number("axis"))


@rule("FlattenV2")
def flatten_v2(op: Operation, context: Context) -> Tensor:
    x = op.input()
    first, last = (normalise_axis(op.number(name), x.rank, source=name) for name in ("axis", "end_axis"))
    if x.rank is not None and last < first:
        raise op.invalid("end_axis", f"an axis from {first} on")
    return shared.flatten(x, first, last + 1)


@rule("Squeeze")
def squeeze(op: Operation, context: Context) -> Tensor:
    return shared.squeeze(op.input(), (op.has("axis") and op.numbers("axis")) or None, source="axis")


@rule("Unsqueeze")
def unsqueeze(op: Operation, context: Context) -> Tensor:
    return shared.unsqueeze(op.input(), op.numbers("axes"), source="axes")


@rule("ExpandDims")
def expand_dims(op: Operation, context: Context) -> Tensor:
    x, axis = op.input(), op.axis("axis")
    if axis is None:
        return rank_only(x, 1)
    return shared.unsqueeze(x, [axis], source=1)


@rule("Transpose", "TransposeD")
def transpose(op: Operation, context: Context) -> Tensor:
    x, perm = op.input(), op.known("perm")
    if perm is None:
        return rank_only(x)
    order = [axis + len(perm) if -len(perm) <= axis < 0 else axis for axis in perm]
    return shared.transpose(x, order, source=op.source("perm"))


@rule("Tile", "TileD")
def tile(op: Operation, context: Context) -> Tensor:
    """The shorter of the shape and the multiples gets leading 1s."""
    x, repeats = op.input(), op.dims("multiples")
    if x.shape is None or repeats is None:
        return Tensor(x.dtype)
    limit_rank(len(repeats))
    extra = len(repeats) - len(x.shape)
    x = x.with_shape((1,) * extra + x.shape) if extra > 0 else x
    return shared.tile(x, (1,) * -extra + repeats, source=op.source("multiples"))


@rule("BroadcastTo", "BroadcastToD")
def broadcast(op: Operation, context: Context) -> Tensor:
    """A -1 keeps the input's dim, and is 1 on a new axis."""
    x, target = op.input(), op.dims("shape")
    if target is not None:
        kept = (None,) * len(target) if x.shape is None else ((1,) * len(target) + x.shape)[len(x.shape) :]
        target = tuple(
            own if dim == -1 else None if less(dim, 0) else dim for dim, own in zip(target, kept, strict=True)
        )
    return broadcast_to(x, target)


@rule("Pad", "PadV2", "PadV3", "MirrorPad")
def pad(op: Operation, context: Context) -> Tensor:
    x, flat = op.input(), elements_of(op.input("paddings"))
    if flat is None:
        return shared.pad(x, None)
    amounts, half = [as_dim(element) for element in flat], len(flat) // 2
    if len(flat) % 2:
        raise refused(f"{OP} needs two paddings an axis, but {operand(1)} has {len(flat)}", 1)
    apart = op.type == "PadV3" and not op.flag("paddings_contiguous")
    sides = (amounts[:half], amounts[half:]) if apart else (amounts[::2], amounts[1::2])
    return shared.pad(x, list(zip(*sides, strict=True)), source=1)


@rule("PadD")
def pad_d(op: Operation, context: Context) -> Tensor:
    return shared.pad(op.input(), op.pairs("paddings"), source="paddings")
