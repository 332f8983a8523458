"""Layers without weights that keep their bottom's shape."""

from __future__ import annotations

from shapelens.dialects.caffe.catalog import ELEMENT_WISE
from shapelens.dialects.caffe.layer import Layer, as_image
from shapelens.dialects.caffe.ops import op
from shapelens.shapes.checks import require_rank
from shapelens.shapes.dims import differ, mod, show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.tensor import Tensor


@op("ReLU", "ReLU6", "Sigmoid", "TanH", "BNLL", "ELU", "Swish", "Power", "Threshold", "Dropout", "Reverse")
def neuron(layer: Layer, x: Tensor) -> Tensor:
    return x


@op("VoxelSoftmax", "ICNetSubgraph", *ELEMENT_WISE)
def function(layer: Layer, *bottoms: Tensor) -> Tensor:
    if len(bottoms) != 1 or layer.tops != 1:
        raise layer.another_forks()
    return bottoms[0]


@op("AbsVal", "Split")
def copy(layer: Layer, x: Tensor) -> list[Tensor]:
    tops = [x] * layer.tops
    layer.refuse_in_place(tops)
    return tops


@op("Silence", "HDF5Output")
def sink(layer: Layer, *bottoms: Tensor) -> list[Tensor]:
    return []


@op("Clip")
def clip(layer: Layer, x: Tensor) -> Tensor:
    absent = [name for name in ("min", "max") if name not in layer]
    if absent and layer.block in layer.node.data:
        layer.context.report(layer.missing(" and ".join(absent)))
    return x


@op("Exp", "Log")
def exponential(layer: Layer, x: Tensor) -> Tensor:
    base = layer["base"]
    if base != -1 and not 0 < base < float("inf"):
        layer.context.report(bad_operand("base", f"a base above 0, or -1 for e, but it is {base:g}"))
    elif base == 1 and layer.op == "Log":
        layer.context.report(bad_operand("base", "a base other than 1"))
    return x


@op("Softmax")
def softmax(layer: Layer, x: Tensor) -> Tensor:
    layer.axis(x)
    return x


@op("LRN")
def local_response_norm(layer: Layer, x: Tensor) -> Tensor:
    if layer["local_size"] % 2 == 0:
        layer.context.report(bad_operand("local_size", f"an odd local_size, but it is {layer['local_size']}"))
    return require_rank(x, 4)


@op("MVN")
def mean_variance_norm(layer: Layer, x: Tensor) -> Tensor:
    return as_image(x)


@op("ShuffleChannel")
def shuffle_channel(layer: Layer, x: Tensor) -> Tensor:
    """The fork checks the groups only when it runs the net, so this is no error of set-up."""
    groups = layer.positive("group")
    if differ(mod(x.dim(1), groups), 0):
        message = f"{OP} needs channels that divide into {groups} groups, but {operand(0)} has {show(x.dim(1))}"
        layer.warn(Failure("shape-mismatch", message, attribute="group", sides=[Side(0, 1)]))
    return x
