"""Layers with weights, other than convolutions."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import FLOAT, UNRANKED, Layer, blob, count, require_elements
from shapelens.dialects.caffe.ops import rule
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.dims import add, mul
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.tensor import Shape, Tensor, show_shape

_STOCK_BATCH_NORM = frozenset({"use_global_stats", "moving_average_fraction", "eps"})


@rule("InnerProduct")
def inner_product(op: Layer) -> Tensor:
    """Flattens everything from `axis` on into `num_output` features."""
    x = op[0]
    op.number("num_output", "width")
    outputs, axis = op.integer("num_output", least=1), op.fixed_axis(x.rank)
    op.contract(x.size, outputs)
    require_elements(x, 0 if op.flag("bias_term") else axis)
    features = count(x, axis)
    op.learn_with_bias((features, outputs) if op.flag("transpose") else (outputs, features), outputs)
    if x.shape is None:
        return blob(*[None] * axis, outputs) if 0 <= axis < 32 else UNRANKED
    return Tensor(FLOAT, (*x.shape[:axis], outputs))


@rule("Embed")
def embed(op: Layer) -> Tensor:
    op.number("num_output", "width")
    outputs = op.integer("num_output", least=1)
    op.learn_with_bias((op.integer("input_dim", least=1), outputs), outputs)
    return UNRANKED if op[0].shape is None else Tensor(FLOAT, (*op[0].shape, outputs))


@rule("BatchNorm")
def batch_norm(op: Layer) -> Tensor:
    x = op.ranked(0, min=2)
    require_elements(x)
    channels, specs = (x.dim(1),), op.node.data.get("param", ())
    op.learn("mean", channels)
    op.learn("variance", channels)
    op.learn("average factor", (1,))
    if not _STOCK_BATCH_NORM.issuperset(op.node.attrs):
        if len(specs) > 3 or op.flag("scale_bias"):  # Intel's and NVIDIA's forks fold a Scale in
            op.learn("scale", channels)
            op.learn("bias", channels)
    elif len(specs) < 3:  # Caffe zeroes the rates itself where there are three (upgrade_proto.cpp)
        for index, spec in enumerate(specs):
            if spec.get("lr_mult", 1):
                op.context.report(bad_operand(f"param {index}", "lr_mult: 0, for its statistics are not learned"))
    return x


@rule("BN")
def batch_norm_with_scale(op: Layer) -> Tensor:
    """Forks differ in the statistics that they keep, and in the rank that they give these weights."""
    x = op[0]
    op.learn("scale", (x.dim(1),))
    op.learn("shift", (x.dim(1),))
    return x


@rule("PReLU")
def prelu(op: Layer) -> Tensor:
    x = op.ranked(0, min=2, max=4)
    require_elements(x, 1)
    op.learn("slope", () if op.flag("channel_shared") else (x.dim(1),))
    return x


@rule("Normalize")
def normalize(op: Layer) -> Tensor:
    x = op.ranked(0, min=2)
    op.learn("scale", () if op.flag("channel_shared") else (x.dim(1),))
    return x


@rule("Scale", "Bias")
def scale(op: Layer) -> Tensor:
    """The other operand must equal a run of the bottom's dims, starting at `axis`."""
    x, operand = op[0], op.given(1)
    op.number("axis", "axis")
    if operand is None:
        shape = _learned_run(op, x)
        op.learn(op.name.lower(), shape)
    else:
        shape = operand.shape
        if shape and x.shape is not None:
            _check_run(x, operand, op.axis(x.rank))
    if op.name == "Scale" and op.flag("bias_term"):
        axis = op.axis(x.rank)
        require_elements(x, axis)
        op.learn("bias", shape)
    return x


def _learned_run(op: Layer, x: Tensor) -> Shape | None:
    axis, length = op.axis(x.rank), op.value("num_axes")
    if length < -1:
        raise bad_operand("num_axes", f"num_axes of at least -1, but it is {length}")
    if x.shape is None:
        return None
    if axis + length > len(x.shape):
        message = f"{OP} needs {length} axes from axis {axis} on, but {operand(0)} is {show_shape(x.shape)}"
        raise Failure("rank-mismatch", message, attribute="num_axes", sides=[Side(0)], likely=[x], certain=[x])
    return x.shape[axis:] if length == -1 else x.shape[axis : axis + length]


def _check_run(x: Tensor, other: Tensor, axis: int) -> None:
    rank = other.rank or 0
    if axis + rank > (x.rank or 0):
        needed = f"{operand(1)} to fit in {operand(0)} from axis {axis} on"
        message = f"{OP} needs {needed}, but they are {show_shape(other.shape)} and {show_shape(x.shape)}"
        raise Failure("rank-mismatch", message, input=1, sides=[Side(0), Side(1)], likely=[x], certain=[x])
    for i in range(rank):
        try:
            require_dim(other, i, x.dim(axis + i), input=1, other=Side(0, axis + i), likely=[x])
        except Failure as failure:
            if other.dim(i) == 1:
                failure.message += "; Caffe does not stretch a 1, so flatten it away"
            raise


@rule("LSTM", "RNN")
def recurrent(op: Layer) -> list[Tensor]:
    """Takes x [T, N, ...], cont [T, N], perhaps a static input [N, ...], and with expose_hidden the first states."""
    x, cont, others = op[0], op[1], op.tensors[2:]
    op.number("num_output", "width")
    states = (2 if op.name == "LSTM" else 1) if op.flag("expose_hidden") else 0
    if len(others) - states not in (0, 1) or op.tops != 1 + states:
        needed = f"{2 + states} or {3 + states} bottoms and {1 + states} top{'s' * bool(states)}"
        mode = f"{'with' if states else 'without'} expose_hidden"
        raise Failure("wrong-arity", f"{OP} needs {needed} {mode}, but has {2 + len(others)} and {op.tops}")
    hidden = op.integer("num_output", least=1)
    require_rank(x, min=3)
    require_rank(cont, 2, input=1)
    steps, batch = (require_dim(cont, i, x.dim(i), input=1, other=Side(0, i)) for i in (0, 1))
    static = others[0] if len(others) > states else None
    if static is not None:
        require_dim(require_rank(static, min=2, input=2), 0, batch, input=2, other=Side(0, 1))
    for index in range(len(others) - states, len(others)):
        _require_shape(others[index], (1, batch, hidden), 2 + index)
    _learn_recurrent(op, hidden, x, static)
    return [blob(steps, batch, hidden), *[blob(1, batch, hidden)] * states]


def _require_shape(x: Tensor, shape: Shape, input: int) -> None:
    require_rank(x, len(shape), input=input)
    for axis, dim in enumerate(shape):
        require_dim(x, axis, dim, input=input)


def _learn_recurrent(op: Layer, hidden: int, x: Tensor, static: Tensor | None) -> None:
    gates = 4 * hidden if op.name == "LSTM" else hidden
    squares = 1 if op.name == "LSTM" else 2
    op.contract(count(x, 0, 2), gates, add(count(x, 2), squares * hidden))
    op.learn("input weights", (gates, count(x, 2)))
    op.learn("bias", (gates,))
    if static is not None:
        op.learn("static weights", (gates, count(static, 1)))
    op.learn("hidden weights", (gates, hidden))
    if op.name == "RNN":
        op.learn("output weights", (hidden, hidden))
        op.learn("output bias", (hidden,))


@rule("LSTMUnit")
def lstm_unit(op: Layer) -> list[Tensor]:
    cell = op[0]
    _require_shape(cell, (1, None, None), 0)
    _require_shape(op[1], (1, cell.dim(1), mul(4, cell.dim(2))), 1)
    _require_shape(op[2], (1, cell.dim(1)), 2)
    return [cell, cell]
