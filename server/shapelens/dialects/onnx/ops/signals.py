"""Fourier transforms and their windows."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.shapes.checks import blank, normalise_axis
from shapelens.shapes.dims import Dim, add, floordiv, less, mul, sub
from shapelens.shapes.failure import bad_operand
from shapelens.shapes.requirements import Comparison, breaks, may_fall_below
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.window import Window, output_size


def _count(op: Op, index: int, least: int = 1) -> Dim:
    op.require_single(index)
    return op.number(index, least=least)


def _one_side(length: Dim) -> Dim:
    return add(floordiv(length, 2), 1)


@rule("BlackmanWindow", "HammingWindow", "HannWindow")
def window(op: Op) -> Tensor:
    return Tensor(op.dtype("output_datatype"), (_count(op, 0, 0),))


@rule("MelWeightMatrix")
def mel_weight_matrix(op: Op) -> Tensor:
    return Tensor(op.dtype("output_datatype"), (_one_side(_count(op, 1)), _count(op, 0, 0)))


@rule("DFT")
def dft(op: Op) -> Tensor:
    """The last axis holds the real part, or the real and the imaginary."""
    x = op.ranked(0, min=2)
    if x.shape is None:
        return Tensor()
    if breaks(Comparison("==", x.dim(-1), 1), Comparison("==", x.dim(-1), 2)):
        raise op.misshapen(0, "a last axis of 1 or 2")
    one_sided, inverse = op.integer("onesided"), op.integer("inverse")
    dims = [*x.shape[:-1], 1 if one_sided and inverse else 2]
    axis = op.number(2) if op.given(2) else -2 if op.version >= 20 else op.axis(None)
    if not isinstance(axis, int):
        y = x.with_shape(tuple(dims))
        return blank(y, range(len(dims) - 1)) if one_sided or op.given(1) else y
    axis = normalise_axis(axis, len(dims), source=2 if op.given(2) else "axis")
    if axis == len(dims) - 1:
        raise bad_operand("axis", "an axis other than the last, which holds the parts of a complex number")
    whole = mul(2, sub(dims[axis], 1)) if one_sided and inverse else dims[axis]
    length = _count(op, 1) if op.given(1) else whole
    dims[axis] = _one_side(length) if one_sided and not inverse else length
    return x.with_shape(tuple(dims))


@rule("STFT")
def stft(op: Op) -> Tensor:
    x, step = op.ranked(0, min=2, max=3), _count(op, 1)
    frame = _count(op, 3) if op.given(3) else op[2].dim(0) if op.given(2) else x.dim(1)
    frame = op[2].dim(0) if frame is None else frame
    frames = output_size(Window((frame,), (step,)), 0, x.dim(1)) if isinstance(step, int) else None
    bins = _one_side(frame) if op.integer("onesided") else frame
    return x.with_shape((x.dim(0), None if less(frames, 0) or may_fall_below(frames, 0) else frames, bins, 2))
