"""Top-k and one-hot."""

from __future__ import annotations

from shapelens.shapes.axes import inserted, resized
from shapelens.shapes.checks import limit_rank, normalise_axis, require_rank
from shapelens.shapes.dims import Dim, show
from shapelens.shapes.failure import OP, Failure, Operand, Side, at, bad_operand, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import below
from shapelens.shapes.tensor import Tensor


def top_k(x: Tensor, k: Dim, source: Operand, axis: int = -1) -> Tensor:
    """The `k` greatest along an axis. `source` holds `k`."""
    axis = normalise_axis(axis, require_rank(x, min=1).rank, source="axis")
    if below(k, 0):
        raise bad_operand(source, f"k of at least 0, but it is {show(k)}")
    y = resized(x, axis, k)
    if below(x.dim(axis), k):
        found = f"{operand(0)} has {sized(x, axis, show(x.dim(axis)))}"
        message = f"{OP} needs {show(k)} elements to pick from, but {found}"
        raise Failure("shape-mismatch", message, **at(source), sides=[Side(0, axis)], likely=[y, y.with_dtype(None)])
    return y


def one_hot(indices: Tensor, depth: Dim, source: Operand, axis: int, dtype: str | None, *, least: int = 0) -> Tensor:
    """A new `axis` of `depth`, which `source` holds."""
    if below(depth, least):
        raise bad_operand(source, f"a depth of at least {least}, but it is {show(depth)}")
    if indices.shape is None:
        return Tensor(dtype)
    rank = len(indices.shape) + 1
    limit_rank(rank)
    return inserted(indices, normalise_axis(axis, rank, source="axis"), depth).with_dtype(dtype)
