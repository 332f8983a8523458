"""Requirements that inputs agree, for static and dynamic shapes alike."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.sizes import (
    Range,
    Size,
    cannot_meet,
    is_dynamic,
    is_static,
    show_size,
    show_sizes,
    sizes_of,
    unequal_sizes,
)
from shapelens.dialects.migraphx.strides import is_standard
from shapelens.dialects.migraphx.tensors import show
from shapelens.shapes.checks import same_shape
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import unstated
from shapelens.shapes.tensor import Tensor


def same_rank(inputs: Sequence[Tensor]) -> None:
    for index, x in enumerate(inputs):
        if x.rank != inputs[0].rank:
            found = (
                f"{operand(0)} is {show_sizes(sizes_of(inputs[0]))} and {operand(index)} is {show_sizes(sizes_of(x))}"
            )
            raise Failure(
                "rank-mismatch", f"{OP} needs equal ranks, but {found}", input=index, sides=[Side(0), Side(index)]
            )


def same_lens(inputs: Sequence[Tensor], first: int = 0, *, skip: int | None = None) -> None:
    """The inputs from `first` on must have equal dims or ranges, but for the axis `skip`."""
    tensors = inputs[first:]
    same_shape(tensors, range(first, len(inputs)), skip=skip)
    if any(map(is_dynamic, tensors)):
        for index in range(first + 1, len(inputs)):
            for axis in range(tensors[0].rank or 0):
                if axis != skip:
                    same_size(inputs, Side(first, axis), Side(index, axis), f"ranges on axis {axis}")


def size_at(inputs: Sequence[Tensor], side: Side) -> Size:
    return sizes_of(inputs[side.input])[side.axis or 0]


def same_size(inputs: Sequence[Tensor], a: Side, b: Side, what: str) -> None:
    if unequal_sizes(size_at(inputs, a), size_at(inputs, b)):
        raise mismatch(inputs, a, b, f"equal {what}")


def overlap(inputs: Sequence[Tensor], a: Side, b: Side, what: str) -> None:
    """For sizes that are compared only at run time: ranges are refused if no run could pass."""
    sizes = size_at(inputs, a), size_at(inputs, b)
    if not any(isinstance(size, Range) for size in sizes):
        same_size(inputs, a, b, what)
    elif cannot_meet(*sizes):
        raise mismatch(inputs, a, b, f"{what} that can be equal")


def mismatch(inputs: Sequence[Tensor], a: Side, b: Side, needed: str) -> Failure:
    found = " and ".join(f"{operand(side.input)} has {show_size(size_at(inputs, side))}" for side in (a, b))
    return Failure("shape-mismatch", f"{OP} needs {needed}, but {found}", input=b.input, sides=[a, b])


def same_kind(op: Instruction, first: int = 0) -> None:
    """The inputs from `first` on must be all static or all dynamic."""
    kinds = {is_dynamic(x): i for i, x in enumerate(op.inputs) if i >= first and (is_dynamic(x) or is_static(x))}
    if len(kinds) == 2:
        found = f"{operand(kinds[True])} is dynamic and {operand(kinds[False])} is static"
        raise op.unsupported(f"{OP} needs inputs that are all static or all dynamic, but {found}", kinds[False])


def require_type(x: Tensor, allowed: Sequence[str], words: str) -> None:
    """Checks the first input's type."""
    if x.dtype is not None and x.dtype not in allowed:
        raise Failure("type-mismatch", f"{OP} needs {words}, but {operand(0)} is {x.dtype}", input=0)


def require_standard(inputs: Sequence[Tensor]) -> None:
    for index, x in enumerate(inputs):
        if not (standard := is_standard(x)):
            unstated(*x.shape or ())
        if standard is False:
            message = f"{OP} needs the standard layout, but {operand(index)} is {show(x)}; add a contiguous"
            raise Failure("invalid-input", message, input=index)
