"""Operators that make a tensor: inputs, constants, fills, ranges and random numbers."""

from __future__ import annotations

from shapelens.dialects.tensorflow.attributes import shape_of
from shapelens.dialects.tensorflow.constants import content_sizes, read_tensor
from shapelens.dialects.tensorflow.dtypes import DTYPES
from shapelens.dialects.tensorflow.facts import PRODUCER
from shapelens.dialects.tensorflow.operation import Op, joined, refined, shaped
from shapelens.dialects.tensorflow.ops import rule
from shapelens.graph.context import with_symbols
from shapelens.shapes import values
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.checks import require_rank
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dims import show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.requirements import below
from shapelens.shapes.tensor import Shape, Tensor, show_shape

_SCALAR_PLACEHOLDERS = 22  # the first graph version in which `shape { }` means a scalar
_SAMPLERS = ("Uniform", "LogUniform", "LearnedUnigram", "ThreadUnsafeUnigram", "FixedUnigram", "All")


@rule("Placeholder", "PlaceholderV2")
def placeholder(op: Op) -> Tensor:
    shape = op.value("shape")
    if shape == () and op.name == "Placeholder" and op.context.fact(PRODUCER, 0) < _SCALAR_PLACEHOLDERS:
        op.context.remark(f"An empty shape is a scalar only from versions.producer {_SCALAR_PLACEHOLDERS} on")
        return Tensor()
    return with_symbols(Tensor(None, op.declared(shape)), op.context)


@rule("_Arg")
def argument(op: Op) -> Tensor:
    """An input of a graph that the runtime dumped. Its notes tell what a resource holds."""
    types = op.written.get("_handle_dtypes", {}).get("list", {}).get("type", ())
    shapes = op.written.get("_handle_shapes", {}).get("list", {}).get("shape", ())
    held = tuple(Tensor(DTYPES.get(dtype), shape_of(shape)) for dtype, shape in zip(types, shapes, strict=False))
    return Tensor(inner=held or None)


@rule("Const", "HostConst")
def const(op: Op) -> Tensor:
    proto = op.value("value")
    tensor = read_tensor(proto)
    op.declared(tensor.shape)
    if tensor.shape is None or None in tensor.shape:
        raise bad_operand("value", f"a tensor with known sizes, but its shape is {show_shape(tensor.shape)}")
    if tensor.dtype != op.values.get("dtype", tensor.dtype):
        op.warn(
            bad_operand("dtype", f"a tensor of its dtype, {op.value('dtype')}, but it is {tensor.dtype or 'untyped'}")
        )
    elif (sizes := content_sizes(proto, tensor)) and sizes[0] != sizes[1]:
        op.warn(bad_operand("value", f"{sizes[1]} bytes of tensor_content for {tensor}, but has {sizes[0]}"))
    return tensor


def require_shape(op: Op, index: int, shape: Shape | None, source: str) -> Tensor:
    """An input, with the dims that it must have."""
    x = op[index]
    if unequal_shapes(x.shape, shape):
        message = f"{OP} needs {show_shape(shape)}, {source}, but {operand(index)} is {show_shape(x.shape)}"
        code = "shape-mismatch" if x.rank == len(shape or ()) else "rank-mismatch"
        raise Failure(code, message, input=index, sides=[Side(index)], likely=[Tensor(None, shape)])
    return refined(x, shape)


@rule("PlaceholderWithDefault")
def placeholder_with_default(op: Op) -> Tensor:
    """A feed may replace the default, so neither its value nor its dims flow on."""
    require_shape(op, 0, op.declared(op.value("shape")), "as 'shape' says")
    return Tensor(None, op.value("shape"))


@rule("EnsureShape")
def ensure_shape(op: Op) -> Tensor:
    return require_shape(op, 0, op.value("shape"), "as 'shape' says")


@rule("ImmutableConst", "FakeParam", "TemporaryVariable", "InfeedDequeue", "OutfeedDequeue", "ParallelConcat")
@rule("AccumulateNV2")
def shape_from_attribute(op: Op) -> Tensor:
    return Tensor(None, op.value("shape"))


@rule("Fill")
def fill(op: Op) -> Tensor:
    op.dims(0, "size")
    op.ranked(1, 0)
    dtype, sizes = op.outputs[0].dtype, op.vector(0)
    if sizes and -1 in sizes and values.ints(op[0]) is None:
        # Beside an unknown element, TensorFlow's import takes -1 for another one.
        with op.at_run():
            values.fill(dtype, sizes)
        sizes = op.shape(0)
    return values.fill(dtype, sizes, values.scalar(op[1]))


@rule("ZerosLike", "OnesLike")
def filled_like(op: Op) -> Tensor:
    x = op[0]
    if x.dtype in ("int32", "int64"):
        return values.fill(x.dtype, x.shape, int(op.name == "OnesLike"))
    return x.plain()


@rule("Range")
def range_(op: Op) -> Tensor:
    start, limit, delta = (values.scalar(op.ranked(index, 0)) for index in range(3))
    if isinstance(start, int | float) and isinstance(limit, int | float) and isinstance(delta, int | float):
        if (limit - start) * delta < 0:
            raise bad_operand(2, f"a step that leads from {start} to {limit}, but {operand(2)} is {delta}")
        return values.range_(op.outputs[0].dtype, start, limit, delta)
    with op.at_run():
        return values.range_(op.outputs[0].dtype, start, limit, delta)
    return shaped(None)


@rule("LinSpace")
def lin_space(op: Op) -> Tensor:
    op.ranked(0, 0)
    op.ranked(1, 0)
    count = op.scalar(2)
    if below(count, 1):
        raise bad_operand(2, f"at least 1 value, but {operand(2)} is {show(count)}")
    return shaped(count)


@rule("Empty", "RandomUniform", "RandomStandardNormal", "TruncatedNormal", "ParameterizedTruncatedNormal")
@rule("StatelessRandomUniform", "StatelessRandomNormal", "StatelessTruncatedNormal", "StatelessRandomUniformInt")
@rule("StatelessRandomUniformV2", "StatelessRandomNormalV2", "StatelessTruncatedNormalV2")
@rule("StatelessRandomUniformIntV2", "StatelessRandomUniformFullInt", "StatelessRandomUniformFullIntV2")
@rule("StatelessRandomGammaV2", "StatelessRandomGammaV3", "StatelessRandomPoisson", "StatelessRandomBinomial")
@rule("StatelessParameterizedTruncatedNormal", "FractionalAvgPoolGrad")
@rule("StridedSliceGrad", "AvgPoolGrad", "AvgPool3DGrad")
def shape_from_first_input(op: Op) -> Tensor:
    op.dims(0, "size")
    return Tensor(None, op.shape(0, {"AvgPoolGrad": 4, "AvgPool3DGrad": 5}.get(op.name)))


@rule("StatefulUniform", "StatefulUniformInt", "StatefulUniformFullInt")
@rule("StatefulStandardNormalV2", "StatefulTruncatedNormal")
def from_generator(op: Op) -> Tensor:
    return Tensor(None, op.shape(2))


@rule(*(f"{kind}CandidateSampler" for kind in _SAMPLERS))
def candidates(op: Op) -> list[Tensor]:
    sampled = shaped(op.integer("num_sampled"))
    return [sampled, shaped(op.ranked(0, 2).dim(0), op.integer("num_true")), sampled]


@rule("HistogramFixedWidth")
def histogram(op: Op) -> Tensor:
    return shaped(op.scalar(2, least=0))


@rule("RandomUniformInt")
def random_integers(op: Op) -> Tensor:
    op.ranked(1, 0)
    op.ranked(2, 0)
    return Tensor(None, op.shape(0))


@rule("RandomGamma", "RandomPoisson", "RandomPoissonV2")
def samples_of_each(op: Op) -> Tensor:
    return joined(op.shape(0), op[1].shape)


@rule("Multinomial", "StatelessMultinomial")
def multinomial(op: Op) -> Tensor:
    return shaped(require_rank(op[0], 2).dim(0), op.scalar(1, least=0))


@rule("BroadcastArgs")
def broadcast_args(op: Op) -> Tensor:
    shapes = op.vector(0), op.vector(1)
    if shapes[0] is None or shapes[1] is None:
        return shaped(None)
    with op.at_run():
        return values.shape_of(broadcast([Tensor(None, shape) for shape in shapes]), op[0].dtype)
    return shaped(max(len(shapes[0]), len(shapes[1])))


@rule("BroadcastGradientArgs")
def broadcast_gradient_args(op: Op) -> list[Tensor]:
    """The axes along which each of two shapes was stretched. An axis of 1 in both counts for both (bcast.h)."""
    a = op[0]
    shapes = op.vector(0), op.vector(1)
    with op.at_run():
        rank = broadcast([Tensor(None, shape) for shape in shapes]).rank
        if shapes[0] is not None and shapes[0] == shapes[1] and None not in shapes[0]:
            return [values.constant(a.dtype, (0,), ())] * 2
        if rank is not None and values.ints(a) is not None and values.ints(op[1]) is not None:
            padded = [(1,) * (rank - len(shape or ())) + (shape or ()) for shape in shapes]
            axes = [[axis for axis, size in enumerate(shape) if size == 1] for shape in padded]
            return [values.constant(a.dtype, (len(found),), found) for found in axes]
    return [shaped(None)] * 2
