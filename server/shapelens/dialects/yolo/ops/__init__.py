"""The rule of each stock module, by family."""

from __future__ import annotations

from collections.abc import Callable

from shapelens.dialects.yolo.row import Row
from shapelens.graph.registry import Registry
from shapelens.shapes.tensor import Tensor

rule: Registry[Callable[[Row], Tensor]] = Registry(
    __name__, ("convolutions", "blocks", "joins", "layers", "heads", "attention")
)
