"""Moving blocks of pixels between the spatial axes and one other: channels for DepthToSpace, batch for BatchToSpace."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.shapes.checks import bad_setting, blank, require_rank
from shapelens.shapes.dims import Dim, differ, floordiv, less, mod, mul, product, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.tensor import Tensor


def depth_to_space(
    x: Tensor,
    block: int | Sequence[Dim],
    depth: int,
    axes: Sequence[int],
    *,
    input: int = 0,
    attribute: str | None = None,
    source: int | None = None,
) -> Tensor:
    """Multiplies each of `axes` by its block size, at the cost of the axis `depth`."""
    blocks = _blocks(block, len(axes), attribute, source)
    return _move(x, {depth: product(blocks)}, dict(zip(axes, blocks, strict=True)), input)


def space_to_depth(
    x: Tensor,
    block: int | Sequence[Dim],
    depth: int,
    axes: Sequence[int],
    *,
    input: int = 0,
    attribute: str | None = None,
    source: int | None = None,
) -> Tensor:
    """Divides each of `axes` by its block size, to the gain of the axis `depth`."""
    blocks = _blocks(block, len(axes), attribute, source)
    return _move(x, dict(zip(axes, blocks, strict=True)), {depth: product(blocks)}, input)


def _blocks(block: int | Sequence[Dim], count: int, attribute: str | None, source: int | None) -> Sequence[Dim]:
    blocks = [block] * count if isinstance(block, int) else block
    if len(blocks) != count:
        raise bad_setting(f"{OP} needs {count} block sizes, but there are {len(blocks)}", attribute, source)
    for size in blocks:
        if less(size, 1):
            raise bad_setting(f"{OP} needs a block size of at least 1, but it is {show(size)}", attribute, source)
    return blocks


def _move(x: Tensor, divisors: dict[int, Dim], factors: dict[int, Dim], input: int) -> Tensor:
    require_rank(x, min=max(axis + 1 if axis >= 0 else -axis for axis in (*divisors, *factors)), input=input)
    if x.shape is None:
        return Tensor(x.dtype)
    shape = list(x.shape)
    for axis, factor in factors.items():
        shape[axis] = mul(shape[axis], factor)
    for axis, divisor in divisors.items():
        shape[axis] = floordiv(shape[axis], divisor)
    result = x.with_shape(tuple(shape))
    bad = {axis % len(shape): d for axis, d in divisors.items() if differ(mod(x.shape[axis], d), 0)}
    if not bad:
        return result
    axis, divisor = next(iter(bad.items()))
    raise Failure(
        "shape-mismatch",
        f"{OP} needs a multiple of {show(divisor)}, but {operand(input)} has {sized(x, axis, show(x.shape[axis]))}",
        input=input,
        sides=[Side(input, axis) for axis in bad],
        likely=[result],
        certain=[blank(result, bad)],
    )
