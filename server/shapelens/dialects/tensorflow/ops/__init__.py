"""Shape rules, by family.

A rule takes the node and then its inputs, whose number is already checked. It need not give types, nor outputs of which
it knows nothing: the signature supplies both.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from shapelens.graph.registry import Registry
from shapelens.shapes.tensor import Tensor

Rule: TypeAlias = Callable[..., Tensor | Sequence[Tensor]]

_FAMILIES = """
    sources elementwise windows layers arrays reductions indexing variables flow calls lists images data algebra fixed
"""

rules: Registry[Rule] = Registry(__name__, _FAMILIES.split())
