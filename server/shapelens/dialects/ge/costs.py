"""How many multiply-adds a node takes."""

from __future__ import annotations

from shapelens.dialects.ge.geometry import SPELLINGS, filter_dims
from shapelens.dialects.ge.operation import LeftOut, Operation
from shapelens.dialects.ge.ops.products import transposes
from shapelens.dialects.ge.ops.volumes import weights_an_output
from shapelens.dialects.ge.prototypes import prototype
from shapelens.graph.site import Site
from shapelens.shapes.dims import Dim, floordiv
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Shape


def multiply_adds(site: Site) -> Shape | None:
    known = prototype(site.node.op)
    if known is None:
        return None
    try:
        return _factors(Operation(site.node, known, site.inputs), site.outputs[0].size if site.outputs else None)
    except (LeftOut, Failure):
        return (None,)


def _factors(op: Operation, results: Dim) -> Shape | None:
    if "MatMul" in op.type:
        a = op.input("x1")
        return results, a.dim(-2 if transposes(op)[0] and a.rank != 1 else -1)
    if op.type == "FullyConnection":
        return results, floordiv(op.input("w").size, op.number("num_output"))
    if op.type == "Conv3D":
        return results, weights_an_output(op)
    if op.type not in SPELLINGS or SPELLINGS[op.type].kernel:
        return None
    weights = filter_dims(op)
    if op.type == "DepthwiseConv2D":
        return results, weights["H"], weights["W"]
    return results if op.type == "Conv2D" else op.input().size, weights["C"], weights["H"], weights["W"]
