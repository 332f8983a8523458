"""Recurrent cells."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import Operation
from shapelens.dialects.recipe.ops import rule
from shapelens.shapes.checks import require_dim
from shapelens.shapes.dims import Dim, add, floordiv, mul, show, total
from shapelens.shapes.failure import OP, Side, operand, refused
from shapelens.shapes.requirements import indivisible
from shapelens.shapes.tensor import Tensor


def _note_products(op: Operation, *indices: int) -> None:
    """These inputs are matrices, each applied once for every row of the data."""
    matrices = filter(None, map(op.given, indices))
    op.contract(*(op[0].shape or (None, None))[:-1], total(matrix.size for matrix in matrices))


def _lstm_width(op: Operation, first: int, state: int, *, check_input: bool = True) -> Dim:
    """Checks one direction of an LSTM and gives the width of its output.

    From input `first` on come four matrices for the data, four for the state, three peepholes and four biases. Those of
    the output gate, the last of each kind, set the sizes. `state` is the first of its two states.
    """
    x = op.ranked(0, 3)
    data, recurrent = first + 3, first + 7
    cells, width = op.ranked(data, 2).dim(0), op.ranked(recurrent, 2).dim(1)
    if check_input:
        require_dim(op[data], 1, x.dim(2), input=data, other=Side(0, 2))
    for index in range(first, first + 8):
        if op.given(index):
            model = data if index <= data else recurrent
            require_dim(op.ranked(index, 2), 0, cells, input=index, other=Side(data, 0))
            require_dim(op[index], 1, op[model].dim(1), input=index, other=Side(model, 1))
    for index in range(first + 8, first + 15):
        op.require_size(index, cells, other=Side(data, 0))
    _note_products(op, *range(first, first + 8), first + 15)
    batch = x.dim(1 if op.value("time_major") else 0)
    op.require_size(state, mul(batch, width))
    op.require_size(state + 1, mul(batch, cells))
    return width


@rule("UnidirectionalSequenceLSTM")
def lstm(op: Operation) -> Tensor:
    x = op[0]
    return Tensor(x.dtype, (x.dim(0), x.dim(1), _lstm_width(op, 1, 18)))


@rule("BidirectionalSequenceLSTM")
def bidirectional_lstm(op: Operation) -> list[Tensor]:
    """With an auxiliary input, the backward direction may read that in place of the data."""
    x = op[0]
    widths = [_lstm_width(op, 1, 35), _lstm_width(op, 18, 37, check_input=op.given(39) is None)]
    _note_products(op, *range(40, 48))
    if op.value("merge_outputs"):
        widths = [add(*widths)]
    return [Tensor(x.dtype, (x.dim(0), x.dim(1), width)) for width in widths]


@rule("SVDF")
def svdf(op: Operation) -> Tensor:
    """Each unit sums `rank` filters."""
    x, features, times, rank = op[0], op.ranked(1, 2), op.ranked(2, 2), op.integer("rank")
    if rank < 1:
        raise op.invalid("rank", "at least 1")
    _note_products(op, 1, 2)
    filters = features.dim(0)
    if indivisible(filters, rank):
        message = f"{OP} needs a rank that divides the {show(filters)} filters of {operand(1)}, but it is {rank}"
        raise refused(message, "rank")
    result = Tensor(x.dtype, (x.dim(0), floordiv(filters, rank)))
    require_dim(x, 1, features.dim(1), other=Side(1, 1), likely=[result])
    require_dim(times, 0, filters, input=2, other=Side(1, 0), likely=[result])
    op.require_size(3, result.dim(1), other=Side(1, 0), gives=result)
    op.require_size(4, mul(x.dim(0), mul(filters, times.dim(1))), gives=result)
    return result


@rule("GRU")
def gru(op: Operation) -> Tensor:
    """Time is the first axis. Without `return_sequences`, only its last step is left."""
    x = op.ranked(0, min=2)
    _note_products(op, 1, 3)
    steps = x.dim(0) if op.value("return_sequences") else 1
    return x.with_shape(x.shape and (steps, *x.shape[1:-1], op[5].dim(1)))
