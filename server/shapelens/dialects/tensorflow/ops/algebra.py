"""Decompositions of matrices, and transforms of signals."""

from __future__ import annotations

from shapelens.dialects.tensorflow.operation import Op, joined, shaped
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.ops.patterns import match
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.dims import Dim, add, floordiv, less, minimum, sub
from shapelens.shapes.failure import Side
from shapelens.shapes.matmul import matmul
from shapelens.shapes.tensor import Shape, Tensor


def _leading(x: Tensor, inner: int = 2) -> Shape | None:
    return None if x.shape is None else x.shape[:-inner]


@rule("Qr", "Svd")
def decompose(op: Op) -> list[Tensor]:
    dims, batch = match(op, "[*,m,n]"), _leading(op[0])
    rows, columns = dims["m"], dims["n"]
    least = minimum(rows, columns)
    left, right = (rows, columns) if op.flag("full_matrices") else (least, least)
    if op.name == "Qr":
        return [joined(batch, (rows, left)), joined(batch, (left, columns))]
    vectors = (
        [joined(batch, (rows, left)), joined(batch, (columns, right))] if op.flag("compute_uv") else [shaped(0)] * 2
    )
    return [joined(batch, (least,)), *vectors]


@rule("SelfAdjointEigV2", "Eig")
def eigenvalues(op: Op) -> list[Tensor]:
    size, batch = match(op, "[*,n,n]")["n"], _leading(op[0])
    return [joined(batch, (size,)), joined(batch, (size, size)) if op.flag("compute_v") else shaped(0)]


@rule("MatrixTriangularSolve")
def triangular_solve(op: Op) -> Tensor:
    """Unlike MatrixSolve, it broadcasts the leading axes."""
    matrix, sides = op[0], op[1]
    require_rank(matrix, min=2)
    require_rank(sides, min=2, input=1)
    size = require_dim(matrix, -1, matrix.dim(-2))
    size = require_dim(sides, -2, size, input=1, other=Side(0, (matrix.rank or 2) - 1))
    batch = broadcast([Tensor(None, _leading(matrix)), Tensor(None, _leading(sides))]).shape
    return joined(batch, (size, sides.dim(-1)))


@rule("SparseTensorDenseMatMul")
def sparse_product(op: Op) -> Tensor:
    match(op, "[?,?] [?] [2] [?,?]")
    sparse = shaped(*(op.shape(2, 2) or (None, None)))
    return matmul(
        sparse, op.ranked(3, 2), transpose_a=op.flag("adjoint_a"), transpose_b=op.flag("adjoint_b"), indices=(2, 3)
    )


@rule("RFFT", "RFFT2D", "RFFT3D", "IRFFT", "IRFFT2D", "IRFFT3D")
def real_transform(op: Op) -> Tensor:
    """The spectrum of a real signal keeps only half of its last axis."""
    x = op[0]
    axes = int(op.name[-2]) if op.name.endswith("D") else 1
    require_rank(x, min=axes)
    *sizes, last = (None if less(size, 0) else size for size in op.vector(1, axes) or (None,) * axes)
    if op.name.startswith("R") and last != 0:
        last = add(floordiv(last, 2), 1)
    return joined(_leading(x, axes), (*sizes, last))


def _asked(op: Op, name: str) -> Dim:
    return op.value(name) if op.value(name) > 0 else None


@rule("DecodeWav")
def decode_sound(op: Op) -> list[Tensor]:
    op.ranked(0, 0)
    return [shaped(_asked(op, "desired_samples"), _asked(op, "desired_channels")), shaped()]


@rule("AudioSpectrogram")
def spectrogram(op: Op) -> Tensor:
    """A window is padded to a power of two for its transform."""
    samples, window, stride = op.ranked(0, 2).dim(0), _asked(op, "window_size"), _asked(op, "stride")
    slices = 0 if less(samples, window) else add(floordiv(sub(samples, window), stride), 1)
    bins = (1 << (window - 1).bit_length()) // 2 + 1 if isinstance(window, int) else None
    return shaped(op[0].dim(1), slices if isinstance(slices, int) else None, bins)


@rule("Mfcc")
def cepstrum(op: Op) -> Tensor:
    dims = match(op, "[c,t,?] []")
    return shaped(dims["c"], dims["t"], _asked(op, "dct_coefficient_count"))
