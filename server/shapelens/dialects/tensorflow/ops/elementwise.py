"""Operators that treat each element by itself."""

from __future__ import annotations

from shapelens.dialects.tensorflow.operation import Op
from shapelens.dialects.tensorflow.ops import rule
from shapelens.shapes import values
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.checks import require_dim, require_rank, same_shape
from shapelens.shapes.dims import differ
from shapelens.shapes.dtypes import item_bits
from shapelens.shapes.failure import Failure, Side
from shapelens.shapes.requirements import advisory, is_proving
from shapelens.shapes.tensor import Tensor

_SAME_SHAPE = """
    Acos Acosh Angle AsString Asin Asinh Atan Atanh BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1 BesselK0
    BesselK0e BesselK1 BesselK1e BesselY0 BesselY1 Bucketize CheckNumerics CheckNumericsV2 ClipByValue ComplexAbs Conj
    Cos Cosh CrossReplicaSum DataFormatDimMap DataFormatVecPermute Dawsn DecodeBase64
    DecodeCompressed DecodeJSONExample DeepCopy DestroyTemporaryVariable Digamma Elu EncodeBase64 Erf Erfc Erfinv Exp
    Expint Expm1 FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient FresnelCos FresnelSin Imag InplaceAdd
    InplaceSub InplaceUpdate Inv Invert IsFinite IsInf IsNan LeakyRelu Lgamma Log Log1p MatrixBandPart Ndtri
    PopulationCount QuantizeAndDequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4
    RandomShuffle Real Reciprocal RegexFullMatch RegexReplace Relu Relu6 Roll Rsqrt Selu Sigmoid Sin Sinh Softplus
    Softsign Spence StatelessShuffle StaticRegexFullMatch StaticRegexReplace StridedSliceAssign StringLength StringLower
    StringStrip StringToHashBucket StringToHashBucketFast StringToHashBucketStrong StringToNumber StringUpper
    TPUReplicatedInput Tan Tanh TensorStridedSliceUpdate UnicodeScript UnicodeTranscode
"""
_UNARY = {"Abs": "abs", "Ceil": "ceil", "Floor": "floor", "LogicalNot": "not", "Neg": "neg", "Rint": "round"}
_UNARY |= {"Round": "round", "Sign": "sign", "Sqrt": "sqrt"}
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
    "Mod": "fmod",
    "Mul": "mul",
    "NotEqual": "not_equal",
    "Pow": "pow",
    "RealDiv": "div",
    "SelectV2": "where",
    "Sub": "sub",
    "TruncateDiv": "truncdiv",
    "TruncateMod": "fmod",
}
_BROADCASTING = """
    Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex DivNoNan Igamma IgammaGradA Igammac LeftShift MulNoNan NextAfter
    Polygamma RandomGammaGrad RightShift SquaredDifference Xdivy Xlog1py Xlogy Zeta
"""
_EQUAL_SHAPES = "ApproximateEqual Cross EluGrad LeakyReluGrad Relu6Grad ReluGrad SeluGrad SoftplusGrad SoftsignGrad"


@rule("Identity", "Snapshot", "StopGradient", "PreventGradient", "GuaranteeConst", "Print", "DebugGradientIdentity")
def identity(op: Op) -> Tensor:
    return op[0]


@rule("IdentityN")
def identities(op: Op) -> tuple[Tensor, ...]:
    return op.inputs


@rule(*_SAME_SHAPE.split())
def unchanged(op: Op) -> Tensor:
    return op[0].with_shape(op[0].shape)


@rule(*_UNARY)
def unary(op: Op) -> Tensor:
    x = op[0]
    return values.fold(_UNARY[op.name], [x], x.with_shape(x.shape))


@rule("Square")
def square(op: Op) -> Tensor:
    x = op[0]
    return values.fold("mul", [x, x], x.with_shape(x.shape))


@rule(*_BINARY)
def arithmetic(op: Op) -> Tensor:
    if op.value("incompatible_shape_error") is not False:
        return values.elementwise(_BINARY[op.name], op.inputs)
    try:
        with advisory():
            y = values.elementwise(_BINARY[op.name], op.inputs)
    except Failure:
        return Tensor(None, ())
    pairs = zip(*(reversed(x.shape or ()) for x in op.inputs), strict=False)
    return Tensor() if is_proving() and any(a != b and 1 not in (a, b) for a, b in pairs) else y


@rule(*_BROADCASTING.split())
def broadcasting(op: Op) -> Tensor:
    return broadcast(op.inputs)


@rule(*_EQUAL_SHAPES.split())
def equal_shapes(op: Op) -> Tensor:
    return same_shape(op.inputs)


@rule("InvGrad", "ReciprocalGrad", "RsqrtGrad", "SigmoidGrad", "SqrtGrad", "TanhGrad")
def gradient_from_output(op: Op) -> Tensor:
    """The kernel asks only for as many elements."""
    y, gradient = op[0], op[1]
    if differ(y.size, gradient.size):
        with op.at_run():
            same_shape([y, gradient])
    return y.plain()


@rule("AddN")
def add_n(op: Op) -> Tensor:
    return values.fold("add", op.inputs, same_shape(op.inputs))


@rule("Betainc", "StringJoin")
def equal_shapes_or_scalars(op: Op) -> Tensor:
    shaped = [index for index, x in enumerate(op.inputs) if x.shape != ()]
    return same_shape([op[index] for index in shaped], shaped) if shaped else Tensor(None, ())


@rule("Select")
def select(op: Op) -> Tensor:
    """The condition is a scalar, has one element a row, or has the others' shape."""
    condition, a, b = op[0], op[1], op[2]
    result = same_shape([a, b], (1, 2))
    if condition.rank == 1 and (result.rank or 0) > 1:
        rows = require_dim(condition, 0, result.dim(0), other=Side(1, 0), likely=[result])
        return result.with_shape((rows, *(result.shape or ())[1:]))
    if condition.rank and (condition.rank > 1 or result.rank is not None):
        result = same_shape([a, b, condition], (1, 2, 0))
    return values.fold("where", [condition, a, b], result)


@rule("Cast")
def cast(op: Op) -> Tensor:
    return values.cast(op[0], op.outputs[0].dtype)


@rule("Bitcast")
def bitcast(op: Op) -> Tensor:
    """To a narrower type it adds an axis, and to a wider one it takes the last."""
    x = op[0]
    old, new = item_bits(op.value("T")), item_bits(op.value("type"))
    if x.shape is None or not old or not new:
        return Tensor()
    if old < new:
        require_dim(require_rank(x, min=1), -1, new // old)
        return Tensor(None, x.shape[:-1])
    return Tensor(None, x.shape if old == new else (*x.shape, old // new))
