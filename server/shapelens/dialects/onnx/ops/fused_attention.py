"""The attention operators of com.microsoft. The requirements are those of onnxruntime's kernels."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops.attention import head_size
from shapelens.dialects.onnx.ops.microsoft import contrib
from shapelens.shapes.checks import require_dim
from shapelens.shapes.dims import Dim, add, floordiv, maximum, mul, show
from shapelens.shapes.failure import Side, bad_operand
from shapelens.shapes.requirements import Comparison, breaks, indivisible
from shapelens.shapes.tensor import Shape, Tensor


@contrib("Attention", "QAttention")
def attention(op: Op) -> list[Tensor]:
    """The weights project the input to queries, keys and values at once. The past holds keys and values."""
    x, weights, heads = op.ranked(0, 3), op.ranked(1, 2), op.integer("num_heads", least=1)
    dtype, mask, past = (op[2].dtype, 5, 8) if op.name.endswith("QAttention") else (x.dtype, 3, 4)
    width = _value_width(op, heads)
    total = add(op[past].dim(3), x.dim(1)) if op.given(past) else x.dim(1)
    if op.given(past) and op.integer("past_present_share_buffer"):
        total = op[past].dim(3)
    size = floordiv(width, heads)
    outputs = [Tensor(dtype, (x.dim(0), x.dim(1), width)), Tensor(dtype, (2, x.dim(0), heads, total, size))]
    op.contract(x.size, weights.dim(1))
    op.contract(x.dim(0), x.dim(1), total, floordiv(add(weights.dim(1), width), 2))  # the keys' width and the values'
    require_dim(weights, 0, x.dim(2), input=1, other=Side(0, 2), likely=outputs, certain=outputs)
    op.require_shape(2, "a bias", (weights.dim(1),), outputs)
    op.require_shape(past, "a past", (2, x.dim(0), heads, None, size), outputs)
    if op[mask].rank == 2 and not op.integer("past_present_share_buffer"):
        _require_unless_single(op, mask, op[mask].dim(1), "a mask", (x.dim(0), total), outputs)
    return outputs


def _require_unless_single(op: Op, index: int, count: Dim, what: str, shape: Shape, likely: Sequence[Tensor]) -> None:
    """An input needs this shape, unless `count` is 1."""
    pairs = zip(op[index].shape or (), shape, strict=True)
    if any(breaks(Comparison("==", *pair), Comparison("==", count, 1)) for pair in pairs):
        op.require_shape(index, what, shape, likely)


def _value_width(op: Op, heads: int) -> Dim:
    sizes = op.integers("qkv_hidden_sizes")
    if not sizes:
        return mul(head_size(op, 1, 3 * heads), heads)
    if len(sizes) != 3 or sizes[0] != sizes[1] or any(size < 1 or size % heads for size in sizes):
        needed = f"three qkv_hidden_sizes that divide into {heads} heads, the first two equal"
        raise bad_operand("qkv_hidden_sizes", f"{needed}, but they are {list(sizes)}")
    require_dim(op[1], 1, sum(sizes), input=1)
    return sizes[2]


@contrib("MultiHeadAttention")
def multi_head_attention(op: Op) -> list[Tensor]:
    """Keys and values are [batch, length, width] or already split by head, or else packed into a tensor of rank 5."""
    query, key, value, heads = op[0], op[1], op[2], op.integer("num_heads", least=1)
    if query.rank not in (None, 3, 5):
        raise op.misshapen(0, "queries of rank 3 or 5")
    batch, length = query.dim(0), query.dim(1)
    size = head_size(op, 0, heads) if query.rank == 3 else query.dim(4)
    value_size = size if not op.given(2) else head_size(op, 2, heads) if value.rank == 3 else value.dim(3)
    total = add(key.dim(1), op[6].dim(2) if op.given(6) else 0) if key.rank == 3 and not op.given(8) else None
    if key.rank == 4 and not op.given(6):
        total = key.dim(2)
    present = [(batch, heads, total, width) for width in (size, value_size)]
    shapes = ((batch, length, mul(heads, value_size)), *present, (batch, heads, length, total))
    outputs = [query.with_shape(shape) for shape in shapes]
    op.contract(batch, heads, length, total, add(size, value_size))
    if key.rank == 3:
        op.require_shape(1, "keys", (batch, None, mul(heads, size)), outputs)
        op.require_shape(2, "values", (batch, key.dim(1), None), outputs)
        for index, width in ((6, size), (7, None)) if not op.given(9) else ():
            op.require_shape(index, "a past", (batch, heads, op[6].dim(2), width), outputs)
    elif key.rank == 4:
        op.require_shape(1, "keys", (batch, heads, None, size), outputs)
        op.require_shape(2, "values", (batch, heads, key.dim(2), None), outputs)
    return outputs


@contrib("GroupQueryAttention")
def group_query_attention(op: Op) -> list[Tensor]:
    """Without keys, the first input holds queries, keys and values side by side."""
    query, heads, shared_heads = op.ranked(0, 3), op.integer("num_heads", least=1), op.integer("kv_num_heads", least=1)
    if heads % shared_heads:
        raise bad_operand("kv_num_heads", f"kv_num_heads that divide the {heads} query heads, but it is {shared_heads}")
    size = head_size(op, 0, heads if op.given(1) else heads + 2 * shared_heads)
    batch, length, past = query.dim(0), query.dim(1), op.given(3)
    # A cache grows to the total length, unless it is a fixed buffer that is longer already.
    total = maximum(op.number(6), past.dim(2) if past else 0)
    if past and op.integer("sliding_window_cache"):
        total = past.dim(2)
    present = Tensor((past or query).dtype, (batch, shared_heads, total, past.dim(3) if past else size))
    outputs = [query.with_shape((batch, length, mul(heads, size))), present, present]
    op.contract(batch, heads, length, op.number(6), 2, size)
    op.require_shape(1, "keys", (batch, None, mul(shared_heads, size)), outputs)
    op.require_shape(2, "values", (batch, op[1].dim(1), mul(shared_heads, size)), outputs)
    stored = None if op.integer("kv_cache_bit_width") else size
    for index in (3, 4):
        op.require_shape(index, "a past", (batch, shared_heads, op[3].dim(2), stored), outputs)
    return outputs


@contrib("RotaryEmbedding")
def rotary_embedding(op: Op) -> Tensor:
    x = op.ranked(0, min=3, max=4).plain()
    cosines = op.ranked(2, 2)
    op.require_shape(3, "sines", cosines.shape, [x])
    if op[1].rank == 2 and not op.integer("is_packed_batching"):
        _require_unless_single(op, 1, op[1].size, "positions", (x.dim(0), x.dim(-2)), [x])
    if not op.integer("rotary_embedding_dim") and not op.integer("num_heads"):
        size = mul(cosines.dim(1), 2)
        if indivisible(x.dim(-1), size):
            raise op.misshapen(0, f"a last axis that divides into heads of {show(size)}", [x], Side(2, 1))
    return x
