"""Reads a custom operator as a known one."""

from __future__ import annotations

from shapelens.dialects.onnx import signatures
from shapelens.dialects.onnx.model import DOMAIN_PREFIXES, Operation
from shapelens.dialects.onnx.ops import rule
from shapelens.graph.model import Node

ANY_OPSET = -1  # picks the newest version that the node fits, whatever the model imports


def read_as(node: Node, op: str) -> bool:
    names = (prefix + op for prefix in DOMAIN_PREFIXES)
    full = next((name for name in names if signatures.history(name) or rule.get(name)), None)
    if full is None:
        return False
    versions, old = signatures.history(full), node.data
    kept = [pair for pair in old.attributes.items() if not versions or any(pair[0] in v.attributes for v in versions)]
    domain, _, name = full.rpartition(".")
    new = Operation(name, domain, kept, node.outputs, opsets={**(old.opsets or {}), domain: ANY_OPSET})
    node.op, node.data, node.attrs, node.calls = name, new, new.values, ()
    return True
