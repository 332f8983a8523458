"""Where each operator takes its inputs' axes. One that is not listed stops a resize."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from shapelens.dialects.onnx.resolve import signature_at
from shapelens.graph.flows import (
    Flow,
    Keys,
    Mapped,
    Measured,
    Picked,
    Regrouped,
    Sized,
    Sliced,
    aligned,
    joined,
    multiplied,
    permuted,
    reduced,
    windowed,
)
from shapelens.graph.site import Site, inputs_of
from shapelens.graph.uses import DimsUse, PadUse
from shapelens.shapes.dims import mul
from shapelens.shapes.failure import Operand
from shapelens.shapes.lists import whole
from shapelens.shapes.tensor import Shape
from shapelens.shapes.values import dims_of


class _Node:
    def __init__(self, site: Site) -> None:
        self.site = site
        signature = signature_at(site)
        self.version = signature.version if signature else 1
        self.attrs: dict[str, Any] = {**(signature.defaults if signature else {}), **site.node.attrs}
        self.rank = self.rank_of(0)
        self.result = site.outputs[0].shape or ()

    def rank_of(self, index: int) -> int:
        return inputs_of(self.site, index + 1)[index].rank or 0

    def has(self, index: int) -> bool:
        return index < len(self.site.inputs) and (x := self.site.inputs[index]) is not None and x.size != 0

    @property
    def transposed(self) -> tuple[bool, bool]:
        return bool(self.attrs.get("transA")), bool(self.attrs.get("transB"))

    def axis(self, default: int = 0) -> int:
        return int(self.attrs.get("axis", default)) % (self.rank or 1)

    def listed(self, name: str, index: int, default: Shape | None = None) -> tuple[Operand, Shape | None]:
        """An attribute in older opsets, and an input in newer ones."""
        if name in self.site.node.attrs:
            return name, self.attrs[name]
        return index, dims_of(self.site.inputs[index]) if self.has(index) else default

    def axes(self, index: int, default: Sequence[int], rank: int | None = None) -> list[int] | None:
        axes = whole(self.listed("axes", index, tuple(default))[1])
        return None if axes is None else [axis % (rank or self.rank or 1) for axis in axes]


_Teller = Callable[[_Node], Flow | None]
_TELLERS: dict[str, _Teller] = {}


def flow_of(site: Site) -> Flow | None:
    name = site.node.data.full_name.replace("com.microsoft.", "ms.")
    ranked = site.outputs and all(x is None or x.rank is not None for x in (*site.inputs, site.outputs[0]))
    return _TELLERS[name](_Node(site)) if ranked and name in _TELLERS else None


def _tells(names: str) -> Callable[[_Teller], _Teller]:
    def register(teller: _Teller) -> _Teller:
        _TELLERS.update(dict.fromkeys(names.split(), teller))
        return teller

    return register


@_tells(
    "Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Cast CastLike Ceil Celu Clip Cos Cosh Dropout Elu Erf Exp "
    "Floor Gelu HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Log Mish Neg Not Reciprocal Relu Round Selu "
    "Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu ms.Gelu ms.QuickGelu "
    "ms.QLinearLeakyRelu ms.QLinearSigmoid"
)
def _unary(node: _Node) -> Flow:
    return aligned(node.site, [0])


@_tells(
    "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less LessOrEqual Max Mean Min "
    "Mod Mul Or PRelu Pow Sub Sum Where Xor ms.BiasGelu ms.FastGelu ms.QLinearAdd ms.QLinearMul"
)
def _broadcasting(node: _Node) -> Flow | None:
    return None if "axis" in node.site.node.attrs else aligned(node.site)


@_tells("QuantizeLinear DequantizeLinear ms.QuantizeLinear ms.DequantizeLinear")
def _quantised(node: _Node) -> Flow:
    single = inputs_of(node.site, 2)[1].size == 1
    return aligned(node.site, [0])._replace(
        rigid=() if single else range(node.rank) if node.rank_of(1) > 1 else [node.axis(1)]
    )


@_tells("DynamicQuantizeLinear")
def _quantised_by_range(node: _Node) -> Flow:
    """One scale comes of all the elements."""
    return Mapped({0: range(node.rank)}, [range(node.rank), (), ()], mixed=range(node.rank))


@_tells("Softmax LogSoftmax Hardmax")
def _softmax(node: _Node) -> Flow:
    """Before opset 13 it works on all the axes from `axis` on."""
    axis = node.axis()
    return aligned(node.site)._replace(mixed=[axis] if node.version >= 13 else range(axis, node.rank))


@_tells("LpNormalization")
def _along_axis(node: _Node) -> Flow:
    return aligned(node.site)._replace(mixed=[node.axis(-1)])


@_tells("CumSum CumProd")
def _cumulative(node: _Node) -> Flow | None:
    axes = node.axes(1, ())
    return aligned(node.site, [0])._replace(mixed=axes) if axes else None


@_tells("Trilu")
def _triangle(node: _Node) -> Flow:
    return aligned(node.site, [0])._replace(mixed=range(node.rank - 2, node.rank))


@_tells("LayerNormalization RMSNormalization SimplifiedLayerNormalization")
def _layer_norm(node: _Node) -> Flow:
    axis, flow = node.axis(-1), aligned(node.site)
    statistics = [*range(axis), *[None] * (node.rank - axis)]
    return flow._replace(outputs=[range(node.rank), statistics, statistics], mixed=range(axis, node.rank))


@_tells("ms.SkipLayerNormalization ms.SkipSimplifiedLayerNormalization")
def _skip_layer_norm(node: _Node) -> Flow:
    every, statistics = range(node.rank), [*range(node.rank - 1), None]
    return aligned(node.site)._replace(outputs=[every, statistics, statistics, every], mixed=[node.rank - 1])


@_tells("BatchNormalization")
def _batch_norm(node: _Node) -> Flow | None:
    training = node.attrs.get("training_mode") or sum(map(bool, node.site.node.outputs)) > 1
    return None if training or node.attrs.get("spatial") == 0 else windowed(node.site, (), 1)


@_tells("InstanceNormalization GroupNormalization LRN")
def _instance_norm(node: _Node) -> Flow:
    return windowed(node.site, (), 1)._replace(mixed=range(1, node.rank))


@_tells("Conv ConvInteger QLinearConv ConvTranspose DepthToSpace SpaceToDepth")
def _convolution(node: _Node) -> Flow:
    flow = windowed(node.site, range(2, node.rank), 1)
    return flow._replace(rigid=range(1, node.rank)) if "output_shape" in node.site.node.attrs else flow


@_tells("ms.FusedConv")
def _fused_convolution(node: _Node) -> Flow | None:
    """Input 3 would be added to the result."""
    return None if node.has(3) else _convolution(node)


@_tells("MaxPool AveragePool LpPool")
def _pool(node: _Node) -> Flow | None:
    """The indices of a MaxPool count through the whole batch. Exporters write adaptive pools as plain ones."""
    spatial, x = range(2, node.rank), inputs_of(node.site, 1)[0]
    kernel, strides = node.attrs["kernel_shape"], node.attrs.get("strides") or [1] * len(spatial)
    averages = node.site.node.op == "AveragePool"
    adaptive = [
        axis
        for axis, size, stride in zip(spatial, kernel, strides, strict=True)
        if mul(size, node.result[axis]) == x.dim(axis)
        and (node.result[axis] == 1 or (averages and size == stride != 2))
    ]
    flow = windowed(node.site, spatial, None)._replace(rigid=adaptive, why_rigid="its window may come from that size")
    return None if any(node.site.node.outputs[1:]) else flow


@_tells("GlobalAveragePool GlobalMaxPool GlobalLpPool")
def _global_pool(node: _Node) -> Flow:
    return reduced(node.site, range(2, node.rank))


@_tells(
    "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare"
)
def _reduction(node: _Node) -> Flow | None:
    axes = node.axes(1, () if node.attrs.get("noop_with_empty_axes") else range(node.rank))
    return None if axes is None else reduced(node.site, axes)


@_tells("ArgMax ArgMin")
def _arg_extreme(node: _Node) -> Flow:
    return reduced(node.site, [node.axis()])


@_tells("TopK")
def _top_k(node: _Node) -> Flow:
    return joined(node.site, node.axis(-1), [0])


@_tells("MatMul MatMulInteger ms.MatMulIntegerToFloat")
def _mat_mul(node: _Node) -> Flow:
    return multiplied(node.site)


@_tells("ms.FusedMatMul")
def _fused_mat_mul(node: _Node) -> Flow | None:
    moves_batch = node.attrs.get("transBatchA") or node.attrs.get("transBatchB")
    return None if moves_batch else multiplied(node.site, 1, node.transposed)


@_tells("QLinearMatMul")
def _quantised_mat_mul(node: _Node) -> Flow:
    return multiplied(node.site, 3)


@_tells("ms.MatMulNBits")
def _packed_mat_mul(node: _Node) -> Flow:
    return windowed(node.site, (), node.rank - 1)


@_tells("Gemm ms.FusedGemm")
def _gemm(node: _Node) -> Flow:
    flow = multiplied(node.site, 1, node.transposed)
    return flow._replace(inputs={**flow.inputs, 2: "mn"[2 - node.rank_of(2) :]})


@_tells("Einsum")
def _einsum(node: _Node) -> Flow | None:
    terms, arrow, result = str(node.attrs.get("equation")).replace(" ", "").partition("->")

    def keys(term: str, rank: int) -> Keys:
        head, dots, tail = term.partition("...")
        return [*head, *range(len(head + tail) - rank if dots else 0, 0), *tail]

    inputs = {index: keys(term, node.rank_of(index)) for index, term in enumerate(terms.split(","))}
    diagonal = any(len(set(each)) < len(each) for each in inputs.values())
    return Mapped(inputs, [keys(result, len(node.result))]) if arrow and not diagonal else None


@_tells("RNN GRU LSTM")
def _recurrent(node: _Node) -> Flow:
    """The keys are time, batch, features, directions and the hidden size."""
    x, y, state = ("btf", "btdh", "bdh") if node.attrs.get("layout") else ("tbf", "tdbh", "dbh")
    rigid = "fdh" + "t" * node.has(4)
    return Mapped({0: x, 4: "b", 5: state, 6: state}, [y, state, state], mixed=["t"], rigid=list(rigid))


@_tells("Attention")
def _attention(node: _Node) -> Flow | None:
    """Only the plain form, with heads on an axis of their own and no cache."""
    if node.rank != 4 or any(map(node.has, range(4, 7))) or any(node.site.node.outputs[1:]):
        return None
    inputs = {0: "bhqd", 1: "bgkd", 2: "bgkv", 3: "bhqk"[4 - node.rank_of(3) :]}
    return Mapped(inputs, ["bhqv"], mixed=["q"], rigid=list("hgdv"))


@_tells("Reshape")
def _reshape(node: _Node) -> Flow | None:
    operand, written = node.listed("shape", 1, ())
    return None if written is None else Regrouped(operand, written)


@_tells("Flatten")
def _flatten(node: _Node) -> Flow:
    return Regrouped()


@_tells("Squeeze")
def _squeeze(node: _Node) -> Flow | None:
    """Without axes it would also drop a dim that changes, whenever that is 1."""
    axes = node.axes(1, ())
    return reduced(node.site, axes)._replace(rigid=axes) if axes else None


@_tells("Unsqueeze")
def _unsqueeze(node: _Node) -> Flow | None:
    every, axes = range(len(node.result)), node.axes(1, (), len(node.result))
    return Mapped({0: [axis for axis in every if axis not in axes]}, [every]) if axes else None


@_tells("Transpose")
def _transpose(node: _Node) -> Flow | None:
    orders = (use.dims for use in node.site.uses if isinstance(use, DimsUse))
    return permuted(next(orders, ()))


@_tells("Concat")
def _concat(node: _Node) -> Flow:
    return joined(node.site, node.axis(1))


@_tells("Split")
def _split(node: _Node) -> Flow:
    return joined(node.site, node.axis(), [0])


@_tells("Tile")
def _tile(node: _Node) -> Flow | None:
    repeats = node.listed("repeats", 1)[1]
    return None if repeats is None else windowed(node.site, [i for i, n in enumerate(repeats) if n != 1], None)


@_tells("Pad")
def _pad(node: _Node) -> Flow | None:
    for use in node.site.uses:
        if isinstance(use, PadUse):
            return windowed(node.site, [axis for axis, pair in enumerate(use.pads) if pair != (0, 0)], None)
    return None


@_tells("Slice")
def _slice(node: _Node) -> Flow | None:
    (first, starts), (last, ends) = node.listed("starts", 1), node.listed("ends", 2)
    if starts is None or ends is None:
        return None
    axes, steps = node.axes(3, range(len(starts))), node.listed("steps", 4, (1,) * len(starts))[1]
    return None if axes is None or steps is None else Sliced(axes, starts, ends, steps, (first, last))


@_tells("Gather")
def _gather(node: _Node) -> Flow:
    return Picked(range(node.axis(), node.axis() + 1))


@_tells("GatherND")
def _gather_nd(node: _Node) -> Flow | None:
    depth = inputs_of(node.site, 2)[1].dim(-1)
    return Picked(range(depth), True) if isinstance(depth, int) and not node.attrs.get("batch_dims") else None


@_tells("GatherElements")
def _gather_elements(node: _Node) -> Flow:
    every = range(node.rank)
    return Mapped({0: ["picked" if axis == node.axis() else axis for axis in every], 1: every}, [every])


@_tells("GridSample")
def _grid_sample(node: _Node) -> Flow:
    places = range(node.rank - 2)
    return Mapped({0: ["n", "c", *(("in", i) for i in places)], 1: ["n", *places, "xy"]}, [["n", "c", *places]])


@_tells("STFT")
def _spectrogram(node: _Node) -> Flow:
    """The keys are the batch, time, the parts of a complex number, frequencies, and those parts again."""
    return Mapped({0: "btc"[: node.rank]}, ["btfz"], resized=["t"], rigid=["c"])


@_tells("Col2Im")
def _folded(node: _Node) -> Flow:
    image = ["n", *range(1, len(node.result))]
    return Mapped({0: ["n", "block", "window"]}, [image], rigid=["block", "window"])


@_tells("Resize Upsample")
def _resize(node: _Node) -> Flow | None:
    axes = [axis % node.rank for axis in node.attrs.get("axes") or range(node.rank)]
    if node.attrs.get("coordinate_transformation_mode") == "tf_crop_and_resize":
        return None
    if node.has(3):
        sizes, stretches = (
            node.listed("sizes", 3)[1],
            node.attrs.get("keep_aspect_ratio_policy", "stretch") == "stretch",
        )
        return Sized("interpolate", 3, sizes, axes) if sizes and stretches else None
    scales = node.attrs.get("scales") or inputs_of(node.site, 3)[1 if node.version < 11 else 2].value
    moved = (axis for axis, scale in zip(axes, scales or (), strict=False) if scale != 1)
    return windowed(node.site, list(moved), None) if scales else None


@_tells("Expand")
def _expand(node: _Node) -> Flow | None:
    written, rank = node.listed("shape", 1)[1], len(node.result)
    return None if written is None else Sized("broadcast", 1, written, range(rank - len(written), rank))


@_tells("ConstantOfShape")
def _fill(node: _Node) -> Flow | None:
    written = node.listed("shape", 0)[1]
    return None if written is None else Sized("fill", 0, written, range(len(written)))


@_tells("Shape Size")
def _measure(node: _Node) -> Flow:
    return Measured()
