"""A rule for each layer type. It takes the layer and its bottoms, and gives its top or tops."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from shapelens.graph.registry import Registry
from shapelens.shapes.tensor import Tensor

op: Registry[Callable[..., Tensor | Sequence[Tensor]]] = Registry(
    __name__,
    ["sources", "windows", "neurons", "learned", "joins", "arranging", "losses", "detection", "resizing", "converted"],
)
