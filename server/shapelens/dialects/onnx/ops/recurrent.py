"""RNN, GRU and LSTM."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dims import add, mul
from shapelens.shapes.failure import OP, Failure, Side, bad_operand
from shapelens.shapes.tensor import Shape, Tensor, show_shape

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
_QUANTISED = "com.microsoft.DynamicQuantizeLSTM"  # its weights are transposed


@rule(*GATES, _QUANTISED)
def recurrent(op: Op) -> list[Tensor]:
    if op.has("hidden_size"):
        op.number("hidden_size", "width")
    x = op.ranked(0, 3)
    op.contract(x.dim(0), x.dim(1), add(op[1].size, op[2].size))
    directions = 2 if op.choice("direction", "forward", "reverse", "bidirectional") == "bidirectional" else 1
    hidden = op.integer("hidden_size", least=1) if op.has("hidden_size") else op[2].dim(2)
    batch_first = bool(op.integer("layout"))
    steps, batch = x.dim(batch_first), x.dim(not batch_first)
    state: Shape = (batch, directions, hidden) if batch_first else (directions, batch, hidden)
    sequence = (batch, steps, directions, hidden) if batch_first else (steps, *state)
    outputs = [x.with_shape(shape) for shape in (sequence, state, state)]
    if not op.has("hidden_size"):
        message = f"{OP} needs the attribute 'hidden_size' in onnxruntime"
        raise Failure("missing-attribute", message, likely=outputs, certain=outputs)
    if op.has("activations") and op.name != "RNN":
        count = directions * (2 if op.name == "GRU" else 3)
        if op.length("activations") != count:
            raise bad_operand("activations", f"{count} activations, but has {op.length('activations')}")
    gates, order = mul(GATES.get(op.name, 4), hidden), -1 if op.name == _QUANTISED else 1
    needed: dict[str, Shape] = {
        "input weights": (directions, *(gates, x.dim(2))[::order]),
        "recurrent weights": (directions, *(gates, hidden)[::order]),
        "biases": (directions, mul(2, gates)),
        "sequence lengths": (batch,),
        "an initial state": state,
        "an initial cell": state,
        "peepholes": (directions, mul(3, hidden)),
    }
    for index, (what, shape) in enumerate(needed.items(), 1):
        if unequal_shapes(op[index].shape, shape):
            raise op.misshapen(index, f"{what} of {show_shape(shape)}", outputs, *[Side(0, 2)] * (index == 1))
    return outputs
