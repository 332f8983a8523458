"""Layers with weights, other than convolutions."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import FLOAT, UNRANKED, Layer, blob, count, require_elements
from shapelens.dialects.caffe.ops import op
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.dims import mul
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.tensor import Shape, Tensor, show_shape

_STOCK_BATCH_NORM = frozenset({"use_global_stats", "moving_average_fraction", "eps"})


@op("InnerProduct")
def inner_product(layer: Layer, x: Tensor) -> Tensor:
    """Flattens everything from `axis` on into `num_output` features."""
    outputs, axis = layer.positive("num_output"), layer.axis(x)
    require_elements(x, 0 if layer["bias_term"] else axis)
    features = count(x, axis)
    layer.learn("weights", (features, outputs) if layer["transpose"] else (outputs, features))
    if layer["bias_term"]:
        layer.learn("bias", (outputs,))
    if x.shape is None:
        return blob(*[None] * axis, outputs) if 0 <= axis < 32 else UNRANKED
    return Tensor(FLOAT, (*x.shape[:axis], outputs))


@op("Embed")
def embed(layer: Layer, x: Tensor) -> Tensor:
    outputs = layer.positive("num_output")
    layer.learn("weights", (layer.positive("input_dim"), outputs))
    if layer["bias_term"]:
        layer.learn("bias", (outputs,))
    return UNRANKED if x.shape is None else Tensor(FLOAT, (*x.shape, outputs))


@op("BatchNorm")
def batch_norm(layer: Layer, x: Tensor) -> Tensor:
    require_rank(x, min=2)
    require_elements(x)
    channels, specs = (x.dim(1),), layer.node.data.get("param", ())
    layer.learn("mean", channels)
    layer.learn("variance", channels)
    layer.learn("average factor", (1,))
    if not _STOCK_BATCH_NORM.issuperset(layer.node.attrs):
        if len(specs) > 3 or layer["scale_bias"]:  # Intel's and NVIDIA's forks fold a Scale in
            layer.learn("scale", channels)
            layer.learn("bias", channels)
    elif len(specs) < 3:  # Caffe zeroes the rates itself where there are three (upgrade_proto.cpp)
        for index, spec in enumerate(specs):
            if spec.get("lr_mult", 1):
                layer.context.report(bad_operand(f"param {index}", "lr_mult: 0, for its statistics are not learned"))
    return x


@op("BN")
def batch_norm_with_scale(layer: Layer, x: Tensor, *others: Tensor) -> Tensor:
    """Forks differ in the statistics that they keep, and in the rank that they give these weights."""
    layer.learn("scale", (x.dim(1),))
    layer.learn("shift", (x.dim(1),))
    return x


@op("PReLU")
def prelu(layer: Layer, x: Tensor) -> Tensor:
    require_rank(x, min=2, max=4)
    require_elements(x, 1)
    layer.learn("slope", () if layer["channel_shared"] else (x.dim(1),))
    return x


@op("Normalize")
def normalize(layer: Layer, x: Tensor) -> Tensor:
    require_rank(x, min=2)
    layer.learn("scale", () if layer["channel_shared"] else (x.dim(1),))
    return x


@op("Scale", "Bias")
def scale(layer: Layer, x: Tensor, operand: Tensor | None = None) -> Tensor:
    """The other operand must equal a run of the bottom's dims, starting at `axis`."""
    if operand is None:
        shape = _learned_run(layer, x)
        layer.learn(layer.op.lower(), shape)
    else:
        shape = operand.shape
        if shape and x.shape is not None:
            _check_run(x, operand, layer.axis(x))
    if layer.op == "Scale" and layer["bias_term"]:
        axis = layer.axis(x)
        require_elements(x, axis)
        layer.learn("bias", shape)
    return x


def _learned_run(layer: Layer, x: Tensor) -> Shape | None:
    axis, length = layer.axis(x), layer["num_axes"]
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


@op("LSTM", "RNN")
def recurrent(layer: Layer, x: Tensor, cont: Tensor, *others: Tensor) -> list[Tensor]:
    """Takes x [T, N, ...], cont [T, N], perhaps a static input [N, ...], and with expose_hidden the first states."""
    states = (2 if layer.op == "LSTM" else 1) if layer["expose_hidden"] else 0
    if len(others) - states not in (0, 1) or layer.tops != 1 + states:
        needed = f"{2 + states} or {3 + states} bottoms and {1 + states} top{'s' * bool(states)}"
        setting = f"{'with' if states else 'without'} expose_hidden"
        raise Failure("wrong-arity", f"{OP} needs {needed} {setting}, but has {2 + len(others)} and {layer.tops}")
    hidden = layer.positive("num_output")
    require_rank(x, min=3)
    require_rank(cont, 2, input=1)
    steps, batch = (require_dim(cont, i, x.dim(i), input=1, other=Side(0, i)) for i in (0, 1))
    static = others[0] if len(others) > states else None
    if static is not None:
        require_dim(require_rank(static, min=2, input=2), 0, batch, input=2, other=Side(0, 1))
    for index in range(len(others) - states, len(others)):
        _require_shape(others[index], (1, batch, hidden), 2 + index)
    _learn_recurrent(layer, hidden, x, static)
    return [blob(steps, batch, hidden), *[blob(1, batch, hidden)] * states]


def _require_shape(x: Tensor, shape: Shape, input: int) -> None:
    require_rank(x, len(shape), input=input)
    for axis, dim in enumerate(shape):
        require_dim(x, axis, dim, input=input)


def _learn_recurrent(layer: Layer, hidden: int, x: Tensor, static: Tensor | None) -> None:
    gates = 4 * hidden if layer.op == "LSTM" else hidden
    layer.learn("input weights", (gates, count(x, 2)))
    layer.learn("bias", (gates,))
    if static is not None:
        layer.learn("static weights", (gates, count(static, 1)))
    layer.learn("hidden weights", (gates, hidden))
    if layer.op == "RNN":
        layer.learn("output weights", (hidden, hidden))
        layer.learn("output bias", (hidden,))


@op("LSTMUnit")
def lstm_unit(layer: Layer, cell: Tensor, gates: Tensor, cont: Tensor) -> list[Tensor]:
    _require_shape(cell, (1, None, None), 0)
    _require_shape(gates, (1, cell.dim(1), mul(4, cell.dim(2))), 1)
    _require_shape(cont, (1, cell.dim(1)), 2)
    return [cell, cell]
