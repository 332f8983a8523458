"""Recurrent layers and attention."""

from __future__ import annotations

from shapelens.dialects.migraphx.dtypes import TUPLE
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import show_size
from shapelens.dialects.migraphx.strides import standard
from shapelens.shapes.checks import require_rank
from shapelens.shapes.dims import add, floordiv, mul
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import unequal
from shapelens.shapes.tensor import Tensor


@rule("rnn", "gru", "lstm")
def recurrent(op: Instruction) -> Tensor:
    """The third input holds the recurrent weights: (directions, gates * hidden, hidden)."""
    x, entering, weights, *_ = op.take_static(at_least=3)
    op.number("hidden_size", "width")
    op.contract(x.dim(0), x.dim(1), add(entering.size, weights.size))
    lens = require_rank(x, min=1).shape or ()
    require_rank(weights, min=3, input=2)
    hidden = op.integer("hidden_size", least=0)
    directions = 2 if op.choice("direction", "forward", "reverse", "bidirectional") == "bidirectional" else 1
    result = standard(x.dtype, (*(lens[0], directions, *lens[1:])[:-1], hidden))
    for attribute, axis, size in (("hidden_size", 2, hidden), ("direction", 0, directions)):
        if unequal(weights.dim(axis), size):
            needed = f"{size} on axis {axis} of its recurrent weights for {attribute}={op.raw(attribute)}"
            message = f"{OP} needs {needed}, but {operand(2)} has {show_size(weights.dim(axis))}"
            raise Failure("shape-mismatch", message, attribute=attribute, sides=[Side(2, axis)], likely=[result])
    return result


@rule("rnn_last_hs_output", "rnn_last_cell_output", "rnn_var_sl_last_output")
def last_state(op: Instruction) -> Tensor:
    x = require_rank(op.take_static(at_least=1)[0], min=1)
    return standard(x.dtype, (x.shape or ())[1:])


@rule("rnn_var_sl_shift_output", "rnn_var_sl_shift_sequence")
def shift(op: Instruction) -> Tensor:
    return op.take_static(2)[0]


@rule("group_query_attention")
def group_query_attention(op: Instruction) -> Tensor:
    """The first input packs the queries, keys and values along its last axis."""
    packed, _, _, keys, values, *_ = op.take_static(at_least=5)
    require_rank(packed, min=3)
    heads, shared = op.integer("num_heads", least=1), op.integer("kv_num_heads", least=0)
    width = floordiv(mul(packed.dim(2), heads), heads + 2 * shared)
    return Tensor(TUPLE, inner=(standard(packed.dtype, (packed.dim(0), packed.dim(1), width)), keys, values))


@rule("concat_past_present")
def concat_past_present(op: Instruction) -> Tensor:
    return op.take_static(3)[2]
