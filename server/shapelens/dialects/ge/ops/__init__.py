"""Shape rules, by family."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from shapelens.dialects.ge.operation import Operation
from shapelens.graph.context import Context
from shapelens.graph.registry import Registry
from shapelens.shapes.tensor import Tensor

Rule: TypeAlias = Callable[[Operation, Context], Tensor | Sequence[Tensor]]

_FAMILIES = "sources windows elementwise channels products arrangement indexing reductions volumes calls"

rule: Registry[Rule] = Registry(__name__, _FAMILIES.split())
