"""Reads a fork's layer as one of a known type."""

from __future__ import annotations

from shapelens.dialects.caffe.catalog import TYPES
from shapelens.dialects.caffe.marks import fork_block
from shapelens.dialects.caffe.schema import LAYER
from shapelens.graph.model import Node
from shapelens.syntax.proto.decode import decode_message


def read_as(node: Node, op: str) -> bool:
    """The fork's own block of fields stands in for the type's, where that is not written."""
    if op not in TYPES:
        return False
    block = TYPES[op].block
    own = fork_block(node) if block and block not in node.data else None
    node.op = op
    node.attrs = decode_message(own.field, LAYER.inner(block))[0] if own else node.data.get(block, {})
    return True
