"""Where each operator takes its inputs' axes. One that is not listed stops a resize."""

from __future__ import annotations

from typing import Any

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.attributes import Values
from shapelens.graph import flow_table as table
from shapelens.graph.flows import Flow, Mapped, Measured, aligned, joined, multiplied, windowed
from shapelens.graph.site import Site


def _value(site: Site, name: str) -> Any:
    definition = opdefs.lookup(site.node.op)
    return definition and Values(definition, site.node.attrs)[name]


def _by_channel(site: Site) -> Mapped:
    first = str(_value(site, "data_format")).startswith("NC")
    return windowed(site, (), 1 if first else table.rank_of(site) - 1)


def _batch_norm(site: Site) -> Flow | None:
    flow = _by_channel(site)
    return None if _value(site, "is_training") else flow._replace(outputs=flow.outputs[:1])


def _product(site: Site) -> Flow:
    first, second = ("transpose_a", "transpose_b") if site.node.op == "MatMul" else ("adj_x", "adj_y")
    return multiplied(site, 1, (bool(_value(site, first)), bool(_value(site, second))))


def _concat(site: Site) -> Flow | None:
    last = len(site.inputs) - 1
    axis = table.listed(site, last)
    return joined(site, axis[0], range(last)) if axis else None


TELLERS: dict[str, table.Teller] = {
    "Abs Cast Ceil Elu Erf Exp Floor Identity LeakyRelu Log Neg Relu Relu6 Round Rsqrt Selu Sigmoid Softplus Sqrt "
    "Square StopGradient Tanh": table.unary,
    "Add AddN AddV2 Div Equal Greater Less Maximum Minimum Mul Pow RealDiv SelectV2 SquaredDifference Sub": aligned,
    "Softmax LogSoftmax LRN": table.along_last,
    "BiasAdd": _by_channel,
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3": _batch_norm,
    "AvgPool AvgPool3D Conv2D Conv3D DepthwiseConv2dNative MaxPool MaxPool3D": table.by_window,
    "MatMul BatchMatMul BatchMatMulV2": _product,
    "ArgMax ArgMin Max Mean Min Prod Sum": table.by_listed_axes,
    "Reshape": table.by_target,
    "ExpandDims Squeeze": table.regrouped,
    "Transpose": table.by_listed_order,
    "ConcatV2": _concat,
    "MirrorPad Pad PadV2": table.by_pads,
    "ResizeBicubic ResizeBilinear ResizeNearestNeighbor": table.by_image_size,
    "Shape Size": lambda site: Measured(),
}
