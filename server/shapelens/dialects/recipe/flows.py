"""Where each operator takes its inputs' axes. One that is not listed stops a resize."""

from __future__ import annotations

from shapelens.graph import flow_table as table
from shapelens.graph.flows import Flow, Mapped, Measured, aligned, joined
from shapelens.graph.site import Site, inputs_of


def _fully_connected(site: Site) -> Flow | None:
    """It cuts its input into rows of the weights' length. Here a row is the last axis, or all but the first."""
    (x, weights), y, every = inputs_of(site, 2), site.outputs[0], range(table.rank_of(site))
    if x.rank == y.rank and x.dim(-1) == weights.dim(-1):
        return Mapped({0: every}, [every], rigid=every[-1:])
    return Mapped({0: every}, [[0, "units"]], rigid=every[1:]) if y.rank == 2 and y.dim(0) == x.dim(0) else None


TELLERS: dict[str, table.Teller] = {
    "Abs Cast Dequantize ELU Exp Gelu HardSwish LeakyRelu Log Logistic Neg Quantize ReLU ReLU6 ReLUN1To1 Rsqrt Sqrt "
    "Square Tanh": table.unary,
    "Add AddN Div Maximum Minimum Mul PRelu Pow SquaredDifference Sub": aligned,
    "L2Normalize LocalResponseNormalization LogSoftmax Softmax": table.along_last,
    "AveragePool2D Conv2D DepthwiseConv2D L2Pool2D MaxPool2D": table.by_window,
    "FullyConnected": _fully_connected,
    "ArgMax ArgMin Mean ReduceMax ReduceMin ReduceProd Sum": table.by_listed_axes,
    "Reshape": table.by_target,
    "ExpandDims Squeeze": table.regrouped,
    "Transpose": table.by_listed_order,
    "Concatenation": lambda site: joined(site, site.node.attrs.get("axis", 0)),
    "MirrorPad Pad PadV2": table.by_pads,
    "ResizeBilinear ResizeNearestNeighbor": table.by_image_size,
    "Shape": lambda site: Measured(),
}
