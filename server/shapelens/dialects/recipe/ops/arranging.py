"""Operators that move elements: reshapes, joins, pads and resizes."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import Operation
from shapelens.dialects.recipe.ops import rule
from shapelens.graph.uses import DimsUse
from shapelens.shapes import blocks, joins, reshape
from shapelens.shapes.axes import rank_only
from shapelens.shapes.checks import require_dim
from shapelens.shapes.dims import Dim, maximum, show, sub
from shapelens.shapes.failure import OP, Failure, Side, operand, refused
from shapelens.shapes.layout import sized
from shapelens.shapes.lists import paired
from shapelens.shapes.requirements import Comparison, below, breaks
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.shapes.values import dims_of, expand, ints


@rule("Reshape")
def reshape_(op: Operation) -> Tensor:
    """A second input of rank 1 wins over `new_shape`."""
    x, source = op[0], op.given(1)
    if source is not None and source.rank in (1, None):
        op.dims(1, "reshape")
        return _reshaped(x, op.vector(1), source=1)
    target = tuple(op.value("new_shape") or ())
    if op.has("new_shape"):
        op.note(DimsUse("reshape", target, "new_shape"))
    if target in ((), (0,)) and x.size == 1:
        return reshape.reshape(x, ())
    # With no target at all, luci goes by the output's operand.
    return _reshaped(x, target or None)


def _reshaped(x: Tensor, target: Shape | None, *, source: int | None = None) -> Tensor:
    try:
        return reshape.reshape(x, target, source=source)
    except Failure as failure:
        if target and 0 in target:
            failure.message += "; a 0 is a real 0 in LiteRT, and copies the input's dim only in ONE's compiler"
        raise


@rule("Squeeze")
def squeeze(op: Operation) -> Tensor:
    return reshape.squeeze(op[0], op.value("squeeze_dim") or None, source="squeeze_dim")


@rule("ExpandDims")
def expand_dims(op: Operation) -> Tensor:
    x, axis = op[0], op.number(1, "axis")
    if isinstance(axis, int):
        return reshape.unsqueeze(x, [axis], source=1)
    return rank_only(x, 1)


@rule("Transpose")
def transpose(op: Operation) -> Tensor:
    op.dims(1, "order")
    order = ints(op.ranked(1, 1))
    if order is not None:
        return reshape.transpose(op[0], order, source=1)
    op.require_size(1, op[0].rank)
    return rank_only(op[0])


@rule("Tile")
def tile(op: Operation) -> Tensor:
    return reshape.tile(op[0], dims_of(op[1]), source=1)


@rule("BroadcastTo")
def broadcast_to(op: Operation) -> Tensor:
    op.dims(1, "size")
    return expand(op[0], op.vector(1), one_way=True)


@rule("Concatenation")
def concatenation(op: Operation) -> Tensor:
    parts = op.tensors
    op.expect_one_type(*range(len(parts)))
    join = joins.stack if any(part.rank == 0 for part in parts) else joins.concat  # some runtimes join scalars
    result = join(parts, op.axis(None))
    return result if op.value("activation") == "NONE" else result.plain()


@rule("Pack")
def pack(op: Operation) -> Tensor:
    axis = op.axis(None)
    op.expect_one_type(*range(op.count("values_count", len(op.inputs), "inputs")))
    return joins.stack(op.tensors, axis)


@rule("Unpack")
def unpack(op: Operation) -> list[Tensor]:
    return joins.unstack(op[0], op.axis(None), op.count("num", len(op.node.outputs), "outputs"))


@rule("Split")
def split(op: Operation) -> list[Tensor]:
    """The axis comes first, and the data second."""
    axis, x, count = op.number(0, "axis"), op[1], op.count("num_splits", len(op.node.outputs), "outputs")
    if not isinstance(axis, int):
        return [rank_only(x)] * count
    return joins.split_even(x, axis, count, input=1, source="num_splits", axis_source=0)


@rule("SplitV")
def split_v(op: Operation) -> list[Tensor]:
    x, axis, count = op[0], op.number(2, "axis"), op.count("num_splits", len(op.node.outputs), "outputs")
    op.require_size(1, count)
    if not isinstance(axis, int):
        return [rank_only(x)] * count
    sizes = dims_of(op.ranked(1, 1)) or (None,) * count
    return joins.split_sizes(x, axis, sizes, infer=True, source=1, axis_source=2)


def _pairs(op: Operation, index: int) -> list[tuple[Dim, Dim]] | None:
    """The rows [before, after] of an input."""
    rows = op.ranked(index, 2)
    require_dim(rows, 1, 2, input=index)
    amounts = dims_of(rows)
    return None if amounts is None else list(paired(amounts))


@rule("MirrorPad")
def mirror_pad(op: Operation) -> Tensor:
    """REFLECT does not repeat the edge, so it has one row less to mirror."""
    op.pads(1)
    x, pads, edge = op[0], _pairs(op, 1), int(op.value("mode") == "REFLECT")
    result = reshape.pad(x, pads, negative=False, source=1)
    for axis, pair in enumerate(pads or ()):
        room, amount = sub(x.dim(axis), edge), maximum(*pair)
        if breaks(Comparison("==", amount, 0), Comparison(">=", room, amount)):
            found = f"one is {show(amount)} and {operand(0)} has {sized(x, axis, show(x.dim(axis)))}"
            message = f"{OP} needs pads of at most {show(room)} to mirror, but {found}"
            raise Failure("shape-mismatch", message, input=1, sides=[Side(0, axis)], likely=[result])
    return result


@rule("Pad", "PadV2")
def pad(op: Operation) -> Tensor:
    op.pads(1)
    op.require_size(2, 1)
    return reshape.pad(op[0], _pairs(op, 1), negative=False, source=1)


@rule("ResizeBilinear", "ResizeNearestNeighbor")
def resize(op: Operation) -> Tensor:
    op.dims(1, "size")
    x = op.image()
    op.require_size(1, 2)
    size = op.vector(1) or (None, None)
    least = int(op.name == "ResizeBilinear")
    if any(below(dim, least) for dim in size):
        raise refused(f"{OP} needs a height and a width of at least {least}, but has {show_shape(size)}", 1)
    if op.value("align_corners") and op.value("half_pixel_centers"):
        raise refused(f"{OP} takes align_corners or half_pixel_centers, but not both", "half_pixel_centers")
    return x.with_shape((x.dim(0), *size, x.dim(3)))


@rule("DepthToSpace")
def depth_to_space(op: Operation) -> Tensor:
    op.number("block_size", "scale")
    return blocks.depth_to_space(op.image(), op.value("block_size"), 3, (1, 2), source="block_size")


@rule("SpaceToDepth")
def space_to_depth(op: Operation) -> Tensor:
    op.number("block_size", "scale")
    return blocks.space_to_depth(op.image(), op.value("block_size"), 3, (1, 2), source="block_size")


def _batch_blocks(op: Operation) -> tuple[Shape, list[tuple[Dim, Dim]]]:
    """A block size and a pair of pads or crops for each spatial axis."""
    count = (op.ranked(0, min=3, max=4).rank or 4) - 2
    op.require_size(1, count)
    op.require_size(2, 2 * count)
    return op.vector(1) or (None,) * count, _pairs(op, 2) or [(None, None)] * count


@rule("SpaceToBatchND")
def space_to_batch(op: Operation) -> Tensor:
    if op[0].shape is None:
        return op[0]
    return blocks.space_to_batch(op[0], *_batch_blocks(op), source=2)


@rule("BatchToSpaceND")
def batch_to_space(op: Operation) -> Tensor:
    if op[0].shape is None:
        return op[0]
    block, crops = _batch_blocks(op)
    for amount in (amount for pair in crops for amount in pair if below(amount, 0)):
        raise refused(f"{OP} needs crops of at least 0, but one is {show(amount)}", 2)
    return blocks.batch_to_space(op[0], block, crops, source=2)
