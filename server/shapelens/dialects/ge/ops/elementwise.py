"""Operators on each element."""

from __future__ import annotations

from shapelens.dialects.ge import prototypes
from shapelens.dialects.ge.dtypes import promoted
from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.shapes import values
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.checks import normalise_axes, same_shape
from shapelens.shapes.failure import OP, Failure
from shapelens.shapes.tensor import UNKNOWN, Tensor

_FOLDED = {"Add": "add", "AddV2": "add", "Sub": "sub", "Mul": "mul", "Maximum": "max", "Minimum": "min"}
_RESULT_TYPES = {
    "Abs": {"complex32": "float16", "complex64": "float32"},
    "Log": dict.fromkeys(("bool", "uint8", "int8", "int16", "int32", "int64"), "float32"),
    "RealDiv": {"bool": "float32"},
}


def _result_type(op: Operation, x: Tensor) -> str | None:
    return x.dtype and _RESULT_TYPES.get(op.name, {}).get(x.dtype, x.dtype)


@rule(*prototypes.UNARY.split(), "PRelu")
def unary(op: Operation) -> Tensor:
    x = op.input().plain()
    return x.with_dtype(_result_type(op, x))


@rule(*prototypes.PASSING.split(), "TransData")
def identity(op: Operation) -> Tensor:
    return op.input(op.prototype.inputs[0])


@rule("Aipp")
def aipp(op: Operation) -> Tensor:
    op.remarks.append("Its configuration decides the output, so the op keeps its recorded shape")
    return UNKNOWN


@rule(*prototypes.ARITHMETIC.split())
def arithmetic(op: Operation) -> Tensor:
    a, b = op.input("x1"), op.input("x2")
    dtype = _arithmetic_type(op, a, b)
    if dtype and a.dtype != dtype:
        a = values.cast(a, dtype)
    y = values.elementwise(_FOLDED[op.name], [a, b]) if op.name in _FOLDED else broadcast([a, b])
    # torchair mixes int32 and int64 as it works out sizes, and those are known even where their type is not.
    y = y._replace(dtype=dtype) if all(x.dtype in ("int32", "int64", None) for x in (a, b)) else y.with_dtype(dtype)
    if op.name == "AddV2":
        op.same_dtype("x1", "x2", likely=y)
    return y


def _arithmetic_type(op: Operation, a: Tensor, b: Tensor) -> str | None:
    """Only for some operators does the source say what comes of mixed types."""
    if op.name in ("Add", "Mul", "Pow"):
        return promoted(a.dtype, b.dtype)
    return _result_type(op, a) if op.name == "RealDiv" or b.dtype in (a.dtype, None) else None


@rule(*prototypes.LOGIC.split())
def logic(op: Operation) -> Tensor:
    return broadcast([op.input("x1").with_dtype("bool"), op.input("x2")])


@rule("SelectV2")
def select(op: Operation) -> Tensor:
    return broadcast([op.input("x1"), op.input("x2"), op.input("condition")], [1, 2, 0])


@rule("ClipByValue", "ClipByValueV2")
def clip(op: Operation) -> Tensor:
    return broadcast([op.input(), op.input("min"), op.input("max")])


@rule("MaskedFill")
def masked_fill(op: Operation) -> Tensor:
    return broadcast([op.input(), op.input("mask")])


def operands(op: Operation) -> tuple[list[Tensor], list[int]]:
    """The repeated input, which must not be empty."""
    tensors, ports = op.repeated()
    if not tensors:
        raise Failure("wrong-arity", f"{OP} needs at least 1 tensor, but has none")
    return tensors, ports


@rule("Eltwise")
def eltwise(op: Operation) -> Tensor:
    return same_shape(*operands(op))


@rule("AddN")
def add_n(op: Operation) -> Tensor:
    return broadcast(*operands(op))


@rule("SoftmaxV2", "LogSoftmaxV2")
def softmax(op: Operation) -> Tensor:
    y = op.input().plain()
    if y.dtype == "float16" and op.name == "SoftmaxV2" and op.flag("half_to_float"):
        y = y.with_dtype("float32")
    try:
        if y.rank:
            normalise_axes(op.integers("axes"), y.rank, unique=False, source="axes")
    except Failure as failure:
        failure.likely = failure.certain = (y,)
        raise
    return y


@rule("Cast", "AscendQuant")
def cast(op: Operation) -> Tensor:
    x = op.input() if op.name == "Cast" else op.input().plain()
    return values.cast(x, op.dtype("dst_type") if op.has("dst_type") or op.name != "Cast" else None)


@rule("AscendDequant")
def dequantise(op: Operation) -> Tensor:
    """Some releases give float16 whatever `dtype` says, so the record decides where there is one."""
    return op.input().with_dtype(None if op.is_recorded() else op.dtype("dtype"))


@rule("AscendRequant")
def requantise(op: Operation) -> Tensor:
    return op.input().with_dtype("int8")
