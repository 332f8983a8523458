"""Modules that read several tensors, or pick one of several."""

from __future__ import annotations

from shapelens.dialects.yolo.ops import rule
from shapelens.dialects.yolo.row import LAYOUT, Row, booked, booked_as, with_channels
from shapelens.graph.arguments import Undecided
from shapelens.shapes.checks import same_shape
from shapelens.shapes.dims import total
from shapelens.shapes.failure import OP, Failure, operand
from shapelens.shapes.joins import concat
from shapelens.shapes.tensor import UNKNOWN, Tensor


@rule("Concat")
def join(op: Row) -> Tensor:
    """The parser notes the sum of the channels, whatever the axis."""
    for index, x in enumerate(op.tensors):
        if x.inner is not None:
            op.image(index)
    rank = next((x.rank for x in op.tensors if x.rank is not None), None)
    return booked_as(concat(op.tensors, op.axis(rank)), total(map(booked, op.tensors)))


def _part(op: Row, input: int, index: int, attribute: str) -> Tensor:
    parts = op[input].inner
    if parts is None:
        return UNKNOWN
    if not -len(parts) <= index < len(parts):
        message = f"{OP} needs a part {index}, but {operand(input)} has {len(parts)}"
        raise Failure("invalid-attribute", message, attribute=attribute)
    return parts[index]


@rule("CBFuse")
def fuse(op: Row) -> Tensor:
    last = len(op.inputs) - 1
    y, indices = op.gives(op.image(last)), op.integers("indices")
    if len(indices) < last:
        raise op.invalid("indices", f"{last} numbers")
    parts = [_part(op, input, index, "indices") for input, index in enumerate(indices[:last])]
    for input, x in enumerate(op.tensors[:last]):
        if x.shape is not None:
            message = f"{OP} needs a list of tensors, as CBLinear gives, but {operand(input)} is one tensor"
            raise Failure("invalid-input", message, input=input)
    written = [part.dim(1) for part in parts]
    scaled = {op.scale.channels(channels) for channels in written if isinstance(channels, int)}
    if scaled == {y.dim(1)} and set(written) - {None, y.dim(1)}:
        message = f"{OP} fits only if the parts of CBLinear are scaled, as in some forks but not in Ultralytics"
        op.context.report(Failure("shape-mismatch", message, severity="information"))
        return y
    same_shape([y, *(with_channels(y, part.dim(1)) for part in parts)], (last, *range(last)))
    return y


@rule("Index")
def pick(op: Row) -> Tensor:
    index, channels = op.integer("index"), op.value("out_channels")
    if op[0].shape is not None:
        raise Undecided
    if op[0].inner is None and type(channels) is int:
        return Tensor(op[0].dtype, (None, channels, None, None), LAYOUT)
    return booked_as(_part(op, 0, index, "index"), channels)


@rule("TorchVision")
def torchvision_model(op: Row) -> Tensor:
    message = f"The models of {OP} are not known, so its output is not checked"
    raise Failure("unknown-operator", message, severity="information")
