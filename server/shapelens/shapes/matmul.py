"""Matrix products."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.shapes.broadcast import broadcast_shapes
from shapelens.shapes.checks import blank, require_rank
from shapelens.shapes.dims import differ, merge, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import unequal
from shapelens.shapes.tensor import Tensor, show_shape


def matmul(
    a: Tensor,
    b: Tensor,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    broadcast: bool = True,
    indices: Sequence[int] = (0, 1),
) -> Tensor:
    """NumPy's matmul: leading axes are a batch, and a vector loses its axis. Without `broadcast`, batches are equal."""
    left, right = indices
    require_rank(a, min=1, input=left)
    require_rank(b, min=1, input=right)
    if a.shape is None or b.shape is None:
        return Tensor(a.dtype)
    p, q = a.shape, b.shape
    inner_a = len(p) - (2 if transpose_a and len(p) > 1 else 1)
    inner_b = len(q) - (1 if transpose_b or len(q) == 1 else 2)
    rows = () if len(p) == 1 else (p[-1 if transpose_a else -2],)
    columns = () if len(q) == 1 else (q[-2 if transpose_b else -1],)
    batch, clashes = broadcast_shapes((p[:-2], q[:-2]))
    bad = [axis for _, _, axis in clashes]
    if not broadcast and len(p[:-2]) == len(q[:-2]):
        batch = tuple(map(merge, p[:-2], q[:-2]))
        bad = [axis for axis in range(-len(batch), 0) if unequal(p[axis - 2], q[axis - 2])]
    result = Tensor(a.dtype, batch + rows + columns)
    uneven = not broadcast and len(p[:-2]) != len(q[:-2])
    if not (uneven or bad or unequal(p[inner_a], q[inner_b])):
        return result
    code, certain = "shape-mismatch", blank(result, [len(batch) + axis for axis in bad])
    shapes = f"{operand(left)} is {show_shape(p)} and {operand(right)} is {show_shape(q)}"
    if uneven:
        code, certain = "rank-mismatch", Tensor(a.dtype)
        message, sides = f"{OP} needs equal ranks, but {shapes}", [Side(left), Side(right)]
    elif differ(p[inner_a], q[inner_b]):
        found = f"{operand(left)} has {show(p[inner_a])} and {operand(right)} has {show(q[inner_b])}"
        message = f"{OP} needs equal inner sizes, but {found} ({show_shape(p)} by {show_shape(q)})"
        sides = [Side(left, inner_a), Side(right, inner_b)]
    else:
        message = f"{OP} needs batch sizes that are equal{' or 1' if broadcast else ''}, but {shapes}"
        sides = [Side(i, len(shape) - 2 + axis) for axis in bad for i, shape in ((left, p), (right, q))]
    raise Failure(code, message, input=right, sides=sides, likely=[result], certain=[certain])
