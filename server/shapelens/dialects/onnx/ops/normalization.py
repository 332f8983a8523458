"""Normalisations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.graph.uses import NumberUse
from shapelens.shapes.broadcast import overstretched
from shapelens.shapes.checks import normalise_axes, normalise_axis
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dims import Dim, differ, show
from shapelens.shapes.failure import Side, bad_operand
from shapelens.shapes.reduce import reduce
from shapelens.shapes.requirements import indivisible
from shapelens.shapes.tensor import Tensor, show_shape


def _per_channel(op: Op, indices: Iterable[int], channels: Dim, outputs: Sequence[Tensor]) -> None:
    for index in indices:
        if unequal_shapes(op[index].shape, (channels,)):
            raise op.misshapen(index, f"a value for each of {show(channels)} channels", outputs, Side(0, 1))


@rule("BatchNormalization")
def batch_normalization(op: Op) -> list[Tensor]:
    x = op.ranked(0, min=1).plain()
    if not op.integer("spatial", 1):
        return [x, *[op[3].plain()] * 4]
    channels = 1 if x.rank == 1 else x.dim(1)
    outputs = [x, *[Tensor(None, (op[3].dim(0) if channels is None else channels,))] * 4]
    _per_channel(op, range(1, 5), channels, outputs)
    if op.version >= 14 and op.outputs != (needed := 3 if op.integer("training_mode") else 1):
        mode = "in" if needed == 3 else "outside"
        raise bad_operand(
            "training_mode", f"{needed} output{'s' * (needed > 1)} {mode} training_mode, but has {op.outputs}"
        )
    return outputs


@rule("InstanceNormalization")
def instance_normalization(op: Op) -> Tensor:
    x = op.ranked(0, min=3).plain()
    _per_channel(op, (1, 2), x.dim(1), [x])
    return x


@rule("GroupNormalization")
def group_normalization(op: Op) -> Tensor:
    op.number("num_groups", "group")
    x, groups = op.ranked(0, min=2).plain(), op.integer("num_groups", least=1)
    if indivisible(x.dim(1), groups):
        raise bad_operand("num_groups", f"channels that divide into {groups} groups, but there are {show(x.dim(1))}")
    _per_channel(op, (1, 2), x.dim(1), [x])
    return x


@rule("LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization")
def layer_normalization(op: Op) -> list[Tensor]:
    x = op[0].plain()
    op.note(NumberUse("axis", written := op.integer("axis", -1), "axis"))
    axis = normalise_axis(written, x.rank, source="axis")
    statistics = reduce(x, range(axis, x.rank or 0), True).with_dtype(op.dtype("stash_type", "float32"))
    outputs = [x, statistics, statistics]
    for index in (1, 2) if x.shape else ():
        dims, normalised = op[index].shape or (), (x.shape or ())[axis:]
        stretches = not any(overstretched(dim, x.dim(i)) for i, dim in enumerate(dims, -len(dims)))
        if len(dims) > len(x.shape or ()) or not stretches:
            raise op.misshapen(index, f"a shape that broadcasts to {show_shape(normalised)}", outputs, Side(0, axis))
    return outputs


@rule("LRN")
def local_response_normalization(op: Op) -> Tensor:
    if (size := op.integer("size", least=1)) % 2 == 0:
        op.unsupported("size", f"with an even size, {size}")
    x = op.ranked(0, min=3).plain()
    if differ(x.rank, 4):
        op.unsupported(None, f"on rank {x.rank}; it needs rank 4")
    return x


@rule("MeanVarianceNormalization")
def mean_variance_normalization(op: Op) -> Tensor:
    if op[0].rank is not None and op.has("axes"):
        normalise_axes(op.integers("axes"), op[0].rank or 0, unique=False, source="axes")
    return op[0].plain()
