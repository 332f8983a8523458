"""Operators that read a shape, or rearrange, join, split and pad tensors."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.tensorflow.operation import SCALAR, Op, joined, shaped
from shapelens.dialects.tensorflow.ops import rule
from shapelens.graph.arguments import Undecided
from shapelens.graph.uses import NumberUse
from shapelens.shapes import blocks, joins, picking, reshape, values
from shapelens.shapes.axes import rank_only, resized
from shapelens.shapes.checks import blank, normalise_axes, normalise_axis, require_dim, require_rank
from shapelens.shapes.dims import Dim, add, differ, less, minimum, show, sub
from shapelens.shapes.failure import Side, bad_operand, operand
from shapelens.shapes.requirements import below
from shapelens.shapes.tensor import Tensor, show_shape


@rule("Shape", "ShapeN")
def shape(op: Op) -> list[Tensor]:
    return [values.shape_of(x, y.dtype) for x, y in zip(op.inputs, op.outputs, strict=True)]


@rule("Size", "Rank")
def size_or_rank(op: Op) -> Tensor:
    return values.with_value(SCALAR, [op[0].size if op.name == "Size" else op[0].rank])


@rule("Reshape")
def reshape_(op: Op) -> Tensor:
    """A 0 is a size of zero, not a copy of the input's dim."""
    x = op[0]
    op.dims(1, "reshape")
    dims = op.vector(1)
    gaps = sum(n in (None, -1) for n in (*(x.shape if x.shape and x.size != 0 else ()), *(dims or ())))
    if dims is None or gaps < 2 or dims.count(-1) > 1:
        return reshape.reshape(x, dims, source=1)
    # The import counts no elements while two dims are open.
    result = Tensor(None, op.shape(1))
    with op.at_run():
        result = reshape.reshape(x, dims, source=1)
    return result


@rule("ExpandDims")
def expand_dims(op: Op) -> Tensor:
    x, dim = op[0], op[1]
    op.number(1, "axis")
    if dim.value is not None and len(dim.value) != 1:
        raise bad_operand(1, f"one axis, but {operand(1)} holds {len(dim.value)}")
    axes = values.ints(dim)
    if axes is None:
        return rank_only(x, 1).with_dtype(None)
    return reshape.unsqueeze(x, axes, source=1)


@rule("Squeeze")
def squeeze(op: Op) -> Tensor:
    return reshape.squeeze(op[0], op.value("squeeze_dims") or None, source="squeeze_dims")


@rule("Transpose", "ConjugateTranspose")
def transpose(op: Op) -> Tensor:
    x, perm = op[0], op[1]
    op.dims(1, "order")
    order = values.ints(perm)
    if order is None:
        dims = op.vector(1, x.rank) if x.rank is not None or perm.size != 1 else None
        return x.with_shape(None if dims is None else (None,) * len(dims))
    if x.rank is None and len(order) == 1:
        return Tensor()
    op.vector(1, x.rank)
    axes = normalise_axes(order, len(order), unique=False, source=1)
    with op.at_run():
        return reshape.transpose(x, order, source=1)
    return shaped(*map(x.dim, axes))


def _axis(op: Op, index: int) -> int | None:
    axis = op.scalar(index, "axis")
    return axis if isinstance(axis, int) else None


@rule("ConcatV2", "Concat")
def concat(op: Op) -> Tensor:
    source, parts = (
        (0, range(1, len(op.inputs))) if op.name == "Concat" else (len(op.inputs) - 1, range(len(op.inputs) - 1))
    )
    axis, tensors = _axis(op, source), [op[index] for index in parts]
    if axis is not None:
        return joins.concat(tensors, axis, parts, source=source)
    rank = next((x.rank for x in tensors if x.rank is not None), None)
    for index in parts if rank is not None else ():
        require_rank(op[index], min=rank or 1, max=rank or None, input=index)
    return Tensor(None, None if rank is None else (None,) * rank)


@rule("ConcatOffset")
def concat_offset(op: Op) -> list[Tensor]:
    return [x.plain() for x in op.inputs[1:]]


@rule("Pack")
def pack(op: Op) -> Tensor:
    return joins.stack(op.inputs, op.axis(None))


@rule("Unpack")
def unpack(op: Op) -> list[Tensor]:
    return joins.unstack(op[0], op.axis(None), op.integer("num"))


@rule("Split")
def split(op: Op) -> list[Tensor]:
    x = op[1]
    axis = _axis(op, 0)
    if axis is None:
        return [blank(x, range(x.rank or 0))] * len(op.outputs)
    return joins.split_even(x, axis, op.integer("num_split"), input=1, source="num_split", axis_source=0)


@rule("SplitV")
def split_by_sizes(op: Op) -> list[Tensor]:
    x = op[0]
    axis, count = _axis(op, 2), len(op.outputs)
    require_rank(x, min=1)
    if axis is None or x.rank is None:
        return [blank(x, range(x.rank or 0))] * count
    lengths = values.dims_of(op[1]) if op[1].value is not None else None
    if lengths is not None and len(lengths) != count:
        raise bad_operand(1, f"a size for each of its {count} outputs, but {operand(1)} holds {len(lengths)}")
    return joins.split_sizes(x, axis, lengths or (None,) * count, infer=True, source=1, axis_source=2)


@rule("Tile")
def tile(op: Op) -> Tensor:
    return reshape.tile(op[0], op.shape(1), source=1)


@rule("BroadcastTo")
def broadcast_to(op: Op) -> Tensor:
    op.dims(1, "size")
    with op.at_run():
        values.fill(None, op.vector(1), input=1)
    return values.expand(op[0], op.shape(1), one_way=True)


@rule("Pad", "PadV2", "MirrorPad")
def pad(op: Op) -> Tensor:
    x = op[0]
    op.pads(1)
    pairs = op.pairs(1)
    result = reshape.pad(x, pairs, negative=False, source=1)
    with op.at_run():
        for axis, pair in enumerate(pairs or () if op.name == "MirrorPad" else ()):
            most = sub(x.dim(axis), int(op.text("mode") == "REFLECT"))
            if any(less(most, amount) and amount != 0 for amount in pair):
                raise bad_operand(1, f"pads of at most {show(most)} on axis {axis}, but they are {show_shape(pair)}")
    return result


@rule("MirrorPadGrad")
def pad_gradient(op: Op) -> Tensor:
    pairs = op.pairs(1)
    return reshape.pad(op[0], pairs and [(sub(0, before), sub(0, after)) for before, after in pairs], source=1)


@rule("ReverseV2")
def reverse(op: Op) -> Tensor:
    x = op[0]
    op.ranked(1, 1)
    chosen = values.ints(op[1])
    if chosen is None or x.shape is None:
        return x.plain()
    flipped = normalise_axes(chosen, len(x.shape), source=1)
    sizes = enumerate(values.small_shape(x.shape) or ())
    return values.take(x, (range(n)[:: -1 if axis in flipped else 1] for axis, n in sizes), x.plain())


@rule("ReverseSequence")
def reverse_sequence(op: Op) -> Tensor:
    x = op[0]
    lengths = op.ranked(1, 1)
    if x.shape is None:
        return Tensor()
    if op.integer("batch_dim") < 0:
        raise bad_operand("batch_dim", f"a batch_dim of at least 0, but it is {op.value('batch_dim')}")
    normalise_axis(op.integer("seq_dim"), x.rank, source="seq_dim")
    axis = normalise_axis(op.integer("batch_dim"), x.rank, source="batch_dim")
    batch = require_dim(lengths, 0, x.dim(axis), input=1, other=Side(0, axis), likely=[x.plain()])
    return resized(x, axis, batch)


@rule("InvertPermutation")
def invert_permutation(op: Op) -> Tensor:
    order = values.ints(op[0]) or ()
    inverse = [order.index(i) for i in range(len(order))] if sorted(order) == list(range(len(order))) else None
    return values.with_value(op.ranked(0, 1), inverse)


@rule("SpaceToDepth", "DepthToSpace")
def between_space_and_depth(op: Op) -> Tensor:
    op.note(NumberUse("scale", op.written.get("block_size", {}).get("i", 0), "block_size"))  # even if too small
    layout = op.text("data_format")
    if len(layout) != 4:
        raise Undecided
    move = blocks.space_to_depth if op.name == "SpaceToDepth" else blocks.depth_to_space
    x = op.ranked(0, 4)._replace(layout=layout)
    return move(
        x, op.integer("block_size"), layout.index("C"), (layout.index("H"), layout.index("W")), source="block_size"
    )


@rule("SpaceToBatchND", "BatchToSpaceND", "SpaceToBatch", "BatchToSpace")
def between_space_and_batch(op: Op) -> Tensor:
    x = op[0]
    sizes: Sequence[Dim] | None
    if op.name.endswith("ND"):
        sizes, source = op.vector(1), 2
    else:
        sizes, source, x = (op.integer("block_size"),) * 2, 1, op.ranked(0, 4)
    require_dim(op.ranked(source, 2), 0, None if sizes is None else len(sizes), input=source)
    pairs = op.pairs(source)
    if sizes is None or require_rank(x, min=len(sizes) + 1).shape is None:
        return blank(x, range(x.rank or 0))
    pairs = pairs or [(None, None)] * len(sizes)
    if any(below(amount, 0) for pair in pairs for amount in pair):
        raise bad_operand(source, f"amounts of at least 0, but {operand(source)} has a negative one")
    move = blocks.space_to_batch if op.name.startswith("Space") else blocks.batch_to_space
    return move(x, sizes, pairs, source=source)


@rule("OneHot")
def one_hot(op: Op) -> Tensor:
    indices = op[0]
    axis, depth = op.integer("axis"), op.scalar(1, least=0)
    if axis < -1:
        raise bad_operand("axis", f"an axis of at least -1, but it is {axis}")
    if indices.rank is not None and axis > indices.rank:
        op.warn(bad_operand("axis", f"an axis of at most {indices.rank}, the rank of {operand(0)}, not {axis}"))
        axis %= indices.rank + 1
    return picking.one_hot(indices, depth, 1, axis, None)


@rule("Diag")
def diagonal(op: Op) -> Tensor:
    return joined(require_rank(op[0], min=1).shape, op[0].shape)


@rule("DiagPart")
def diagonal_part(op: Op) -> Tensor:
    x = op[0]
    if x.shape is None:
        return Tensor()
    half = len(x.shape) // 2
    if not half or len(x.shape) % 2:
        raise bad_operand(0, f"an even rank above 0, but {operand(0)} is {show_shape(x.shape)}")
    return shaped(*(require_dim(x, half + axis, x.dim(axis)) for axis in range(half)))


@rule("MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3")
def matrix_diagonal_part(op: Op) -> Tensor:
    x = op[0]
    offsets = values.ints(op[1]) if op.inputs[1:] else (0,)
    if require_rank(x, min=2).shape is None or not offsets:
        return Tensor()
    low, high = offsets[0], offsets[-1]
    length = minimum(add(x.dim(-2), min(high, 0)), sub(x.dim(-1), max(low, 0)))
    count = [high - low + 1] if differ(low, high) else []
    return Tensor() if low > high or less(length, 0) else shaped(*(x.shape or ())[:-2], *count, length)


@rule("MatrixDiagV2", "MatrixDiagV3")
def matrix_diagonal(op: Op) -> Tensor:
    x = op[0]
    offsets, sizes = values.ints(op[1]), (op.scalar(2), op.scalar(3))
    if require_rank(x, min=1).shape is None or not offsets:
        return Tensor()
    low, high = offsets[0], offsets[-1]
    least = sub(x.dim(-1), min(high, 0)), add(x.dim(-1), max(low, 0))
    if sizes == (-1, -1):
        sizes = (add(x.dim(-1), max(-min(high, 0), low)),) * 2
    dims = tuple(fewest if size == -1 else size for size, fewest in zip(sizes, least, strict=True))
    return shaped(*(x.shape or ())[: -1 if low == high else -2], *(None if less(n, 0) else n for n in dims))
