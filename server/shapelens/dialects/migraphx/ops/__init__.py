"""Shape rules, after each operator's compute_shape in src/include/migraphx/op."""

from __future__ import annotations

from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.graph.arguments import Rule
from shapelens.graph.registry import Registry

rule: Registry[Rule[Instruction]] = Registry(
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
