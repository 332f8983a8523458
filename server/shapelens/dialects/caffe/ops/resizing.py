"""The layers with which forks change an image's size."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import Layer, as_image, blob
from shapelens.dialects.caffe.ops import op
from shapelens.shapes.checks import require_rank, same_shape
from shapelens.shapes.dims import Dim, add, floordiv, less, mul, show, sub
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.tensor import Tensor


@op("Interp")
def interp(layer: Layer, x: Tensor, reference: Tensor | None = None) -> Tensor:
    x = as_image(x)
    if reference is not None:
        return blob(x.dim(0), x.dim(1), reference.dim(2), reference.dim(3))
    for name in ("pad_beg", "pad_end"):
        if layer[name] > 0:
            raise bad_operand(name, f"a {name} of 0 or less, but it is {layer[name]}")
    return blob(x.dim(0), x.dim(1), _interpolated(layer, x, 2, "height"), _interpolated(layer, x, 3, "width"))


def _interpolated(layer: Layer, x: Tensor, axis: int, field: str) -> Dim:
    """One factor alone wins over height and width, which win over both factors (interp_layer.cpp)."""
    cropped = -layer["pad_beg"] - layer["pad_end"]
    size = sub(x.dim(axis), cropped)
    if less(size, 1):
        found = f"{operand(0)} has {sized(x, axis, show(x.dim(axis)))}, of which it crops {cropped}"
        raise Failure("shape-mismatch", f"{OP} needs something to resize, but {found}", input=0, sides=[Side(0, axis)])
    factors = ("shrink_factor" in layer) + ("zoom_factor" in layer)
    if factors != 1 and "height" in layer and "width" in layer:
        return layer.positive(field)
    if not factors:
        raise layer.missing("zoom_factor, shrink_factor, or height and width")
    return add(mul(floordiv(sub(size, 1), layer.positive("shrink_factor")), layer.positive("zoom_factor")), 1)


@op("Upsample")
def upsample(layer: Layer, x: Tensor, mask: Tensor | None = None) -> Tensor:
    """With a mask it is SegNet's layer. Forks with one bottom disagree on the default scale."""
    x = require_rank(x, 4)
    if mask is not None:
        x = same_shape([x, mask])
    if "upsample_h" in layer and "upsample_w" in layer:
        return blob(x.dim(0), x.dim(1), layer.positive("upsample_h"), layer.positive("upsample_w"))
    if mask is None and "scale" not in layer and "scale_h" not in layer:
        return blob(x.dim(0), x.dim(1), None, None)
    halves = ("scale_h" in layer) + ("scale_w" in layer)
    if halves == 1 or (halves and "scale" in layer):
        raise bad_operand("scale_h" if "scale_h" in layer else "scale_w", "either scale, or both scale_h and scale_w")
    return blob(x.dim(0), x.dim(1), _enlarged(layer, x.dim(2), "h"), _enlarged(layer, x.dim(3), "w"))


def _enlarged(layer: Layer, size: Dim, letter: str) -> Dim:
    field, trim = f"scale_{letter}" if "scale_h" in layer else "scale", f"pad_out_{letter}"
    if not float(layer[field]).is_integer():
        return None
    scale = int(layer.positive(field))
    if layer[trim] and scale != 2:
        raise bad_operand(trim, f"a scale of 2 to take {trim}, but it is {scale}")
    return sub(mul(size, scale), int(layer[trim]))


@op("Reorg")
def reorg(layer: Layer, x: Tensor) -> Tensor:
    n, c, h, w = as_image(x).shape or ()
    side = layer["stride"] or None
    if layer["reverse"]:
        return blob(n, floordiv(c, mul(side, side)), mul(h, side), mul(w, side))
    return blob(n, mul(c, mul(side, side)), floordiv(h, side), floordiv(w, side))
