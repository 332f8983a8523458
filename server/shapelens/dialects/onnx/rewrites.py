"""How ONNX spells a new value for what a rule read."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Any

from shapelens.dialects.onnx.constants import Writers, set_dims, set_values, set_weights, writer_at
from shapelens.dialects.onnx.model import Reference
from shapelens.dialects.onnx.ops.layout import padded_axes
from shapelens.dialects.onnx.resolve import signature_at
from shapelens.dialects.onnx.windows import PADDINGS
from shapelens.dialects.onnx.writer import Value
from shapelens.graph.rewrite import Rewrite, rewrite_of
from shapelens.graph.site import Site, inputs_of
from shapelens.graph.uses import Adjustable, DimsUse, NumberUse, PadUse, WindowUse
from shapelens.shapes.failure import Operand
from shapelens.shapes.lists import whole
from shapelens.shapes.tensor import Tensor, show_shape
from shapelens.shapes.window import Window

_AUTO_PADS = {padding: name for name, padding in PADDINGS.items()}


def write(site: Site, use: Adjustable, value: Any, writers: Writers) -> Rewrite | None:
    if isinstance(use, DimsUse) and use.kind == "input":
        return rewrite_of(
            writer_at(site, writers).set_type(site.node, Tensor(None, value)), f"shape {show_shape(value)}"
        )
    if isinstance(use, DimsUse) and use.kind == "constant":
        return rewrite_of(set_dims(site, value, writers), f"shape {show_shape(value)}")
    # Only a signature tells which attributes may be added, and an attribute that a call gives is not this node's.
    signature = signature_at(site)
    if signature is None or any(isinstance(written, Reference) for written in site.node.attrs.values()):
        return None
    if isinstance(use, WindowUse):
        return _window(site, use, value, signature.attributes, writers) if use.axes else None
    if isinstance(use, PadUse):
        return _pads(site, use, value, writers)
    if isinstance(use, NumberUse):
        return _number(site, use, value, writers)
    if not isinstance(use, DimsUse) or use.operand is None or (numbers := whole(value)) is None:
        return None
    return _list(
        site, use.operand, "sizes" if use.kind == "size" else "shape", numbers, f"shape {show_shape(numbers)}", writers
    )


def _attributes(site: Site, changes: Mapping[str, Value | None], writers: Writers) -> Rewrite | None:
    writer = writer_at(site, writers)
    words = [writer.words(name, value) for name, value in changes.items() if value is not None]
    removals = [f"no {name}" for name in changes]
    return rewrite_of(writer.set_attributes(site.node, changes), ", ".join(words or removals))


def _list(
    site: Site, source: Operand, name: str, numbers: tuple[int, ...] | tuple[float, ...], words: str, writers: Writers
) -> Rewrite | None:
    """For an input, a new constant is called after `name`, and the title has `words`."""
    if isinstance(source, str):
        return _attributes(site, {source: numbers}, writers)
    return rewrite_of(set_values(site, source, name, numbers, writers), words)


def _number(site: Site, use: NumberUse, number: int, writers: Writers) -> Rewrite | None:
    """Where the operand is a list of scales, the number stands for all that are not 1."""
    source = use.operand
    old = site.node.attrs.get(source) if isinstance(source, str) else inputs_of(site, source + 1)[source].value
    if not isinstance(old, tuple):
        return _attributes(site, {source: number}, writers) if isinstance(source, str) else None
    scales = tuple(1.0 if scale == 1 else float(number) for scale in old)
    return _list(site, source, "scales", scales, f"scales: {list(scales)}", writers)


def _pads(site: Site, use: PadUse, pads: tuple[tuple[int, int], ...], writers: Writers) -> Rewrite | None:
    axes = padded_axes(site.inputs[3] if len(site.inputs) > 3 else None, len(use.pads)) or ()
    if len(pads) != len(use.pads) or any(pair != (0, 0) for axis, pair in enumerate(pads) if axis not in axes):
        return None
    numbers = tuple(pads[axis][side] for side in (0, 1) for axis in axes)
    return _list(site, use.operand, "pads", numbers, f"pads: {show_shape(numbers)}", writers)


def _window(site: Site, use: WindowUse, new: Window, accepted: Container[str], writers: Writers) -> Rewrite | None:
    old, written, count, kernel = use.window, site.node.attrs, len(use.axes), whole(new.kernel)
    wanted: dict[str, Value | None] = {}
    if kernel and (use.filter is None or "kernel_shape" in written):
        wanted["kernel_shape"] = kernel
    for name, numbers, default in (
        ("strides", new.stride, 1),
        ("dilations", new.dilation, 1),
        ("output_padding", new.output_padding, 0),
    ):
        if name in written or set(numbers) - {default}:
            wanted[name] = numbers or (default,) * count
    if (new.rounding == "ceil") != (old.rounding == "ceil"):
        wanted["ceil_mode"] = int(new.rounding == "ceil")
    wanted.update(_padding(written, new, count))
    changes = {name: value for name, value in wanted.items() if value != written.get(name)}
    if new.transposed != old.transposed or not all(name in accepted for name in changes):
        return None
    rewrite = _attributes(site, changes, writers)
    if rewrite is None or use.filter is None or new.kernel == old.kernel:
        return rewrite
    weights = inputs_of(site, use.filter + 1)[use.filter]
    dims = (weights.dim(0), weights.dim(1), *new.kernel)
    edits = set_weights(site, use.filter, dims, writers)
    words = rewrite.words or f"weights of {show_shape(dims)}"
    return None if edits is None else Rewrite([*rewrite.edits, *edits], words)


def _padding(written: Mapping[str, Any], new: Window, count: int) -> dict[str, Value | None]:
    if new.padding != "explicit":
        return {"auto_pad": _AUTO_PADS[new.padding], "pads": None}
    pads = tuple(pair[side] for side in (0, 1) for pair in new.pads or [(0, 0)] * count)
    wanted: dict[str, Value | None] = {"pads": pads} if any(pads) or "pads" in written else {}
    return wanted if written.get("auto_pad", "") in ("", "NOTSET") else {**wanted, "auto_pad": None}
