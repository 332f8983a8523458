"""Shape rules, after each operator's compute_shape in src/include/migraphx/op."""

from __future__ import annotations

from collections.abc import Callable

from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.graph.registry import Registry
from shapelens.shapes.tensor import Tensor

rule: Registry[Callable[[Instruction], Tensor]] = Registry(
    __name__,
    (
        "sources",
        "elementwise",
        "broadcasts",
        "windows",
        "views",
        "reshapes",
        "products",
        "reductions",
        "modules",
        "indexing",
        "quantized",
        "sequences",
        "images",
    ),
)
