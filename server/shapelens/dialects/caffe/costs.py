"""The multiply-adds of a layer."""

from __future__ import annotations

from shapelens.dialects.caffe import geometry
from shapelens.dialects.caffe.catalog import CONVOLUTIONS
from shapelens.dialects.caffe.layer import UNRANKED, Settings, count
from shapelens.graph.site import Site
from shapelens.shapes.dims import add, floordiv, mul
from shapelens.shapes.tensor import Shape, Tensor


def multiply_adds(site: Site) -> Shape | None:
    if not site.inputs or not site.outputs:
        return None
    layer, x, top = Settings(site.node), site.inputs[0] or UNRANKED, site.outputs[0]
    if layer.op in CONVOLUTIONS and layer.op != "Im2col":
        return (len(site.inputs), *_convolution(layer, x, top))
    if layer.op in ("Convolution3D", "Deconvolution3D"):
        whole, other = (x, top) if layer.op == "Deconvolution3D" else (top, x)
        return whole.size, other.dim(1), layer["kernel_depth"], layer["kernel_size"], layer["kernel_size"]
    if layer.op == "InnerProduct":
        return x.size, layer["num_output"]
    if layer.op in ("LSTM", "RNN"):
        hidden = layer["num_output"]
        gates, squares = (4 * hidden, 1) if layer.op == "LSTM" else (hidden, 2)
        return count(x, 0, 2), gates, add(count(x, 2), mul(squares, hidden))
    return None


def _convolution(layer: Settings, x: Tensor, top: Tensor) -> Shape:
    if not x.shape or not top.shape:
        return (None,)
    axis = layer["axis"] % len(x.shape)
    kernel = geometry.values(layer, "kernel", len(x.shape) - axis - 1)
    if layer.op == "ConvolutionDepthwise":
        return (*top.shape, *kernel)
    whole, split = (x, top) if layer.op == "Deconvolution" else (top, x)
    return (whole.size, floordiv(split.dim(axis), layer["group"]), *kernel)
