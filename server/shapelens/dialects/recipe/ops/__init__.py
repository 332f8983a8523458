"""Shape rules by family. They follow LiteRT's kernels, and luci for the operators that Circle alone has."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from shapelens.dialects.recipe.operation import Operation
from shapelens.graph.registry import Registry
from shapelens.shapes.tensor import Tensor

rule: Registry[Callable[[Operation], Tensor | Sequence[Tensor]]] = Registry(
    __name__, ("elementwise", "windows", "arranging", "products", "reductions", "indexing", "recurrent", "control")
)
