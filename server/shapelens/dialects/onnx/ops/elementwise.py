"""Operators on single elements, with broadcasting."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.types import DTYPE_BY_NAME
from shapelens.shapes import values
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.checks import normalise_axis, same_shape
from shapelens.shapes.compare import shapes_differ
from shapelens.shapes.dtypes import is_float, item_bits
from shapelens.shapes.failure import bad_operand
from shapelens.shapes.positions import unfollowed
from shapelens.shapes.requirements import is_proving
from shapelens.shapes.tensor import Tensor

_SAME_SHAPE = (
    "Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cos Cosh Elu Erf Exp Expm1 HardSigmoid HardSwish IsInf "
    "IsNaN LeakyRelu Log Log1p Mish Reciprocal RegexFullMatch Selu Shrink Sigmoid Sin Sinh Softplus Softsign Swish "
    "Tan Tanh ThresholdedRelu"
)
_UNARY = {name: name.lower() for name in ("Abs", "Ceil", "Floor", "Neg", "Not", "Round", "Sign", "Sqrt")}
_BINARY = {
    **{name: name.lower() for name in ("Add", "And", "Div", "Equal", "Greater", "Less", "Mul", "Or", "Pow", "Sub")},
    **{"Xor": "xor", "GreaterOrEqual": "greater_equal", "LessOrEqual": "less_equal"},
}
_VARIADIC = {"Max": "max", "Min": "min", "Sum": "add"}


@rule(*_SAME_SHAPE.split())
def same(op: Op) -> Tensor:
    return op[0].plain()


@rule("Gelu")
def gelu(op: Op) -> Tensor:
    op.choice("approximate", "none", "tanh")
    return op[0].plain()


@rule("Identity")
def identity(op: Op) -> Tensor:
    return op[0]


@rule(*_UNARY)
def unary(op: Op) -> Tensor:
    return values.fold(_UNARY[op.name], [op[0]], op[0])


@rule("Relu")
def relu(op: Op) -> Tensor:
    x = op[0]
    return x.plain() if x.value is None else values.fold("max", [x, values.constant(x.dtype, (), [0])], x)


@rule(*_BINARY)
def binary(op: Op) -> Tensor:
    if op.version >= 7:
        return values.elementwise(_BINARY[op.name], op.tensors)
    # Before opset 7 the second input stretches to the first, and only on request.
    return op[0].plain() if op.integer("broadcast") else same_shape(op.tensors)


@rule("Mod")
def mod(op: Op) -> Tensor:
    fmod = op.integer("fmod")
    if fmod not in (0, 1):
        raise bad_operand("fmod", f"fmod to be 0 or 1, but it is {fmod}")
    if not fmod and is_float(op[0].dtype) and op.version < 28:
        raise bad_operand("fmod", f"fmod to be 1 for {op[0].dtype} before opset 28, but it is 0")
    return values.elementwise("fmod" if fmod else "mod", op.tensors)


@rule("Where")
def where(op: Op) -> Tensor:
    return values.elementwise("where", op.tensors)


@rule("Mean", *_VARIADIC)
def variadic(op: Op) -> Tensor:
    if op.version < 8:
        return same_shape(op.tensors)
    return broadcast(op.tensors) if op.name == "Mean" else values.elementwise(_VARIADIC[op.name], op.tensors)


@rule("BitwiseAnd", "BitwiseOr", "BitwiseXor", "StringConcat")
def broadcasting(op: Op) -> Tensor:
    return broadcast(op.tensors)


@rule("GeGLU", "SwiGLU")
def gated(op: Op) -> Tensor:
    """The gate and the value do not broadcast."""
    op.choice("approximate", "none", "tanh")
    return same_shape(op.tensors)


@rule("BitShift")
def bit_shift(op: Op) -> Tensor:
    op.choice("direction", "LEFT", "RIGHT")
    return broadcast(op.tensors)


@rule("PRelu")
def prelu(op: Op) -> Tensor:
    x = op[0].plain()
    wide = broadcast(op.tensors) if op.version >= 7 else x
    if shapes_differ(wide.shape, x.shape):
        op.context.remark("The slope is larger than the input. onnx infers the input's shape; onnxruntime broadcasts.")
        return Tensor()
    return wide if is_proving() else x


@rule("Clip")
def clip(op: Op) -> Tensor:
    x = op[0] if len(op.inputs) > 1 else op[0].plain()
    op.require_scalar(1, 2, likely=[x.plain()])
    for index, operation in ((1, "max"), (2, "min")):
        if bound := op.given(index):
            x = values.fold(operation, [x, bound._replace(shape=())], x) if x.value else x.plain()
    return x


@rule("Cast")
def cast(op: Op) -> Tensor:
    dtype = DTYPE_BY_NAME.get(op.text("to").lower()) if op.version < 6 else op.dtype("to")
    if dtype is None and op.version >= 6:
        raise bad_operand("to", "the number of an element type as to, but it is 0")
    return values.cast(op[0], dtype)


@rule("CastLike")
def cast_like(op: Op) -> Tensor:
    return values.cast(op[0], op[1].dtype)


@rule("BitCast")
def bit_cast(op: Op) -> Tensor:
    x, dtype = op[0], op.dtype("to")
    before, after = item_bits(x.dtype), item_bits(dtype)
    if before and after and before != after:
        raise bad_operand("to", f"types of equal width, but {x.dtype} has {before} bits and {dtype} has {after}")
    return x.with_dtype(dtype)


@rule("Dropout")
def dropout(op: Op) -> list[Tensor]:
    op.require_single(1, 2, likely=[op[0].plain()] * 2)
    return [op[0].plain()] * 2


@rule("Softmax", "LogSoftmax", "Hardmax", "LpNormalization", "LogCumSumExp")
def along_axis(op: Op) -> Tensor:
    op.axis(op[0].rank)
    return op[0].plain()


@rule("CumSum", "CumProd")
def cumulative(op: Op) -> Tensor:
    """The sums of a mask serve as positions, as in RoBERTa."""
    op.ranked(0, min=1)
    op.require_scalar(1, likely=[op[0].plain()])
    axis = op.number(1)
    length = op[0].dim(normalise_axis(axis, op[0].rank, source=1)) if isinstance(axis, int) else None
    return unfollowed(op[0], length) if op.name == "CumSum" else op[0].plain()


@rule("Expand")
def expand(op: Op) -> Tensor:
    target = values.fill(None, values.dims_of(op[1]), input=1)
    return values.expand(op[0], target.shape)
