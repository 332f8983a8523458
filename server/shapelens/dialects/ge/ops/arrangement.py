"""Operators that reshape, reorder, repeat or pad."""

from __future__ import annotations

from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.uses import PadUse
from shapelens.shapes import reshape as shared
from shapelens.shapes.axes import rank_only
from shapelens.shapes.broadcast import broadcast_to
from shapelens.shapes.checks import limit_rank, normalise_axis
from shapelens.shapes.dims import less
from shapelens.shapes.failure import bad_operand, operand
from shapelens.shapes.lists import whole
from shapelens.shapes.tensor import MAX_RANK, Tensor


@rule("Reshape")
def reshape(op: Operation) -> Tensor:
    """As in Caffe, the target replaces `num_axes` axes from `axis` on, and a 0 copies the input's dim."""
    x, target = op.input(), op.dims("shape", "reshape")
    axis, count = op.integer("axis"), op.integer("num_axes")
    if target is not None and (axis, count) != (0, -1):
        if x.shape is None:
            return Tensor(x.dtype)
        start = normalise_axis(axis, len(x.shape) + 1, source="axis")
        if count < -1 or start + count > len(x.shape):
            raise op.invalid("num_axes", f"a count from -1 to {len(x.shape) - start}")
        target = (*x.shape[:start], *target, *(() if count == -1 else x.shape[start + count :]))
    return shared.reshape(x, target, zero_copies=not op.flag("allowzero") and x.size != 0, source=1)


@rule("Flatten")
def flatten(op: Operation) -> Tensor:
    op.number("axis", "axis")
    return shared.to_matrix(op.input(), op.integer("axis"))


@rule("FlattenV2")
def flatten_v2(op: Operation) -> Tensor:
    x = op.input()
    first, last = op.axis(x.rank), normalise_axis(op.integer("end_axis"), x.rank, source="end_axis")
    if x.rank is not None and last < first:
        raise op.invalid("end_axis", f"an axis from {first} on")
    return shared.flatten(x, first, last + 1)


@rule("Squeeze")
def squeeze(op: Operation) -> Tensor:
    return shared.squeeze(op.input(), (op.has("axis") and op.integers("axis")) or None, source="axis")


@rule("Unsqueeze")
def unsqueeze(op: Operation) -> Tensor:
    return shared.unsqueeze(op.input(), op.integers("axes"), source="axes")


@rule("ExpandDims")
def expand_dims(op: Operation) -> Tensor:
    x, axis = op.input(), op.number("axis", "axis")
    if axis is None:
        return rank_only(x, 1)
    return shared.unsqueeze(x, [axis], source=1)


@rule("Transpose", "TransposeD")
def transpose(op: Operation) -> Tensor:
    x, perm = op.input(), whole(op.dims("perm", "order"))
    if perm is None:
        return rank_only(x)
    order = [axis + len(perm) if -len(perm) <= axis < 0 else axis for axis in perm]
    return shared.transpose(x, order, source=op.source("perm"))


@rule("Tile", "TileD")
def tile(op: Operation) -> Tensor:
    """The shorter of the shape and the multiples gets leading 1s."""
    x, repeats = op.input(), op.dims("multiples")
    if x.shape is None or repeats is None:
        return Tensor(x.dtype)
    limit_rank(len(repeats))
    extra = len(repeats) - len(x.shape)
    x = x.with_shape((1,) * extra + x.shape) if extra > 0 else x
    return shared.tile(x, (1,) * -extra + repeats, source=op.source("multiples"))


@rule("BroadcastTo", "BroadcastToD")
def broadcast(op: Operation) -> Tensor:
    """A -1 keeps the input's dim, and is 1 on a new axis."""
    x, target = op.input(), op.dims("shape", "size")
    if target is not None:
        kept = (None,) * len(target) if x.shape is None else ((1,) * len(target) + x.shape)[len(x.shape) :]
        target = tuple(
            own if dim == -1 else None if less(dim, 0) else dim for dim, own in zip(target, kept, strict=True)
        )
    return broadcast_to(x, target)


@rule("Pad", "PadV2", "PadV3", "MirrorPad")
def pad(op: Operation) -> Tensor:
    x, amounts = op.input(), op.dims("paddings")
    if amounts is None:
        return shared.pad(x, None)
    half, odd = divmod(len(amounts), 2)
    if odd:
        raise bad_operand(1, f"two paddings an axis, but {operand(1)} has {len(amounts)}")
    apart = op.name == "PadV3" and not op.flag("paddings_contiguous")
    return shared.pad(x, list(zip(amounts[:half], amounts[half:], strict=True)) if apart else op.pads(1), source=1)


@rule("PadD")
def pad_d(op: Operation) -> Tensor:
    rows = op.value("paddings")
    if rows is None:
        raise op.missing("paddings")
    if type(rows) is not tuple or len(rows) > MAX_RANK or not all(type(row) is tuple and len(row) == 2 for row in rows):
        raise op.invalid("paddings", "pairs of integers")
    op.note(PadUse(rows, "paddings"))
    return shared.pad(op.input(), rows, source="paddings")
