"""Attention and rotary embeddings."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.shapes.broadcast import broadcast_to
from shapelens.shapes.checks import blank, require_dim
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dims import Dim, add, floordiv, mul, show
from shapelens.shapes.failure import Side, bad_operand
from shapelens.shapes.requirements import Comparison, below, breaks, indivisible, unequal
from shapelens.shapes.tensor import Shape, Tensor, show_shape


def head_size(op: Op, index: int, heads: int) -> Dim:
    """Of an input whose last axis holds all heads."""
    width = op[index].dim(-1)
    if indivisible(width, heads):
        raise op.misshapen(index, f"a last axis that divides into {heads} heads")
    return floordiv(width, heads)


def _by_head(op: Op, index: int, attribute: str) -> Shape:
    """Batch, heads, length and head size, from either layout."""
    x = op.ranked(index, min=3, max=4)
    if x.rank != 3:
        return x.shape or (None,) * 4
    heads = op.integer(attribute, least=1)
    return x.dim(0), heads, x.dim(1), head_size(op, index, heads)


@rule("Attention", "ai.onnx.preview.FlexAttention")
def attention(op: Op) -> list[Tensor]:
    batch, heads, length, size = _by_head(op, 0, "q_num_heads")
    _, shared_heads, new, key_size = _by_head(op, 1, "kv_num_heads")
    _, value_heads, values, value_size = _by_head(op, 2, "kv_num_heads")
    total = add(new, op[4].dim(2)) if op.given(4) else new
    y = (batch, length, mul(heads, value_size)) if op[0].rank == 3 else (batch, heads, length, value_size)
    present = [(batch, shared_heads, total, width) for width in (key_size, value_size)]
    outputs = [Tensor(None, shape) for shape in (op[0].shape and y, *present, (batch, heads, length, total))]
    op.contract(batch, heads, length, total, add(size, value_size))
    if unequal(size, key_size):
        raise op.misshapen(1, f"keys with the queries' head size, {show(size)}", outputs, Side(0))
    if unequal(new, values) or unequal(shared_heads, value_heads):
        raise op.misshapen(2, f"a value for each of {show(new)} keys in {show(shared_heads)} heads", outputs, Side(1))
    for index in (1, 2):
        require_dim(op[index], 0, batch, input=index, other=Side(0, 0), likely=outputs)
    # A mask may be shorter than the keys.
    if breaks(Comparison(">=", total, op[3].dim(-1)), Comparison("==", op[3].dim(-1), 1)):
        raise op.misshapen(3, f"a mask for at most {show(total)} keys", outputs, Side(1))
    broadcast_to(blank(op[3], [(op[3].rank or 0) - 1]), (batch, heads, length, None), input=3)
    for index, shape in enumerate(present, 4):
        if unequal_shapes(op[index].shape, past := (*shape[:2], op[4].dim(2), shape[3])):
            raise op.misshapen(index, f"a past of {show_shape(past)}", outputs)
    if indivisible(heads, shared_heads):
        raise op.misshapen(1, f"key heads that divide the {show(heads)} query heads", outputs, Side(0))
    return outputs


@rule("LinearAttention")
def linear_attention(op: Op) -> list[Tensor]:
    op.contract(None)
    query = op.ranked(0, 3)
    heads, shared_heads = op.integer("q_num_heads", least=1), op.integer("kv_num_heads", least=1)
    if op.integer("v_num_heads") > 0:
        heads_out = value_heads = op.integer("v_num_heads")
    else:
        heads_out, value_heads = heads, shared_heads
    batch, length = query.dim(0), query.dim(1)
    state = (value_heads, head_size(op, 0, heads), head_size(op, 2, value_heads))
    dtype = op[3].dtype if op.given(3) else query.dtype
    y = query.with_shape((batch, length, mul(heads_out, state[2])))
    return [y, Tensor(dtype, (batch, *state)), Tensor(dtype, (batch, length, *state))]


@rule("RotaryEmbedding")
def rotary_embedding(op: Op) -> Tensor:
    batch, _, length, size = _by_head(op, 0, "num_heads")
    y = op[0].plain()
    if unequal_shapes(op[1].shape, op[2].shape):
        raise op.misshapen(2, f"sines shaped like the cosines, {show_shape(op[1].shape)}", [y], Side(1))
    if unequal_shapes(op[3].shape, (batch, length)):
        raise op.misshapen(3, f"positions of {show_shape((batch, length))}", [y], Side(0))
    rotated = op.integer("rotary_embedding_dim") or size
    if below(size, rotated):
        raise bad_operand("rotary_embedding_dim", f"to rotate at most the head size, {show(size)}, but it is {rotated}")
    op.require_shape(1, "cosines", (*((None,) if op.given(3) else (batch, length)), floordiv(rotated, 2)), [y])
    return y
