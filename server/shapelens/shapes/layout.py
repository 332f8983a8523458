"""Words for axes."""

from __future__ import annotations

from shapelens.shapes.tensor import Tensor

_WORDS = {"N": "batch", "C": "channels", "D": "depth", "H": "height", "W": "width"}
_PLURALS = {"batch": "batch sizes", "channels": "channels", "depth": "depths", "height": "heights", "width": "widths"}


def axis_word(tensor: Tensor, axis: int) -> str:
    """What the layout calls an axis, such as "height"; else "axis 2"."""
    layout, rank = tensor.layout, tensor.rank
    if rank and -rank <= axis < 0:
        axis += rank
    if layout and len(layout) == rank and 0 <= axis < len(layout) and layout[axis] in _WORDS:
        return _WORDS[layout[axis]]
    return f"axis {axis}"


def axis_plural(tensor: Tensor, axis: int) -> str:
    """What follows "needs equal": "heights", or "sizes on axis 2"."""
    word = axis_word(tensor, axis)
    return _PLURALS.get(word, f"sizes on {word}")


def sized(tensor: Tensor, axis: int, size: str) -> str:
    """A size with its axis: "height 4", "3 channels", "size 4 on axis 2"."""
    word = axis_word(tensor, axis)
    if word == "channels":
        return "1 channel" if size == "1" else f"{size} channels"
    return f"{word} {size}" if word in _PLURALS else f"size {size} on {word}"
