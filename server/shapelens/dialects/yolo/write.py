"""The least edits that give a row other arguments."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from shapelens.dialects.yolo.catalog import SCALED, Module
from shapelens.dialects.yolo.read import parts
from shapelens.dialects.yolo.scaling import scale_of
from shapelens.graph.model import Node
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.uses import Adjustable, NumberUse, WindowUse
from shapelens.shapes.window import Window
from shapelens.syntax.tree import Edit, Place


def write(site: Site, use: Adjustable, value: Any, *, yolov5: bool) -> Rewrite | None:
    node = site.node
    if isinstance(use, WindowUse):
        values = _window_values(node, use.window, value)
        return None if values is None else _set(node, values)
    if not isinstance(use, NumberUse) or not isinstance(use.operand, str):
        return None
    if use.operand in SCALED:
        scale = scale_of(site, yolov5)
        written = round(value / scale.width) if scale.width else 0
        return _set(node, {use.operand: written}) if scale.channels(written) == value else None
    return _set(node, {use.operand: value})


def _window_values(node: Node, old: Window, new: Window) -> dict[str, Any] | None:
    module: Module = node.data.module
    if new.padding not in ("explicit", old.padding) or any(begin != end for begin, end in new.pads):
        return None
    roles = ("kernel", "stride", "dilation", "output_padding")
    values: dict[str, Any] = {role: getattr(new, role) for role in roles if getattr(new, role) != getattr(old, role)}
    if new.rounding != old.rounding:
        values["ceil_mode"] = new.rounding == "ceil"
    written = dict(zip(module.parameters, node.data.arguments, strict=False))
    if "kernel" in values and written.get("stride", module.defaults.get("stride", 1)) in (None, "None"):
        values["stride"] = new.stride  # a pool's stride would follow its kernel
    if new.padding == "explicit" and (old.padding, old.pads) != ("explicit", new.pads):
        values["pad"] = tuple(begin for begin, _ in new.pads) or 0
    return {role: _single(value) for role, value in values.items()}


def _single(value: Any) -> Any:
    if type(value) is not tuple:
        return value
    return value[0] if len(set(value)) == 1 else list(value)


def _set(node: Node, values: Mapping[str, Any]) -> Rewrite | None:
    """An argument past the written ones brings the defaults of those before it."""
    module: Module | None = node.data.module
    names = module.parameters if module else ("channels",)
    if not values or not parts(node) or not set(values) <= set(names):
        return None
    arguments = parts(node)[-1]
    written = list(arguments.children())
    if len(written) != len(node.data.arguments):  # an alias
        return None
    edits = [Edit(at.place, str(values[name])) for name, at in zip(names, written, strict=False) if name in values]
    absent = names[len(written) : max(map(names.index, values)) + 1]
    if absent:
        is_bracketed = not written or written[-1].place.end < arguments.place.end
        if module is None or not is_bracketed:
            return None
        end = written[-1].place.end if written else arguments.place.end - 1
        text = ", ".join(str(values[name] if name in values else module.defaults.get(name)) for name in absent)
        edits.append(Edit(Place(node.at.block, end, end), ", " * bool(written) + text))
    return Rewrite(edits, ", ".join(f"{name} {value}" for name, value in values.items()))
