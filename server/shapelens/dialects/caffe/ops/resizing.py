"""The layers with which forks change an image's size."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import Layer, as_image, blob
from shapelens.dialects.caffe.ops import rule
from shapelens.graph.uses import NumberUse
from shapelens.shapes.checks import same_shape
from shapelens.shapes.dims import Dim, add, floordiv, mul, show, sub
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import below
from shapelens.shapes.tensor import Tensor


@rule("Interp")
def interp(op: Layer) -> Tensor:
    op.note_fields("size", "height", "width")
    for name in filter(op.has, ("zoom_factor", "shrink_factor")):
        op.number(name, "scale")
    x, reference = as_image(op[0]), op.given(1)
    if reference is not None:
        return blob(x.dim(0), x.dim(1), reference.dim(2), reference.dim(3))
    for name in ("pad_beg", "pad_end"):
        if op.value(name) > 0:
            raise bad_operand(name, f"a {name} of 0 or less, but it is {op.value(name)}")
    return blob(x.dim(0), x.dim(1), _interpolated(op, x, 2, "height"), _interpolated(op, x, 3, "width"))


def _interpolated(op: Layer, x: Tensor, axis: int, field: str) -> Dim:
    """One factor alone wins over height and width, which win over both factors (interp_layer.cpp)."""
    cropped = -op.value("pad_beg") - op.value("pad_end")
    size = sub(x.dim(axis), cropped)
    if below(size, 1):
        found = f"{operand(0)} has {sized(x, axis, show(x.dim(axis)))}, of which it crops {cropped}"
        raise Failure("shape-mismatch", f"{OP} needs something to resize, but {found}", input=0, sides=[Side(0, axis)])
    factors = op.has("shrink_factor") + op.has("zoom_factor")
    if factors != 1 and op.has("height") and op.has("width"):
        return op.integer(field, least=1)
    if not factors:
        raise op.missing("zoom_factor, shrink_factor, or height and width")
    return add(mul(floordiv(sub(size, 1), op.integer("shrink_factor", least=1)), op.integer("zoom_factor", least=1)), 1)


@rule("Upsample")
def upsample(op: Layer) -> Tensor:
    """With a mask it is SegNet's layer. Forks with one bottom disagree on the default scale."""
    op.note_fields("size", "upsample_h", "upsample_w")
    if op.has("scale") and float(op.value("scale")).is_integer():
        op.note(NumberUse("scale", int(op.value("scale")), "scale"))
    x, mask = op.ranked(0, 4), op.given(1)
    if mask is not None:
        x = same_shape([x, mask])
    if op.has("upsample_h") and op.has("upsample_w"):
        return blob(x.dim(0), x.dim(1), op.integer("upsample_h", least=1), op.integer("upsample_w", least=1))
    if mask is None and not op.has("scale") and not op.has("scale_h"):
        return blob(x.dim(0), x.dim(1), None, None)
    halves = op.has("scale_h") + op.has("scale_w")
    if halves == 1 or (halves and op.has("scale")):
        raise bad_operand("scale_h" if op.has("scale_h") else "scale_w", "either scale, or both scale_h and scale_w")
    return blob(x.dim(0), x.dim(1), _enlarged(op, x.dim(2), "h"), _enlarged(op, x.dim(3), "w"))


def _enlarged(op: Layer, size: Dim, letter: str) -> Dim:
    field, trim = f"scale_{letter}" if op.has("scale_h") else "scale", f"pad_out_{letter}"
    if not float(op.value(field)).is_integer():
        return None
    scale = int(op.value(field))
    if scale < 1:
        raise op.invalid(field, "at least 1")
    if op.value(trim) and scale != 2:
        raise bad_operand(trim, f"a scale of 2 to take {trim}, but it is {scale}")
    return sub(mul(size, scale), int(op.value(trim)))


@rule("Reorg")
def reorg(op: Layer) -> Tensor:
    n, c, h, w = as_image(op[0]).shape or ()
    side = op.value("stride") or None
    if op.flag("reverse"):
        return blob(n, floordiv(c, mul(side, side)), mul(h, side), mul(w, side))
    return blob(n, mul(c, mul(side, side)), floordiv(h, side), floordiv(w, side))
