"""Where each layer takes its bottoms' axes. One that is not listed stops a resize."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import field_value
from shapelens.graph.flow_table import Teller, by_target, by_window, rank_of, regrouped, unary
from shapelens.graph.flows import Flow, Mapped, Regrouped, aligned, joined, permuted, reduced
from shapelens.graph.site import Site


def _axis(site: Site) -> int:
    return int(field_value(site.node, "axis")) % (rank_of(site) or 1)


def _by_channel(site: Site) -> Flow | None:
    """With a second bottom, that holds the weights."""
    return aligned(site)._replace(rigid=[1], mixed=range(1, rank_of(site))) if len(site.inputs) == 1 else None


def _scale(site: Site) -> Flow | None:
    first, count = _axis(site), field_value(site.node, "num_axes")
    if len(site.inputs) > 1:
        second = (site.inputs[1] and site.inputs[1].rank) or 0
        return Mapped({0: range(rank_of(site)), 1: range(first, first + second)}, [range(rank_of(site))])
    return aligned(site)._replace(rigid=range(first, rank_of(site) if count < 0 else first + count))


def _pooling(site: Site) -> Flow | None:
    return reduced(site, range(2, rank_of(site))) if field_value(site.node, "global_pooling") else by_window(site)


def _inner_product(site: Site) -> Flow:
    every, axis = range(rank_of(site)), _axis(site)
    return Mapped({0: every}, [[*every[:axis], "features"]], rigid=every[axis:])


def _reshape(site: Site) -> Flow | None:
    entire = (field_value(site.node, "axis"), field_value(site.node, "num_axes")) == (0, -1)
    if field_value(site.node, "pixelshuffler") != 1:
        return None
    return by_target(site, zero_copies=True) if entire else Regrouped()


def _permute(site: Site) -> Flow:
    order = [axis % rank_of(site) for axis in field_value(site.node, "order")]
    return permuted([*order, *(axis for axis in range(rank_of(site)) if axis not in order)])


def _joined(site: Site) -> Flow:
    older = [site.node.attrs[name] for name in ("concat_dim", "slice_dim") if name in site.node.attrs]
    return joined(site, older[0] if older else _axis(site))


TELLERS: dict[str, Teller] = {
    "AbsVal BNLL Clip Dropout ELU Exp Log Power ReLU ReLU6 Sigmoid Split Swish TanH Threshold": unary,
    "Eltwise": lambda site: aligned(site)._replace(broadcast=False),
    "BatchNorm LRN Normalize PReLU ShuffleChannel": _by_channel,
    "Scale Bias": _scale,
    "Softmax": lambda site: aligned(site)._replace(mixed=[_axis(site)]),
    "Convolution ConvolutionDepthwise Deconvolution DepthwiseConvolution": by_window,
    "Pooling": _pooling,
    "InnerProduct": _inner_product,
    "Reshape": _reshape,
    "Flatten": regrouped,
    "Permute": _permute,
    "Concat Slice": _joined,
}
