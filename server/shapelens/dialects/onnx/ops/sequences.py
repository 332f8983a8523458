"""Sequences and optionals."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.ops.control import body_of, enter
from shapelens.dialects.onnx.types import (
    MAX_MEMBERS,
    OPTIONAL,
    SEQUENCE,
    content_of,
    members_of,
    optional_of,
    sequence_of,
    sequence_with,
)
from shapelens.shapes import joins
from shapelens.shapes.axes import resized
from shapelens.shapes.checks import normalise_axis, same_dtype
from shapelens.shapes.compare import relax
from shapelens.shapes.dims import differ, mod
from shapelens.shapes.failure import OP, Failure, operand, refused
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import constant, dims_of


@rule("SequenceEmpty")
def empty(op: Op) -> Tensor:
    return sequence_with((), op.dtype("dtype", "float32"))


@rule("SequenceConstruct")
def construct(op: Op) -> Tensor:
    return sequence_with(op.tensors)


@rule("SequenceLength")
def length(op: Op) -> Tensor:
    members = members_of(op[0])
    return constant("int64", (), [None if members is None else len(members)])


def _position(op: Op, index: int, spare: int = 0) -> int | None:
    """The position that an input holds, by default the last. None unless both it and the members are known."""
    members = members_of(op[0])
    if members is None:
        return None
    count = len(members)
    position = op.number(index) if op.given(index) else count + spare - 1
    if not isinstance(position, int):
        return None
    if not -count <= position < count + spare:
        message = f"{OP} needs a position in range, but it is {position} and {operand(0)} has length {count}"
        raise Failure("invalid-input", message, input=index if op.given(index) else 0)
    return position + count if position < 0 else position


@rule("SequenceAt")
def at(op: Op) -> Tensor:
    members, position = members_of(op[0]), _position(op, 1)
    return content_of(op[0]) if not members or position is None else members[position]


@rule("SequenceInsert")
def insert(op: Op) -> Tensor:
    element, members, position = content_of(op[0]), members_of(op[0]), _position(op, 2, spare=1)
    dtype = same_dtype([element, op[1]])
    if members is not None and position is not None:
        return sequence_with((*members[:position], op[1], *members[position:]))
    return sequence_of((op[1] if members == () else relax(element, op[1])).with_dtype(dtype))


@rule("SequenceErase")
def erase(op: Op) -> Tensor:
    element, members, position = content_of(op[0]), members_of(op[0]), _position(op, 1)
    if members is None or position is None:
        return sequence_of(element)
    return sequence_with(members[:position] + members[position + 1 :], element.dtype)


@rule("SplitToSequence")
def split(op: Op) -> Tensor:
    x = op[0]
    axis = op.axis(x.rank)
    whole, sizes = x.dim(axis), dims_of(op[1])
    if op[1].rank == 1 and sizes is not None:
        return sequence_with(joins.split_sizes(x, axis, sizes, source=1), x.dtype)
    size = op.number(1) if op[1].rank == 0 else None if op.given(1) else 1
    if isinstance(size, int) and size < 1:
        raise refused(f"{OP} needs a size of at least 1, but it is {size}", 1)
    part = resized(x, axis, size)
    if not op.given(1) and not op.integer("keepdims"):
        part = x.with_shape(x.shape and x.shape[:axis] + x.shape[axis + 1 :])
    if isinstance(whole, int) and isinstance(size, int) and whole // size < MAX_MEMBERS:
        rest = [resized(x, axis, whole % size)] if differ(whole % size, 0) else []
        return sequence_with([*[part] * (whole // size), *rest], x.dtype)
    return sequence_of(part if size == 1 or mod(whole, size) == 0 else resized(x, axis, None))


@rule("ConcatFromSequence")
def concat(op: Op) -> Tensor:
    element, members, axis = content_of(op[0]), members_of(op[0]), op.axis(None)
    join = joins.stack if op.integer("new_axis") else joins.concat
    if members:
        return join(members, axis, [0] * len(members))
    y = join([element], axis)
    return resized(y, normalise_axis(axis, y.rank), op.open_size())


@rule("SequenceMap")
def map_(op: Op) -> list[Tensor]:
    body = body_of(op, "body", len(op.inputs), op.outputs)
    arguments = [content_of(x) if x.dtype == SEQUENCE else x for x in op.tensors]
    results, members = op.context.infer(body, enter(body, arguments)), members_of(op[0])
    return [sequence_of(y) if members is None else sequence_with([y] * len(members), y.dtype) for y in results]


@rule("Optional")
def optional(op: Op) -> Tensor:
    content = op.given(0) or op.value("type")
    if content is None:
        raise Failure("missing-attribute", f"{OP} needs an input or the attribute 'type'")
    return optional_of(content)


@rule("OptionalGetElement")
def get_element(op: Op) -> Tensor:
    return content_of(op[0]) if op[0].dtype == OPTIONAL else op[0]


@rule("OptionalHasElement")
def has_element(op: Op) -> Tensor:
    return Tensor("bool", ())
