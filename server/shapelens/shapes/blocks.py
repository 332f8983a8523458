"""Moving blocks of pixels between the spatial axes and one other: channels for DepthToSpace, batch for BatchToSpace."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.shapes.checks import blank, require_rank
from shapelens.shapes.dims import Dim, floordiv, less, mul, product, show, sub
from shapelens.shapes.failure import OP, Failure, Operand, Side, operand, refused
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import indivisible
from shapelens.shapes.reshape import pad
from shapelens.shapes.tensor import Tensor


def depth_to_space(
    x: Tensor,
    block: int | Sequence[Dim],
    depth: int,
    axes: Sequence[int],
    *,
    source: Operand | None = None,
) -> Tensor:
    """Multiplies each of `axes` by its block size, at the cost of the axis `depth`."""
    blocks = _blocks(block, len(axes), source)
    return _move(x, {depth: product(blocks)}, dict(zip(axes, blocks, strict=True)))


def space_to_depth(
    x: Tensor,
    block: int | Sequence[Dim],
    depth: int,
    axes: Sequence[int],
    *,
    source: Operand | None = None,
) -> Tensor:
    """Divides each of `axes` by its block size, to the gain of the axis `depth`."""
    blocks = _blocks(block, len(axes), source)
    return _move(x, dict(zip(axes, blocks, strict=True)), {depth: product(blocks)})


def space_to_batch(x: Tensor, block: Sequence[Dim], pads: Sequence[tuple[Dim, Dim]], *, source: int) -> Tensor:
    """Pads the axes after the batch, and moves blocks of them into it. The input `source` holds the pads."""
    padded = pad(x, _after_batch(x, pads), source=source)
    return space_to_depth(padded, block, 0, range(1, len(block) + 1), source=1)


def batch_to_space(x: Tensor, block: Sequence[Dim], crops: Sequence[tuple[Dim, Dim]], *, source: int) -> Tensor:
    """The inverse of `space_to_batch`."""
    spread = depth_to_space(x, block, 0, range(1, len(block) + 1), source=1)
    return pad(spread, _after_batch(x, [(sub(0, before), sub(0, after)) for before, after in crops]), source=source)


def _after_batch(x: Tensor, pairs: Sequence[tuple[Dim, Dim]]) -> list[tuple[Dim, Dim]]:
    return [(0, 0), *pairs, *[(0, 0)] * ((x.rank or 0) - len(pairs) - 1)]


def _blocks(block: int | Sequence[Dim], count: int, source: Operand | None) -> Sequence[Dim]:
    blocks = [block] * count if isinstance(block, int) else block
    if len(blocks) != count:
        raise refused(f"{OP} needs {count} block sizes, but there are {len(blocks)}", source)
    for size in blocks:
        if less(size, 1):
            raise refused(f"{OP} needs a block size of at least 1, but it is {show(size)}", source)
    return blocks


def _move(x: Tensor, divisors: dict[int, Dim], factors: dict[int, Dim]) -> Tensor:
    require_rank(x, min=max(axis + 1 if axis >= 0 else -axis for axis in (*divisors, *factors)))
    if x.shape is None:
        return Tensor(x.dtype)
    shape = list(x.shape)
    for axis, factor in factors.items():
        shape[axis] = mul(shape[axis], factor)
    for axis, divisor in divisors.items():
        shape[axis] = floordiv(shape[axis], divisor)
    result = x.with_shape(tuple(shape))
    bad = {axis % len(shape): d for axis, d in divisors.items() if indivisible(x.shape[axis], d)}
    if not bad:
        return result
    axis, divisor = next(iter(bad.items()))
    raise Failure(
        "shape-mismatch",
        f"{OP} needs a multiple of {show(divisor)}, but {operand(0)} has {sized(x, axis, show(x.shape[axis]))}",
        input=0,
        sides=[Side(0, axis) for axis in bad],
        likely=[result],
        certain=[blank(result, bad)],
    )
