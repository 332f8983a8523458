"""The com.microsoft operators that onnxruntime's optimiser and quantiser write. They have no signatures here."""

from __future__ import annotations

from collections.abc import Callable

from shapelens.dialects.onnx.arguments import Op, misshapen
from shapelens.dialects.onnx.ops import Rule, rule
from shapelens.dialects.onnx.ops.attention import head_size
from shapelens.dialects.onnx.ops.products import gemm
from shapelens.dialects.onnx.ops.windows import conv
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.dims import Dim, add, differ, floordiv, mul, show
from shapelens.shapes.failure import Side
from shapelens.shapes.joins import concat
from shapelens.shapes.matmul import matmul
from shapelens.shapes.reduce import reduce
from shapelens.shapes.tensor import Shape, Tensor


def _contrib(*names: str) -> Callable[[Rule], Rule]:
    return rule(*(f"com.microsoft.{name}" for name in names))


_contrib("FusedConv")(conv)
_contrib("FusedGemm")(gemm)


def _per_feature(op: Op, y: Tensor, *indices: int) -> None:
    for index in indices:
        if op[index].rank == 1 and differ(op[index].size, op[0].dim(-1)):
            raise misshapen(op, index, f"a value for each of {show(op[0].dim(-1))} features", [y], Side(0))


def _widened(x: Tensor, width: Dim) -> Tensor:
    return x.with_shape(x.shape and (*x.shape[:-1], width))


@_contrib("Gelu", "QuickGelu", "RotaryEmbedding", "GroupNorm", "BiasSoftmax", "BiasAdd", "Inverse", "Trilu")
def same(op: Op) -> Tensor:
    return op[0].plain()


@_contrib("BiasGelu", "FastGelu")
def bias_gelu(op: Op) -> Tensor:
    _per_feature(op, op[0].plain(), 1)
    return op[0].plain()


@_contrib("BiasSplitGelu")
def bias_split_gelu(op: Op) -> Tensor:
    return _widened(op[0], floordiv(op[0].dim(-1), 2))


@_contrib("SkipLayerNormalization", "SkipSimplifiedLayerNormalization")
def skip_layer_normalization(op: Op) -> list[Tensor]:
    x = op[0].plain()
    require_dim(op[1], -1, x.dim(-1), input=1, other=Side(0), likely=[x])
    _per_feature(op, x, 2, 3, 4)
    statistics = _widened(x, 1).with_dtype("float32")
    return [x, statistics, statistics, x]


@_contrib("EmbedLayerNormalization")
def embed_layer_normalization(op: Op) -> list[Tensor]:
    ids, words = require_rank(op[0], 2), require_rank(op[2], 2, input=2)
    y = words.with_shape((ids.dim(0), ids.dim(1), words.dim(1)))
    return [y, Tensor("int32", (ids.dim(0),)), y]


@_contrib("Attention", "QAttention")
def attention(op: Op) -> list[Tensor]:
    """The weights project the input to queries, keys and values at once. The past holds keys and values."""
    x, weights = require_rank(op[0], 3), require_rank(op[1], 2, input=1)
    quantised, sizes = op.name.endswith("QAttention"), op.integers("qkv_hidden_sizes")
    dtype, past = (op[2].dtype, op.given(8)) if quantised else (x.dtype, op.given(4))
    width = sizes[2] if len(sizes) == 3 else floordiv(weights.dim(1), 3)
    y = Tensor(dtype, (x.dim(0), x.dim(1), width))
    require_dim(weights, 0, x.dim(2), input=1, other=Side(0, 2), likely=[y], certain=[y])
    heads, total = op.positive("num_heads"), add(past.dim(3), x.dim(1)) if past else x.dim(1)
    if past and op.integer("past_present_share_buffer"):
        total = past.dim(3)
    return [y, Tensor(dtype, (2, x.dim(0), heads, total, floordiv(width, heads)))]


@_contrib("MultiHeadAttention")
def multi_head_attention(op: Op) -> list[Tensor]:
    query, key, value, heads = op[0], op[1], op[2], op.positive("num_heads")
    width = query.dim(2) if query.rank == 3 else mul(query.dim(2), query.dim(4))
    if op.given(2):
        width = value.dim(2) if value.rank == 3 else mul(value.dim(1), value.dim(3))
    total = add(key.dim(1), op[6].dim(2) if op.given(6) else 0) if key.rank == 3 and not op.given(8) else None
    sizes = (head_size(op, index, heads) if op[index].rank == 3 else None for index in (0, 2))
    present = (query.with_shape((query.dim(0), heads, total, size)) for size in sizes)
    return [query.with_shape((query.dim(0), query.dim(1), width)), *present]


@_contrib("GroupQueryAttention")
def group_query_attention(op: Op) -> list[Tensor]:
    query, heads, shared_heads = require_rank(op[0], 3), op.positive("num_heads"), op.positive("kv_num_heads")
    size = head_size(op, 0, heads if op.given(1) else heads + 2 * shared_heads)
    # The cache may be a fixed buffer or grow, so its length is open.
    shape = (query.dim(0), shared_heads, None, op[3].dim(3) if op.given(3) else size)
    present = Tensor(op[3].dtype if op.given(3) else query.dtype, shape)
    return [_widened(query, mul(heads, size)), present, present]


@_contrib("FusedMatMul", "TransposeMatMul")
def fused_mat_mul(op: Op) -> Tensor:
    a, b = (
        x.with_shape(_batch_last(x.shape)) if op.integer(f"transBatch{letter}") else x
        for x, letter in ((op[0], "A"), (op[1], "B"))
    )
    return matmul(a, b, transpose_a=bool(op.integer("transA")), transpose_b=bool(op.integer("transB")))


def _batch_last(shape: Shape | None) -> Shape | None:
    return (*shape[1:-1], shape[0], shape[-1]) if shape and len(shape) > 2 else shape


@_contrib("DynamicQuantizeMatMul", "GemmFastGelu", "MatMulIntegerToFloat")
def quantised_mat_mul(op: Op) -> Tensor:
    return matmul(op[0].with_dtype(op[2].dtype) if op.name.endswith("ToFloat") else op[0], op[1])


@_contrib("MatMulNBits", "MatMulBnb4")
def packed_mat_mul(op: Op) -> Tensor:
    y = _widened(op[0], op.positive("N"))
    if op.integer("transB", 1):
        require_dim(op[0], -1, op.positive("K"), likely=[y], certain=[y])
        return y
    return _widened(op[0], op.positive("K"))


@_contrib("QGemm")
def quantised_gemm(op: Op) -> Tensor:
    a, b = require_rank(op[0], 2), require_rank(op[3], 2, input=3)
    y = matmul(a, b, transpose_a=bool(op.integer("transA")), transpose_b=bool(op.integer("transB")), indices=(0, 3))
    return y.with_dtype(op[8].dtype if op.given(8) else "float32")


@_contrib("QLinearAdd", "QLinearMul")
def quantised_binary(op: Op) -> Tensor:
    return broadcast([op[0], op[3]], (0, 3))


@_contrib("QLinearLeakyRelu", "QLinearSigmoid", "QLinearSoftmax")
def quantised_unary(op: Op) -> Tensor:
    return op[0].plain()


@_contrib("QLinearConcat")
def quantised_concat(op: Op) -> Tensor:
    indices = range(2, len(op.inputs), 3)
    return concat([op[index] for index in indices], op.integer("axis"), indices)


@_contrib("QLinearGlobalAveragePool")
def quantised_global_pool(op: Op) -> Tensor:
    last = bool(op.integer("channels_last"))
    return reduce(op[0], range(2 - last, (op[0].rank or 0) - last), True)


@_contrib("QuantizeLinear")
def quantize(op: Op) -> Tensor:
    return op[0].with_dtype(op[2].dtype if op.given(2) else "uint8")


@_contrib("DequantizeLinear")
def dequantize(op: Op) -> Tensor:
    return op[0].with_dtype(op[1].dtype)
