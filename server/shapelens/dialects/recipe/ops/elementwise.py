"""Operators that keep their input's shape, or broadcast several."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import Operation
from shapelens.dialects.recipe.ops import rule
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.checks import normalise_axes, normalise_axis, require_dim, same_shape
from shapelens.shapes.dims import differ
from shapelens.shapes.failure import OP, Side, refused
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import cast, elementwise, fold, ints

_UNARY = {"Abs": "abs", "Ceil": "ceil", "Floor": "floor", "LogicalNot": "not", "Neg": "neg", "Sqrt": "sqrt"}
_BINARY = {
    "Add": "add",
    "AddV2": "add",
    "Div": "div",
    "Equal": "equal",
    "FloorDiv": "floordiv",
    "FloorMod": "mod",
    "Greater": "greater",
    "GreaterEqual": "greater_equal",
    "Less": "less",
    "LessEqual": "less_equal",
    "LogicalAnd": "and",
    "LogicalOr": "or",
    "Maximum": "max",
    "Minimum": "min",
    "Mul": "mul",
    "NotEqual": "not_equal",
    "Pow": "pow",
    "Sub": "sub",
}
# Smaller integers are quantised: their elements stand for other numbers.
_PLAIN_TYPES = ("int32", "int64", "float32", "bool")


@rule("Cos", "Densify", "Dequantize", "ELU", "Erf", "Exp", "FakeQuant", "Gelu", "HardSwish", "LeakyRelu", "Log")
@rule("Logistic", "LogSoftmax", "Quantize", "ReLU", "ReLU0To1", "ReLU6", "ReLUN1To1", "Round", "Rsqrt", "Sin")
@rule("Square", "Tanh", "ZerosLike", "InstanceNorm", "RmsNorm", "RoPE")
def same(op: Operation) -> Tensor:
    return op[0].plain()


@rule(*_UNARY)
def unary(op: Operation) -> Tensor:
    x = op[0]
    return fold(_UNARY[op.name], [x], x.plain()) if x.dtype in _PLAIN_TYPES else x.plain()


@rule(*_BINARY)
def binary(op: Operation) -> Tensor:
    op.expect_one_type(0, 1)
    result = elementwise(_BINARY[op.name], op.tensors)
    return result if op[0].dtype in _PLAIN_TYPES and op.value("activation") in (None, "NONE") else result.plain()


@rule("PRelu", "SquaredDifference")
def broadcasting(op: Operation) -> Tensor:
    return broadcast(op.tensors)


@rule("AddN")
def add_n(op: Operation) -> Tensor:
    return same_shape(op.tensors)


@rule("Cast")
def cast_(op: Operation) -> Tensor:
    declared = op.context.recorded(0)
    return cast(op[0], declared.dtype if declared else None)


@rule("Select")
def select(op: Operation) -> Tensor:
    """The condition is a scalar, a vector along the first axis, or has the shape of the other two."""
    condition, x, y = op.tensors
    if not any(differ(tensor.size, 1) for tensor in (condition, x, y)):
        return x.plain() if condition.shape == x.shape == y.shape else Tensor(x.dtype)
    result = same_shape([x, y], (1, 2))
    if condition.rank == 1 and result.rank != 0:
        require_dim(condition, 0, x.dim(0), other=Side(1, 0), likely=[result])
    elif condition.rank != 0:
        same_shape([x, condition], (1, 0))
    return result


@rule("SelectV2")
def select_v2(op: Operation) -> Tensor:
    return elementwise("where", op.tensors)


@rule("Softmax", "L2Normalize")
def along_last_axis(op: Operation) -> Tensor:
    return op.ranked(0, min=1).plain()


@rule("LocalResponseNormalization")
def local_response(op: Operation) -> Tensor:
    return op.image().plain()


@rule("MatrixBandPart")
def band_part(op: Operation) -> Tensor:
    return op.ranked(0, min=2).plain()


@rule("CumSum")
def cumulative_sum(op: Operation) -> Tensor:
    op.require_size(1, 1)
    return _along_axes(op)


@rule("ReverseV2")
def reverse(op: Operation) -> Tensor:
    op.ranked(1, 1)
    return _along_axes(op)


def _along_axes(op: Operation) -> Tensor:
    x = op.ranked(0, min=1)
    if x.rank is not None:
        normalise_axes(ints(op[1]) or (), x.rank, unique=False, source=1)
    return x.plain()


@rule("ReverseSequence")
def reverse_sequence(op: Operation) -> Tensor:
    """There is one length for each index along `batch_dim`. Neither axis can count from the end."""
    x, lengths = op[0].plain(), op.ranked(1, 1)
    for name in ("seq_dim", "batch_dim"):
        if op.value(name) < 0:
            raise refused(f"{OP} needs a {name} of at least 0, but it is {op.value(name)}", name)
        if x.rank is not None:
            normalise_axis(op.value(name), x.rank, source=name)
    batch = op.value("batch_dim")
    if op.value("seq_dim") == batch:
        failure = refused(f"{OP} needs seq_dim and batch_dim to differ, but both are {batch}", "seq_dim")
        return op.tolerate(failure, x, "ONE's compiler takes it, but LiteRT does not")
    require_dim(lengths, 0, x.dim(batch), input=1, other=Side(0, batch), likely=[x], certain=[x])
    return x
