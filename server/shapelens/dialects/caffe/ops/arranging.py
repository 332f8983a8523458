"""Layers that reshape, reorder, repeat or reduce one bottom."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import FLOAT, UNRANKED, Layer, count, require_elements, written_dims
from shapelens.dialects.caffe.ops import rule
from shapelens.dialects.caffe.read import VOLUMES
from shapelens.graph.uses import DimsUse
from shapelens.shapes.blocks import depth_to_space
from shapelens.shapes.checks import normalise_axes
from shapelens.shapes.dims import show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.picking import top_k
from shapelens.shapes.requirements import below
from shapelens.shapes.reshape import flatten, reshape, tile, transpose
from shapelens.shapes.tensor import Tensor


@rule("Flatten")
def flatten_layer(op: Layer) -> Tensor:
    x = op[0]
    first, last = op.axis(x.rank), op.fixed_axis(x.rank, "end_axis")
    if x.shape is None:
        top = Tensor(FLOAT, (None, None)) if (first, last) == (1, -1) else UNRANKED
    elif last < first - 1:
        raise bad_operand("end_axis", f"an end_axis of at least {first - 1} for axis {first}, but it is {last}")
    else:
        top = flatten(x, first, last + 1)
    op.refuse_in_place([top])
    return top


@rule("Reshape")
def reshape_layer(op: Layer) -> Tensor:
    """Puts `shape` in place of `num_axes` axes from `axis` on."""
    x = op[0]
    op.note_shapes("reshape", [op.node.attrs.get("shape")])
    if op.value("pixelshuffler") != 1:
        return depth_to_space(op.ranked(0, 4), op.value("pixelshuffler"), 1, (2, 3), source="pixelshuffler")
    dims, axis, length = written_dims(op.value("shape")), op.value("axis"), op.value("num_axes")
    if length < -1:
        raise bad_operand("num_axes", f"num_axes of at least -1, but it is {length}")
    if dims is None or (x.shape is None and (axis, length) != (0, -1)):
        return UNRANKED
    if x.shape is not None:
        rank = len(x.shape)
        start = axis if axis >= 0 else rank + axis + 1
        if not 0 <= start <= rank:
            raise bad_operand("axis", f"an axis from {-rank - 1} to {rank}, but it is {axis}")
        stop = rank if length == -1 else start + length
        if stop > rank:
            raise bad_operand(
                "num_axes", f"num_axes of at most {rank - start} from axis {start} on, but it is {length}"
            )
        require_elements(x)
        top = reshape(x, (*[0] * start, *dims, *x.shape[stop:]), zero_copies=True, source="shape")
    else:
        top = reshape(x, dims, zero_copies=True, source="shape")
    # The forks that pool volumes left Caffe before it refused this.
    if op.node.inputs[0] in op.node.outputs and not op.context.fact(VOLUMES):
        op.refuse_in_place([top])
    return top


@rule("Permute")
def permute(op: Layer) -> Tensor:
    x = op[0]
    op.note(DimsUse("order", op.integers("order"), "order"))
    if x.shape is None:
        return UNRANKED
    listed = normalise_axes(op.value("order"), len(x.shape), source="order")
    return transpose(x, [*listed, *(axis for axis in range(len(x.shape)) if axis not in listed)])


@rule("Transpose")
def transpose_layer(op: Layer) -> Tensor:
    """Without `dim` it is another fork's layer of this name."""
    return transpose(op[0], op.value("dim"), source="dim") if op.value("dim") else UNRANKED


@rule("Tile")
def tile_layer(op: Layer) -> Tensor:
    x = op[0]
    axis, tiles = op.axis(x.rank), op.integer("tiles", least=1)
    return UNRANKED if x.shape is None else tile(x, tuple(tiles if i == axis else 1 for i in range(len(x.shape))))


@rule("Reduction")
def reduction(op: Layer) -> Tensor:
    x = op[0]
    axis = op.fixed_axis(x.rank)
    return Tensor(FLOAT, () if axis == 0 else x.shape and x.shape[:axis])


@rule("ArgMax")
def arg_max(op: Layer) -> Tensor:
    """Without an axis it picks among all values of a sample."""
    x, k = op[0], op.integer("top_k", least=1)
    if op.has("axis"):
        return top_k(x, k, "top_k", op.fixed_axis(x.rank))
    if op.ranked(0, min=1).shape is None:
        return UNRANKED
    if below(count(x, 1), k):
        message = f"{OP} needs {k} elements to pick from, but {operand(0)} has {show(count(x, 1))} a sample"
        raise Failure("shape-mismatch", message, attribute="top_k", sides=[Side(0)])
    return Tensor(FLOAT, (x.dim(0), 2 if op.flag("out_max_val") else 1, k, *[1] * ((x.rank or 0) - 3)))
