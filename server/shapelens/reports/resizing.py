"""What a resize changed, in words."""

from __future__ import annotations

from shapelens.reports.data import counted
from shapelens.resizing.resize import Resized
from shapelens.shapes.tensor import show_shape


def change_lines(resized: Resized) -> list[str]:
    lines = [f"{site.node.written_op} '{site.node.label}': {words}" for site, words, _ in resized.changed]
    if not resized.edits:
        return ["The graph has these shapes already."]
    lines += [f"Output '{name}': {show_shape(y.tensor.shape)}" for name, y in resized.outputs.items()]
    return [*lines, f"{counted(resized.records, 'recorded shape')} updated."] if resized.records else lines
