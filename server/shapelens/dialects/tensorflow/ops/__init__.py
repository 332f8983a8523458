"""Shape rules, by family.

The number of inputs is checked before a rule runs. It need not give types, nor outputs of which it knows nothing: the
signature supplies both.
"""

from __future__ import annotations

from shapelens.dialects.tensorflow.operation import Op
from shapelens.graph.arguments import Rule
from shapelens.graph.registry import Registry

_FAMILIES = """
    sources elementwise windows layers arrays reductions indexing variables flow calls lists images data algebra fixed
"""

rule: Registry[Rule[Op]] = Registry(__name__, _FAMILIES.split())
