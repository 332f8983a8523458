"""Operators that rearrange, join, split and pad."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.onnx.arguments import Listed, Op
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.ops.windows import image
from shapelens.graph.uses import DimsUse, PadUse
from shapelens.shapes import blocks, joins, reshape
from shapelens.shapes.checks import blank, normalise_axes, require_dim
from shapelens.shapes.dims import Dim, add, maximum, show, unclamped
from shapelens.shapes.failure import OP, Failure, Side, at, bad_operand, operand, refused
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import Comparison, below, breaks
from shapelens.shapes.tensor import MAX_RANK, Tensor, show_shape
from shapelens.shapes.values import dims_of, ints, scalar, with_value


@rule("Reshape")
def reshape_(op: Op) -> Tensor:
    target = op.listed("shape", 1, "reshape")
    if target is None:
        return Tensor()
    op.ranked(1, 1)
    literal = op.flag("allowzero")
    if literal and target.dims and 0 in target.dims and -1 in target.dims:
        message = f"{OP} with allowzero needs a shape without both 0 and -1, but it is {show_shape(target.dims)}"
        raise refused(message, 1)
    count = op[0].size
    # PyTorch works a window's size out again with Div, which truncates. That gives `max(n, 1)` for a size `n`.
    dims = target.dims and tuple([unclamped(dim, count) for dim in target.dims])
    return reshape.reshape(op[0], dims, zero_copies=not literal, source=target.source)


@rule("Flatten")
def flatten(op: Op) -> Tensor:
    axis = op.axis(None)
    if axis < 0 and op.version < 11:
        raise bad_operand("axis", f"an axis of at least 0 before opset 11, but it is {axis}")
    return reshape.to_matrix(op[0], axis)


def _of_rank(x: Tensor, change: int | None) -> Tensor:
    rank = None if x.rank is None or change is None else x.rank + change
    return x.with_shape(None if rank is None or not 0 <= rank <= MAX_RANK else (None,) * rank)


@rule("Squeeze")
def squeeze(op: Op) -> Tensor:
    axes = op.listed("axes", 1)
    if axes is None:
        return reshape.squeeze(op[0])
    op.ranked(1, 1)
    if axes.ints is None:
        return _of_rank(op[0], -len(axes.dims) if axes.dims else None)
    if not axes.ints and reshape.squeeze(op[0]).shape != op[0].shape:
        op.context.remark("With no axes listed, onnx infers the same shape, but onnxruntime drops every 1.")
        return Tensor()
    return reshape.squeeze(op[0], axes.ints, source=axes.source)


@rule("Unsqueeze")
def unsqueeze(op: Op) -> Tensor:
    axes = op.listed("axes", 1) or Listed(None, None)
    op.ranked(1, max=1)
    if axes.ints is None:
        return _of_rank(op[0], None if axes.dims is None else len(axes.dims))
    return reshape.unsqueeze(op[0], axes.ints, source=axes.source)


@rule("Transpose")
def transpose(op: Op) -> Tensor:
    order = op.integers("perm") or None
    if dims := order or tuple(range(op[0].rank or 0))[::-1]:
        op.note(DimsUse("order", dims, "perm"))
    if order and min(order) < 0:
        raise bad_operand("perm", f"axes of at least 0 in perm, but it is {show_shape(order)}")
    return reshape.transpose(op[0], order, source="perm")


@rule("Tile")
def tile(op: Op) -> Tensor:
    if op.version < 6:
        return _of_rank(op[0], 0)
    op.ranked(1, 1)
    return reshape.tile(op[0], dims_of(op[1]), source=1)


@rule("Concat")
def concat(op: Op) -> Tensor:
    return joins.concat(op.tensors, op.axis(None) if op.has("axis") else 1)


@rule("Split")
def split(op: Op) -> list[Tensor]:
    x, axis, sizes = op[0], op.axis(None), op.listed("split", 1)
    if sizes and sizes.dims != ():
        if op.has("num_outputs"):
            raise bad_operand("num_outputs", "either split or num_outputs, but has both")
        dims = (None,) * op.outputs if sizes.dims is None else sizes.dims
        if len(dims) != op.outputs:
            message = f"{OP} needs a size for each of its {op.outputs} outputs, but has {len(dims)}"
            raise refused(message, sizes.source)
        return joins.split_sizes(x, axis, dims, source=sizes.source)
    if op.version >= 18 and not sizes:
        if not op.has("num_outputs"):
            raise Failure("missing-attribute", f"{OP} needs the input 'split' or the attribute 'num_outputs'")
        if op.integer("num_outputs") != op.outputs:
            raise bad_operand(
                "num_outputs", f"{op.integer('num_outputs')} outputs for num_outputs, but has {op.outputs}"
            )
    return joins.split_even(x, axis, op.outputs, last_smaller=op.version >= 18)


@rule("DepthToSpace", "SpaceToDepth")
def move_blocks(op: Op) -> Tensor:
    op.number("blocksize", "scale")
    op.choice("mode", "DCR", "CRD")
    move = blocks.depth_to_space if op.name == "DepthToSpace" else blocks.space_to_depth
    return move(image(op[0], 4), op.integer("blocksize"), 1, (2, 3), source="blocksize")


def padded_axes(listed: Tensor | None, rank: int) -> tuple[int, ...] | None:
    """The axes that a Pad's last input names, or all if it is absent."""
    if listed is None:
        return tuple(range(rank))
    axes = ints(listed)
    return None if axes is None else normalise_axes(axes, rank, source=3)


def _note_pads(op: Op, pads: Listed, axes: Sequence[int], rank: int) -> None:
    """A list of the wrong length is cut or filled."""
    if axes and pads.ints is not None and pads.source is not None:
        amounts = (*pads.ints, *[0] * 2 * len(axes))
        pairs = {axis: (amounts[i], amounts[i + len(axes)]) for i, axis in enumerate(axes)}
        op.note(PadUse(tuple(pairs.get(axis, (0, 0)) for axis in range(rank)), pads.source))


@rule("Pad")
def pad(op: Op) -> Tensor:
    """The pads are all begins, then all ends."""
    x, pads = op[0], op.listed("paddings" if op.version < 2 else "pads", 1)
    mode = op.choice("mode", "constant", "reflect", "edge", "wrap")
    if x.rank is None or pads is None:
        return Tensor()
    axes = padded_axes(op.given(3), x.rank)
    _note_pads(op, pads, axes or (), x.rank)
    if axes is None or pads.dims is None:
        return blank(x, range(x.rank) if axes is None else axes)
    if len(pads.dims) != 2 * len(axes):
        message = f"{OP} needs {2 * len(axes)} pads (two for each of {len(axes)} axes), but has {len(pads.dims)}"
        raise refused(message, pads.source)
    pairs: list[tuple[Dim, Dim]] = [(0, 0)] * x.rank
    for i, axis in enumerate(axes):
        pairs[axis] = pads.dims[i], pads.dims[i + len(axes)]
    y = reshape.pad(x, pairs, source=pads.source)
    if op[2].size != 0:
        op.require_single(2, likely=[y])
    if mode == "reflect":
        _check_reflection(x, pairs, pads, y)
    amounts = pads.ints
    if (
        x.value is None
        or x.rank != 1
        or mode != "constant"
        or not amounts
        or not 0 <= min(amounts) <= max(amounts) < 64
    ):
        return y
    filler = scalar(op[2]) if op.given(2) else op.value("value") or 0
    return with_value(y, [*[filler] * amounts[0], *x.value, *[filler] * amounts[1]])


def _check_reflection(x: Tensor, pairs: Sequence[tuple[Dim, Dim]], pads: Listed, y: Tensor) -> None:
    """onnxruntime reflects only once."""
    for axis, pair in enumerate(pairs):
        widest = maximum(*pair)
        if breaks(Comparison(">=", 0, widest), Comparison(">=", x.dim(axis), add(widest, 1))):
            found = f"one is {show(widest)} and {operand(0)} has {sized(x, axis, show(x.dim(axis)))}"
            message, sides = f"{OP} needs pads below the size that it reflects, but {found}", [Side(0, axis)]
            raise Failure("shape-mismatch", message, **at(pads.source), sides=sides, likely=[y])


@rule("CenterCropPad")
def center_crop_pad(op: Op) -> Tensor:
    x, sizes = op[0], dims_of(op[1])
    if x.shape is None:
        return Tensor()
    axes = normalise_axes(op.integers("axes") or range(len(x.shape)), len(x.shape), source="axes")
    require_dim(op.ranked(1, 1), 0, len(axes), input=1)
    if any(below(size, 0) for size in sizes or ()):
        raise refused(f"{OP} needs sizes of at least 0, but they are {show_shape(sizes)}", 1)
    new = dict(zip(axes, sizes or [None] * len(axes), strict=True))
    return x.with_shape(tuple(new.get(axis, dim) for axis, dim in enumerate(x.shape)))


@rule("Trilu")
def trilu(op: Op) -> Tensor:
    x = op.ranked(0, min=2).plain()
    op.require_scalar(1, likely=[x])
    return x


@rule("ReverseSequence")
def reverse_sequence(op: Op) -> Tensor:
    x, batch, time = op.ranked(0, min=2).plain(), op.integer("batch_axis"), op.integer("time_axis")
    if {batch, time} != {0, 1}:
        raise bad_operand("time_axis", f"0 and 1 as batch_axis and time_axis, but they are {batch} and {time}")
    require_dim(op.ranked(1, 1), 0, x.dim(batch), input=1, other=Side(0, batch), likely=[x])
    return x


@rule("TensorScatter")
def tensor_scatter(op: Op) -> Tensor:
    cache = op[0].plain()
    op.axis(cache.rank)
    op.ranked(1, cache.rank)
    return cache
