"""Shape rules, by family."""

from __future__ import annotations

from shapelens.dialects.ge.operation import Operation
from shapelens.graph.arguments import Rule
from shapelens.graph.registry import Registry

_FAMILIES = "sources windows elementwise channels products arrangement indexing reductions volumes calls"

rule: Registry[Rule[Operation]] = Registry(__name__, _FAMILIES.split())
