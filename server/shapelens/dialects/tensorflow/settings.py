"""What a fix may change in a node, or in the constants that it reads."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from shapelens.dialects.tensorflow import write
from shapelens.dialects.tensorflow.ops.variables import held
from shapelens.dialects.tensorflow.window_settings import TRANSPOSED, window_settings
from shapelens.graph.model import Role
from shapelens.graph.rewrite import Rewrite, rewrite_of
from shapelens.graph.settings import DimsKind, DimsSetting, NumberKind, NumberSetting, PadSetting, Setting
from shapelens.graph.site import Site
from shapelens.shapes.lists import filled_from, paired
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.shapes.values import dims_of, ints

_RESIZES = ("ResizeBilinear", "ResizeBicubic", "ResizeArea", "ResizeNearestNeighbor")
_FILLS = ("Fill", "RandomUniform", "RandomStandardNormal", "TruncatedNormal", "StatelessRandomUniformV2")
_REDUCTIONS = ("Sum", "Mean", "Prod", "Min", "Max", "All", "Any", "ArgMax", "ArgMin")

# The input that holds a node's dims, or its axis.
_DIMS: dict[str, tuple[DimsKind, int, str]] = {
    "Reshape": ("reshape", 1, "shape"),
    "Transpose": ("order", 1, "perm"),
    "BroadcastTo": ("size", 1, "shape"),
    "CropAndResize": ("size", 3, "crop_size"),
    **dict.fromkeys(_RESIZES, ("size", 1, "size")),
    **dict.fromkeys(_FILLS, ("size", 0, "shape")),
    **dict.fromkeys(TRANSPOSED, ("size", 0, "input_sizes")),
}
_AXES = {"ConcatV2": -1, "Concat": 0, "Split": 0, "SplitV": 2, "ExpandDims": 1, "GatherV2": 2}
_AXES |= dict.fromkeys(_REDUCTIONS, 1)
_NUMBERS: dict[str, tuple[NumberKind, str]] = {
    **dict.fromkeys(("Pack", "Unpack"), ("axis", "axis")),
    **dict.fromkeys(("DepthToSpace", "SpaceToDepth"), ("scale", "block_size")),
}


def settings(site: Site) -> Iterator[Setting]:
    yield from window_settings(site)
    op, inputs = site.node.op, dict(enumerate(site.inputs))
    if write.shape_text(site) and site.outputs:
        shape = (held(site.outputs[0]) if op == "VarHandleOp" else site.outputs[0]).shape
        if shape is not None:
            dims = tuple([dim if isinstance(dim, int) else None for dim in shape])
            yield DimsSetting("input" if site.node.role is Role.INPUT else "constant", dims, partial(_own_dims, site))
    if op in _DIMS:
        kind, index, word = _DIMS[op]
        if (given := inputs.get(index)) and given.value and (held_dims := dims_of(given)):
            yield DimsSetting(kind, held_dims, partial(_held_dims, site, index, word, held_dims))
    if op in ("Pad", "PadV2", "MirrorPad") and (amounts := ints(inputs.get(1))) and len(amounts) % 2 == 0:
        yield PadSetting(paired(amounts), partial(_pads, site))
    if op in _AXES:
        source = len(inputs) - 1 if op == "ConcatV2" else _AXES[op]
        if len(axes := ints(inputs.get(source)) or ()) == 1:
            yield NumberSetting("axis", axes[0], partial(_axis, site, source))
    if op in _NUMBERS:
        role, name = _NUMBERS[op]
        yield NumberSetting(role, site.node.attrs.get(name, {}).get("i", 0), partial(_number, site, name))


def _own_dims(site: Site, shape: Shape) -> Rewrite | None:
    return rewrite_of(write.set_dims(site, shape), f"shape: {show_shape(shape)}")


def _held_dims(site: Site, index: int, word: str, old: Shape, new: Shape) -> Rewrite | None:
    new = filled_from(old, new)
    return rewrite_of(write.set_elements(site, index, word, new), f"{word}: {show_shape(new)}")


def _pads(site: Site, pads: tuple[tuple[int, int], ...]) -> Rewrite | None:
    amounts = [amount for pair in pads for amount in pair]
    edits = None if min(amounts, default=0) < 0 else write.set_elements(site, 1, "paddings", amounts)
    return rewrite_of(edits, f"paddings: {[list(pair) for pair in pads]}")


def _axis(site: Site, index: int, axis: int) -> Rewrite | None:
    return rewrite_of(write.set_elements(site, index, "axis", [axis]), f"axis: {axis}")


def _number(site: Site, name: str, number: int) -> Rewrite:
    return Rewrite(write.set_scalar(site, name, "i", str(number)), f"{name}: {number}")
