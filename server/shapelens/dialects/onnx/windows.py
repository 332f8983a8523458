"""ONNX's spelling of a sliding window."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.shapes.dims import Dim
from shapelens.shapes.failure import bad_operand
from shapelens.shapes.lists import fitted
from shapelens.shapes.tensor import MAX_RANK
from shapelens.shapes.window import Padding, Window

PADDINGS: dict[str, Padding] = {
    "NOTSET": "explicit",
    "SAME_UPPER": "same",
    "SAME_LOWER": "same_lower",
    "VALID": "valid",
}
_PER_AXIS = {"kernel_shape": 1, "strides": 1, "dilations": 1, "pads": 2, "output_padding": 1}


def spatial_rank(op: Op, weights: int | None = None) -> int | None:
    for rank in (op[0].rank, None if weights is None else op[weights].rank):
        if rank is not None:
            return max(rank - 2, 0)
    return min(op.length("kernel_shape"), MAX_RANK) or None


def check_lengths(op: Op, count: int) -> None:
    for name, each in _PER_AXIS.items():
        if op.has(name) and op.length(name) != each * count:
            per = "two" if each == 2 else "one"
            needed = f"{each * count} {name} ({per} for each of {count} spatial axes)"
            raise bad_operand(name, f"{needed.replace('_shape', ' sizes')}, but has {op.length(name)}")


def window_of(
    op: Op, count: int, weights: int | None = None, *, transposed: bool = False, pooling: bool = False
) -> Window:
    """Lists of the wrong length are cut or filled. The kernel is that of the weights, where they tell it."""
    kernel: tuple[Dim, ...] = fitted(op.integers("kernel_shape"), count, None)
    if weights is not None and op[weights].rank == count + 2:
        learned = (op[weights].shape or ())[2:]
        kernel = tuple(a if isinstance(a, int) or b is None else b for a, b in zip(learned, kernel, strict=True))
    pads = op.integers("pads")
    pads = pads * 2 if len(pads) == count else fitted(pads, 2 * count, 0)
    ceil = op.flag("ceil_mode")
    return Window(
        kernel,
        fitted(op.integers("strides"), count, 1),
        fitted(op.integers("dilations"), count, 1),
        tuple(zip(pads[:count], pads[count:], strict=True)),
        PADDINGS.get(op.text("auto_pad"), "explicit"),
        "ceil" if ceil else "truncate" if pooling else "floor",
        drop_last=ceil,
        transposed=transposed,
        output_padding=fitted(op.integers("output_padding"), count, 0) if transposed else (),
    )
