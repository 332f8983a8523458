"""Inputs, constants, variables and results."""

from __future__ import annotations

from shapelens.dialects.ge.descs import MAYBE_UNSET, Desc, declared, recorded
from shapelens.dialects.ge.nodes import Constant
from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.context import with_symbols
from shapelens.graph.uses import DimsKind, DimsUse, Untrained
from shapelens.shapes import values
from shapelens.shapes.checks import limit_rank, same_shape
from shapelens.shapes.dtypes import is_integer, unpack
from shapelens.shapes.tensor import MAX_ELEMENTS, UNKNOWN, Tensor

_LONGEST_READ = 4 * 8 * MAX_ELEMENTS + 2  # the text of that many 64-bit elements, every byte escaped


def _own_desc(op: Operation) -> Desc | None:
    """A source's output desc, or its input desc where only that has a shape."""
    descs = (*op.details.outputs[:1], *op.details.inputs[:1])
    return next((desc for desc in descs if desc.dims), descs[0] if descs else None)


@rule("Data", "RefData", "AippData", "PlaceHolder")
def data(op: Operation) -> Tensor:
    x = _given(op)
    return _noted(op, "input", x) if op.details.parent_index is None else x


def _noted(op: Operation, kind: DimsKind, x: Tensor) -> Tensor:
    if x.shape is not None and not op.details.bare:
        op.note(DimsUse(kind, x.shape))
    return x


def _given(op: Operation) -> Tensor:
    desc = _own_desc(op)
    if desc is None:
        x = op.context.recorded(0) or UNKNOWN
    elif op.details.parent_index is not None or op.name == "PlaceHolder":
        x = recorded(desc, op.compiled)
    else:
        limit_rank(len(desc.dims))
        x = declared(desc, op.compiled)
        if not (desc.inferred or desc.initialized or op.compiled):
            return x.with_shape(None) if desc.initialized is False else x._replace(extra=MAYBE_UNSET)
    return with_symbols(x, op.context)


@rule("Const", "Constant")
def constant(op: Operation) -> Tensor:
    """A reduced dump drops the value, and the compiler stores it in its own layout: the output desc then speaks."""
    value, desc = op.node.attrs.get("value"), _own_desc(op)
    if not isinstance(value, Constant):
        return _noted(op, "constant", _stored(op)) if op.has("value") else _stored(op)
    if desc is None or not (op.compiled or value.desc.internal or (desc.dims and not value.desc.dims)):
        desc = value.desc if desc is None or value.desc.format != "ND" else value.desc._replace(format=desc.format)
    x = _noted(op, "constant", declared(desc, op.compiled))
    is_followed = is_integer(x.dtype) or x.dtype == "bool" or x.size == 1
    if x.size == 0:
        return values.with_value(x, ())
    if value.data is None or not is_followed or desc.internal or value.data.at_most > _LONGEST_READ:
        return x
    elements = unpack(x.dtype, value.data.data)
    return x._replace(value=values.constant(x.dtype, x.shape, elements).value)


@rule("Variable", "VariableV2", "FileConstant")
def variable(op: Operation) -> Tensor:
    """Its `value` is an empty placeholder."""
    return _stored(op)


def _stored(op: Operation) -> Tensor:
    desc = _own_desc(op)
    if desc is None or op.details.bare:
        return UNKNOWN
    x = declared(desc, op.compiled)
    return x if desc.inferred or desc.initialized or op.compiled else x._replace(extra=MAYBE_UNSET)


@rule("Assign")
def assign(op: Operation) -> Tensor:
    """GE gives a variable the shape of what is assigned to it, so one with an empty shape takes any."""
    op.note(Untrained(1))
    ref, value = op.input("ref"), op.input("value")
    return same_shape([ref, value]) if ref.shape and op.flag("validate_shape") else value.plain()


@rule("NetOutput")
def net_output(op: Operation) -> list[Tensor]:
    return op.tensors[: len(op.details.outputs)]


@rule("NoOp", "Send", "Recv", "StreamActive")
def no_op(op: Operation) -> list[Tensor]:
    return []


@rule("Shape")
def shape(op: Operation) -> Tensor:
    return values.shape_of(op.input(), op.dtype("dtype"))


@rule("Size")
def size(op: Operation) -> Tensor:
    return values.constant(op.dtype("dtype"), (), [op.input().size])


@rule("Rank")
def rank(op: Operation) -> Tensor:
    return values.constant("int32", (), [op.input().rank])


@rule("Fill", "FillD")
def fill(op: Operation) -> Tensor:
    value, dims = op.input("value"), op.dims("dims", "size")
    if op.name == "FillD" and min(op.integers("dims"), default=0) < 0:
        raise op.invalid("dims", "sizes of at least 0")
    return values.fill(value.dtype, dims, values.scalar(value))
