"""How many channels a detection head needs."""

from __future__ import annotations

from shapelens.dialects.darknet.layer import value_of
from shapelens.graph.model import Node

HEADS = ("yolo", "Gaussian_yolo", "region")


def entries(node: Node, key: str) -> int:
    """These lists, unlike those of layers, stop at a `#`."""
    text = value_of(node, key)
    return 0 if text is None else str(text).partition("#")[0].count(",") + 1


def head_channels(node: Node) -> tuple[int, str]:
    """With the sum that gives them."""
    classes, num, coords = (int(value_of(node, key) or 0) for key in ("classes", "num", "coords"))
    masks, extra = entries(node, "mask"), {"yolo": 5, "Gaussian_yolo": 9}.get(node.op, coords + 1)
    boxes = f"{masks} in mask" if masks else f"num {num}"
    return (masks or num) * (classes + extra), f"{boxes} * ({classes} classes + {extra})"
