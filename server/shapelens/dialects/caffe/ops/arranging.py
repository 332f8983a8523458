"""Layers that reshape, reorder, repeat or reduce one bottom."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import FLOAT, UNRANKED, Layer, count, require_elements, written_dims
from shapelens.dialects.caffe.ops import op
from shapelens.dialects.caffe.read import VOLUMES
from shapelens.shapes.axes import resized
from shapelens.shapes.blocks import depth_to_space
from shapelens.shapes.checks import normalise_axes, require_rank
from shapelens.shapes.dims import less, show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.reshape import flatten, reshape, tile, transpose
from shapelens.shapes.tensor import Tensor


@op("Flatten")
def flatten_layer(layer: Layer, x: Tensor) -> Tensor:
    first, last = layer.axis(x), layer.axis(x, "end_axis")
    if x.shape is None:
        top = Tensor(FLOAT, (None, None)) if (first, last) == (1, -1) else UNRANKED
    elif last < first - 1:
        raise bad_operand("end_axis", f"an end_axis of at least {first - 1} for axis {first}, but it is {last}")
    else:
        top = flatten(x, first, last + 1)
    layer.refuse_in_place([top])
    return top


@op("Reshape")
def reshape_layer(layer: Layer, x: Tensor) -> Tensor:
    """Puts `shape` in place of `num_axes` axes from `axis` on."""
    if layer["pixelshuffler"] != 1:
        return depth_to_space(require_rank(x, 4), layer["pixelshuffler"], 1, (2, 3), source="pixelshuffler")
    dims, axis, length = written_dims(layer["shape"]), layer["axis"], layer["num_axes"]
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
    if layer.node.inputs[0] in layer.node.outputs and not layer.context.fact(VOLUMES):
        layer.refuse_in_place([top])
    return top


@op("Permute")
def permute(layer: Layer, x: Tensor) -> Tensor:
    if x.shape is None:
        return UNRANKED
    listed = normalise_axes(layer["order"], len(x.shape), source="order")
    return transpose(x, [*listed, *(axis for axis in range(len(x.shape)) if axis not in listed)])


@op("Transpose")
def transpose_layer(layer: Layer, x: Tensor) -> Tensor:
    """Without `dim` it is another fork's layer of this name."""
    return transpose(x, layer["dim"], source="dim") if layer["dim"] else UNRANKED


@op("Tile")
def tile_layer(layer: Layer, x: Tensor) -> Tensor:
    axis, tiles = layer.axis(x), layer.positive("tiles")
    return UNRANKED if x.shape is None else tile(x, tuple(tiles if i == axis else 1 for i in range(len(x.shape))))


@op("Reduction")
def reduction(layer: Layer, x: Tensor) -> Tensor:
    axis = layer.axis(x)
    return Tensor(FLOAT, () if axis == 0 else x.shape and x.shape[:axis])


@op("ArgMax")
def arg_max(layer: Layer, x: Tensor) -> Tensor:
    top_k = layer.positive("top_k")
    axis = layer.axis(x) if "axis" in layer else None
    if require_rank(x, min=1).shape is None:
        return UNRANKED
    shape, choices = x.shape or (), count(x, 1) if axis is None else x.dim(axis)
    if less(choices, top_k):
        message = f"{OP} needs at least {top_k} values for top_k, but {operand(0)} has {show(choices)}"
        raise Failure("shape-mismatch", message, attribute="top_k", sides=[Side(0, axis)])
    if axis is None:
        return Tensor(FLOAT, (shape[0], 2 if layer["out_max_val"] else 1, top_k, *[1] * (len(shape) - 3)))
    return resized(x, axis, top_k)
