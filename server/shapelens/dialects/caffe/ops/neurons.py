"""Layers without weights that keep their bottom's shape."""

from __future__ import annotations

from shapelens.dialects.caffe.catalog import ELEMENT_WISE
from shapelens.dialects.caffe.layer import Layer, as_image, block_name
from shapelens.dialects.caffe.ops import rule
from shapelens.shapes.dims import differ, mod, show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.tensor import Tensor


@rule("ReLU", "ReLU6", "Sigmoid", "TanH", "BNLL", "ELU", "Swish", "Power", "Threshold", "Dropout", "Reverse")
def neuron(op: Layer) -> Tensor:
    return op[0]


@rule("VoxelSoftmax", "ICNetSubgraph", *ELEMENT_WISE)
def function(op: Layer) -> Tensor:
    if len(op.inputs) != 1 or op.tops != 1:
        raise op.another_forks()
    return op[0]


@rule("AbsVal", "Split")
def copy(op: Layer) -> list[Tensor]:
    tops = [op[0]] * op.tops
    op.refuse_in_place(tops)
    return tops


@rule("Silence", "HDF5Output")
def sink(op: Layer) -> list[Tensor]:
    return []


@rule("Clip")
def clip(op: Layer) -> Tensor:
    absent = [name for name in ("min", "max") if not op.has(name)]
    if absent and block_name(op.node) in op.node.data:
        op.context.report(op.missing(" and ".join(absent)))
    return op[0]


@rule("Exp", "Log")
def exponential(op: Layer) -> Tensor:
    base = op.value("base")
    if base != -1 and not 0 < base < float("inf"):
        op.context.report(bad_operand("base", f"a base above 0, or -1 for e, but it is {base:g}"))
    elif base == 1 and op.name == "Log":
        op.context.report(bad_operand("base", "a base other than 1"))
    return op[0]


@rule("Softmax")
def softmax(op: Layer) -> Tensor:
    op.axis(op[0].rank)
    return op[0]


@rule("LRN")
def local_response_norm(op: Layer) -> Tensor:
    if op.value("local_size") % 2 == 0:
        op.context.report(bad_operand("local_size", f"an odd local_size, but it is {op.value('local_size')}"))
    return op.ranked(0, 4)


@rule("MVN")
def mean_variance_norm(op: Layer) -> Tensor:
    return as_image(op[0])


@rule("ShuffleChannel")
def shuffle_channel(op: Layer) -> Tensor:
    """The fork checks the groups only when it runs the net, so this is no error of set-up."""
    x = op[0]
    op.number("group", "group")
    groups = op.integer("group", least=1)
    if differ(mod(x.dim(1), groups), 0):
        message = f"{OP} needs channels that divide into {groups} groups, but {operand(0)} has {show(x.dim(1))}"
        op.warn(Failure("shape-mismatch", message, attribute="group", sides=[Side(0, 1)]))
    return x
