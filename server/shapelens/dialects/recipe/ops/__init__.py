"""Shape rules by family. They follow LiteRT's kernels, and luci for the operators that Circle alone has."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import Operation
from shapelens.graph.arguments import Rule
from shapelens.graph.registry import Registry

rule: Registry[Rule[Operation]] = Registry(
    __name__, ("elementwise", "windows", "arranging", "products", "reductions", "indexing", "recurrent", "control")
)
