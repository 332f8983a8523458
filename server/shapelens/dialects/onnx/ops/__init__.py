"""Shape rules by family. The signature has been checked before a rule runs, and sets the outputs' types after it."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.graph.arguments import Rule
from shapelens.graph.registry import Registry

_FAMILIES = (
    "elementwise windows creation layout indexing products reductions normalization images control recurrent "
    "attention sequences signals microsoft fused_attention classical"
)

rule: Registry[Rule[Op]] = Registry(__name__, _FAMILIES.split())
