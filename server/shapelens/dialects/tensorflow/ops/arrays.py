"""Operators that read a shape, or rearrange, join, split and pad tensors."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.tensorflow.attributes import Undecided
from shapelens.dialects.tensorflow.operation import SCALAR, Op, joined, shaped
from shapelens.dialects.tensorflow.ops import rules
from shapelens.shapes import blocks, joins, reshape, values
from shapelens.shapes.axes import inserted, rank_only, resized
from shapelens.shapes.checks import blank, normalise_axes, normalise_axis, require_dim, require_rank
from shapelens.shapes.dims import Dim, add, differ, less, minimum, show, sub
from shapelens.shapes.failure import Side, bad_operand, operand
from shapelens.shapes.tensor import Tensor, show_shape


@rules("Shape", "ShapeN")
def shape(op: Op, *inputs: Tensor) -> list[Tensor]:
    return [values.shape_of(x, y.dtype) for x, y in zip(inputs, op.outputs, strict=True)]


@rules("Size", "Rank")
def size_or_rank(op: Op, x: Tensor) -> Tensor:
    return values.with_value(SCALAR, [x.size if op.name == "Size" else x.rank])


@rules("Reshape")
def reshape_(op: Op, x: Tensor, target: Tensor) -> Tensor:
    """A 0 is a size of zero, not a copy of the input's dim."""
    dims = op.vector(1)
    gaps = sum(n in (None, -1) for n in (*(x.shape if x.shape and x.size != 0 else ()), *(dims or ())))
    if dims is None or gaps < 2 or dims.count(-1) > 1:
        return reshape.reshape(x, dims, source=1)
    # The import counts no elements while two dims are open.
    result = Tensor(None, op.shape(1))
    with op.at_run():
        result = reshape.reshape(x, dims, source=1)
    return result


@rules("ExpandDims")
def expand_dims(op: Op, x: Tensor, dim: Tensor) -> Tensor:
    if dim.value is not None and len(dim.value) != 1:
        raise bad_operand(1, f"one axis, but {operand(1)} holds {len(dim.value)}")
    axes = values.ints(dim)
    if axes is None:
        return rank_only(x, 1).with_dtype(None)
    return reshape.unsqueeze(x, axes, source=1)


@rules("Squeeze")
def squeeze(op: Op, x: Tensor) -> Tensor:
    return reshape.squeeze(x, op["squeeze_dims"] or None, source="squeeze_dims")


@rules("Transpose", "ConjugateTranspose")
def transpose(op: Op, x: Tensor, perm: Tensor) -> Tensor:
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
    axis = op.scalar(index)
    return axis if isinstance(axis, int) else None


@rules("ConcatV2", "Concat")
def concat(op: Op, *inputs: Tensor) -> Tensor:
    source, parts = (0, range(1, len(inputs))) if op.name == "Concat" else (len(inputs) - 1, range(len(inputs) - 1))
    axis, tensors = _axis(op, source), [inputs[index] for index in parts]
    if axis is not None:
        return joins.concat(tensors, axis, parts, source=source)
    rank = next((x.rank for x in tensors if x.rank is not None), None)
    for index in parts if rank is not None else ():
        require_rank(inputs[index], min=rank or 1, max=rank or None, input=index)
    return Tensor(None, None if rank is None else (None,) * rank)


@rules("ConcatOffset")
def concat_offset(op: Op, axis: Tensor, *shapes: Tensor) -> list[Tensor]:
    return [x.plain() for x in shapes]


@rules("Pack")
def pack(op: Op, *inputs: Tensor) -> Tensor:
    return joins.stack(inputs, op["axis"])


@rules("Unpack")
def unpack(op: Op, x: Tensor) -> list[Tensor]:
    return joins.unstack(x, op["axis"], op["num"])


@rules("Split")
def split(op: Op, dim: Tensor, x: Tensor) -> list[Tensor]:
    axis = _axis(op, 0)
    if axis is None:
        return [blank(x, range(x.rank or 0))] * len(op.outputs)
    return joins.split_even(x, axis, op["num_split"], input=1, source="num_split", axis_source=0)


@rules("SplitV")
def split_by_sizes(op: Op, x: Tensor, sizes: Tensor, dim: Tensor) -> list[Tensor]:
    axis, count = _axis(op, 2), len(op.outputs)
    require_rank(x, min=1)
    if axis is None or x.rank is None:
        return [blank(x, range(x.rank or 0))] * count
    lengths = values.dims_of(sizes) if sizes.value is not None else None
    if lengths is not None and len(lengths) != count:
        raise bad_operand(1, f"a size for each of its {count} outputs, but {operand(1)} holds {len(lengths)}")
    return joins.split_sizes(x, axis, lengths or (None,) * count, infer=True, source=1, axis_source=2)


@rules("Tile")
def tile(op: Op, x: Tensor, multiples: Tensor) -> Tensor:
    return reshape.tile(x, op.shape(1), source=1)


@rules("BroadcastTo")
def broadcast_to(op: Op, x: Tensor, target: Tensor) -> Tensor:
    with op.at_run():
        values.fill(None, op.vector(1), input=1)
    return values.expand(x, op.shape(1), one_way=True)


@rules("Pad", "PadV2", "MirrorPad")
def pad(op: Op, x: Tensor, *others: Tensor) -> Tensor:
    pairs = op.pairs(1)
    result = reshape.pad(x, pairs, negative=False, source=1)
    with op.at_run():
        for axis, pair in enumerate(pairs or () if op.name == "MirrorPad" else ()):
            most = sub(x.dim(axis), int(op["mode"] == "REFLECT"))
            if any(less(most, amount) and amount != 0 for amount in pair):
                raise bad_operand(1, f"pads of at most {show(most)} on axis {axis}, but they are {show_shape(pair)}")
    return result


@rules("MirrorPadGrad")
def pad_gradient(op: Op, x: Tensor, paddings: Tensor) -> Tensor:
    pairs = op.pairs(1)
    return reshape.pad(x, pairs and [(sub(0, before), sub(0, after)) for before, after in pairs], source=1)


@rules("ReverseV2")
def reverse(op: Op, x: Tensor, axes: Tensor) -> Tensor:
    op.ranked(1, 1)
    chosen = values.ints(axes)
    if chosen is None or x.shape is None:
        return x.plain()
    flipped = normalise_axes(chosen, len(x.shape), source=1)
    sizes = enumerate(values.small_shape(x.shape) or ())
    return values.take(x, (range(n)[:: -1 if axis in flipped else 1] for axis, n in sizes), x.plain())


@rules("ReverseSequence")
def reverse_sequence(op: Op, x: Tensor, lengths: Tensor) -> Tensor:
    lengths = op.ranked(1, 1)
    if x.shape is None:
        return Tensor()
    if op["batch_dim"] < 0:
        raise bad_operand("batch_dim", f"a batch_dim of at least 0, but it is {op['batch_dim']}")
    normalise_axis(op["seq_dim"], x.rank, source="seq_dim")
    axis = normalise_axis(op["batch_dim"], x.rank, source="batch_dim")
    batch = require_dim(lengths, 0, x.dim(axis), input=1, other=Side(0, axis), likely=[x.plain()])
    return resized(x, axis, batch)


@rules("InvertPermutation")
def invert_permutation(op: Op, x: Tensor) -> Tensor:
    order = values.ints(x) or ()
    inverse = [order.index(i) for i in range(len(order))] if sorted(order) == list(range(len(order))) else None
    return values.with_value(op.ranked(0, 1), inverse)


@rules("SpaceToDepth", "DepthToSpace")
def between_space_and_depth(op: Op, x: Tensor) -> Tensor:
    layout = op["data_format"]
    if len(layout) != 4:
        raise Undecided
    move = blocks.space_to_depth if op.name == "SpaceToDepth" else blocks.depth_to_space
    x = op.ranked(0, 4)._replace(layout=layout)
    return move(x, op["block_size"], layout.index("C"), (layout.index("H"), layout.index("W")), source="block_size")


@rules("SpaceToBatchND", "BatchToSpaceND", "SpaceToBatch", "BatchToSpace")
def between_space_and_batch(op: Op, x: Tensor, *others: Tensor) -> Tensor:
    sizes: Sequence[Dim] | None
    if op.name.endswith("ND"):
        sizes, source = op.vector(1), 2
    else:
        sizes, source, x = (op["block_size"],) * 2, 1, op.ranked(0, 4)
    require_dim(op.ranked(source, 2), 0, None if sizes is None else len(sizes), input=source)
    pairs = op.pairs(source)
    if sizes is None or require_rank(x, min=len(sizes) + 1).shape is None:
        return blank(x, range(x.rank or 0))
    pairs = pairs or [(None, None)] * len(sizes)
    if any(less(amount, 0) for pair in pairs for amount in pair):
        raise bad_operand(source, f"amounts of at least 0, but {operand(source)} has a negative one")
    move = blocks.space_to_batch if op.name.startswith("Space") else blocks.batch_to_space
    return move(x, sizes, pairs, source=source)


@rules("OneHot")
def one_hot(op: Op, indices: Tensor, *others: Tensor) -> Tensor:
    axis, depth = op["axis"], op.count(1)
    if axis < -1:
        raise bad_operand("axis", f"an axis of at least -1, but it is {axis}")
    if indices.shape is None:
        return Tensor()
    if axis > len(indices.shape):
        op.warn(bad_operand("axis", f"an axis of at most {indices.rank}, the rank of {operand(0)}, not {axis}"))
    axis = len(indices.shape) if axis == -1 else axis % (len(indices.shape) + 1)
    return inserted(indices, axis, depth).with_dtype(None)


@rules("Diag")
def diagonal(op: Op, x: Tensor) -> Tensor:
    return joined(require_rank(x, min=1).shape, x.shape)


@rules("DiagPart")
def diagonal_part(op: Op, x: Tensor) -> Tensor:
    if x.shape is None:
        return Tensor()
    half = len(x.shape) // 2
    if not half or len(x.shape) % 2:
        raise bad_operand(0, f"an even rank above 0, but {operand(0)} is {show_shape(x.shape)}")
    return shaped(*(require_dim(x, half + axis, x.dim(axis)) for axis in range(half)))


@rules("MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3")
def matrix_diagonal_part(op: Op, x: Tensor, *others: Tensor) -> Tensor:
    offsets = values.ints(others[0]) if others else (0,)
    if require_rank(x, min=2).shape is None or not offsets:
        return Tensor()
    low, high = offsets[0], offsets[-1]
    length = minimum(add(x.dim(-2), min(high, 0)), sub(x.dim(-1), max(low, 0)))
    count = [high - low + 1] if differ(low, high) else []
    return Tensor() if low > high or less(length, 0) else shaped(*(x.shape or ())[:-2], *count, length)


@rules("MatrixDiagV2", "MatrixDiagV3")
def matrix_diagonal(op: Op, x: Tensor, k: Tensor, rows: Tensor, columns: Tensor, padding: Tensor) -> Tensor:
    offsets, sizes = values.ints(k), (op.scalar(2), op.scalar(3))
    if require_rank(x, min=1).shape is None or not offsets:
        return Tensor()
    low, high = offsets[0], offsets[-1]
    least = sub(x.dim(-1), min(high, 0)), add(x.dim(-1), max(low, 0))
    if sizes == (-1, -1):
        sizes = (add(x.dim(-1), max(-min(high, 0), low)),) * 2
    dims = tuple(fewest if size == -1 else size for size, fewest in zip(sizes, least, strict=True))
    return shaped(*(x.shape or ())[: -1 if low == high else -2], *(None if less(n, 0) else n for n in dims))
