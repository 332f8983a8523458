"""How many multiply-adds a node takes."""

from __future__ import annotations

from shapelens.graph.site import Site, inputs_of
from shapelens.shapes.dims import Dim, merge
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor


def _dims(x: Tensor) -> Shape:
    return (None,) if x.shape is None else x.shape


def multiply_adds(site: Site) -> Shape | None:
    op, attrs = site.node.op, site.node.attrs
    inputs = inputs_of(site, 5)
    result = site.outputs[0] if site.outputs else UNKNOWN
    kernel = _dims(inputs[1])
    if op in ("Conv2D", "Conv3D", "_FusedConv2D"):
        return (*_dims(result), *(kernel[:-1] or kernel))
    if op == "DepthwiseConv2dNative":
        return (*_dims(result), *kernel[:2])
    if op in ("Conv2DBackpropInput", "Conv3DBackpropInputV2"):
        return (*_dims(inputs[2]), *(kernel[:-1] or kernel))
    if op in ("Conv2DBackpropFilter", "Conv3DBackpropFilterV2"):
        return (*_dims(inputs[2]), *(_dims(result)[:-1] or (None,)))
    if op in ("MatMul", "SparseMatMul", "_FusedMatMul") or op.startswith("BatchMatMul"):
        flipped = attrs.get("transpose_a", attrs.get("adj_x", {})).get("b")
        return (*_dims(result), inputs[0].dim(-2 if flipped else -1))
    if op == "LSTMBlockCell":
        return (result.dim(0), *_dims(inputs[3]))
    if op in ("BlockLSTM", "BlockLSTMV2"):
        return (result.dim(0), result.dim(1), *_dims(inputs[4]))
    if op == "GRUBlockCell":
        return (3, result.dim(0), *_dims(inputs[3]))
    if op == "Einsum" and len(site.inputs) == 2 and "s" in attrs.get("equation", {}):
        return (*_dims(result), *_summed(attrs["equation"]["s"].text, inputs))
    return None


def _summed(equation: str, inputs: list[Tensor]) -> Shape:
    """The sizes of the labels that the output lacks."""
    terms, _, output = equation.replace(" ", "").partition("->")
    sizes: dict[str, Dim] = {}
    for term, x in zip(terms.split(","), inputs, strict=False):
        head, _, tail = term.partition("...")
        for axis, label in (*enumerate(head), *enumerate(tail, -len(tail))):
            if label not in output:
                sizes[label] = merge(sizes.get(label), x.dim(axis))
    return tuple(sizes.values())
