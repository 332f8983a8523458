"""Shape rules by family. The signature has been checked before a rule runs, and sets the outputs' types after it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from shapelens.dialects.onnx.arguments import Op
from shapelens.graph.registry import Registry
from shapelens.shapes.tensor import Tensor

_FAMILIES = (
    "elementwise windows creation layout indexing products reductions normalization images control recurrent "
    "attention sequences signals microsoft fused_attention classical"
)

Rule: TypeAlias = Callable[[Op], Tensor | Sequence[Tensor]]

rule: Registry[Rule] = Registry(__name__, _FAMILIES.split())
