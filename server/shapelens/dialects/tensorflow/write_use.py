"""Gives a use another value, in its node or in the constant that the node reads."""

from __future__ import annotations

from typing import Any

from shapelens.dialects.tensorflow import opdefs, write
from shapelens.dialects.tensorflow.write_window import WindowWriter
from shapelens.graph.rewrite import Rewrite, rewrite_of
from shapelens.graph.site import Site
from shapelens.graph.uses import Adjustable, DimsUse, LayoutUse, PadUse, WindowUse
from shapelens.shapes.lists import filled_from
from shapelens.shapes.tensor import show_shape


def write_use(site: Site, use: Adjustable, value: Any) -> Rewrite | None:
    definition = opdefs.lookup(site.node.op)
    if definition is None:
        return None
    if isinstance(use, WindowUse):
        return WindowWriter(site, definition).window(use, value)
    if isinstance(use, LayoutUse):
        return WindowWriter(site, definition).layout(value)
    if use.operand is None:
        return rewrite_of(write.set_dims(site, value), f"shape: {show_shape(value)}")
    if isinstance(use.operand, str):
        return Rewrite(write.set_scalar(site, use.operand, "i", str(value)), f"{use.operand}: {value}")
    if isinstance(use, DimsUse):
        word, dims = definition.inputs[use.operand].name, filled_from(use.dims, value)
        return rewrite_of(write.set_elements(site, use.operand, word, dims), f"{word}: {show_shape(dims)}")
    if isinstance(use, PadUse):
        amounts = [amount for pair in value for amount in pair]
        edits = None if min(amounts, default=0) < 0 else write.set_elements(site, use.operand, "paddings", amounts)
        return rewrite_of(edits, f"paddings: {[list(pair) for pair in value]}")
    return rewrite_of(write.set_elements(site, use.operand, use.kind, [value]), f"{use.kind}: {value}")
