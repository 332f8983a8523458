"""The inputs and attributes of each operator that has a rule.

A row is `operators | inputs | attributes | description`. An input with `?` is optional, and one with `*` repeats.
An attribute is required unless it has a default, or `?` for none. Indented lines continue a row.
"""

from __future__ import annotations

import re
from functools import cache
from typing import Any, NamedTuple

_CONVOLUTION = "strides pads dilations=[1,1,1,1] data_format=NHWC padding? auto_pad?"
_TRANSPOSED = f"{_CONVOLUTION} groups=1 output_padding=[0,0,0,0]"
_MASKS = "begin_mask=0 end_mask=0 ellipsis_mask=0 new_axis_mask=0 shrink_axis_mask=0"

UNARY = """Relu Relu6 LeakyRelu Elu Selu Gelu FastGelu Sigmoid HardSigmoid HardSwish Swish Mish Softplus Softsign Tanh
    Exp Expm1 Log Log1p Sqrt Rsqrt Square Reciprocal Abs Sign Floor Ceil Round Rint Sin Cos Tan Erf Power Muls Adds
    LogicalNot LRN ZerosLike OnesLike Neg"""
PASSING = "Identity StopGradient Snapshot TensorMove ReadVariableOp MemcpyAsync MemcpyAddrAsync End"
ARITHMETIC = "Add AddV2 Sub Mul Div RealDiv DivNoNan FloorDiv FloorMod Maximum Minimum Pow SquaredDifference"
LOGIC = "Equal NotEqual Less LessEqual Greater GreaterEqual LogicalAnd LogicalOr"
REDUCTIONS = "ReduceMean ReduceSum ReduceProd ReduceMax ReduceMin ReduceAll ReduceAny"
REDUCTIONS_D = " ".join(f"{name}D" for name in REDUCTIONS.split())

_TABLE = f"""
Data RefData AippData | x? | index=0 | An input of the graph. Its desc gives the shape.
PlaceHolder | x? | | Stands for a tensor from another partition.
Const Constant | | value | A constant tensor.
Variable VariableV2 FileConstant | x? | | A stored tensor. Its output desc gives the shape.
Assign | ref value | validate_shape=true | Writes `value` into a variable.
NetOutput | inputs* | | Collects the results of a graph.
NoOp Send Recv StreamActive | | | Gives no tensor: it only orders other ops.
PartitionedCall StatefulPartitionedCall | args* | | Runs a subgraph on its inputs.
If StatelessIf | cond input* | | Runs the first subgraph if `cond` holds, and else the second.
Case StatelessCase | branch_index input* | batch_num? | Runs the subgraph that `branch_index` picks.
While StatelessWhile | input* | | Runs the second subgraph for as long as the first gives true.
Conv2D | x filter bias? offset_w? | {_CONVOLUTION} groups=1
    | Convolution over height and width. The op's own descs give the layouts; pads are top, bottom, left, right.
Conv3D | x filter bias? offset_w? | strides pads dilations=[1,1,1,1,1] groups=1 data_format=NDHWC padding?
    | Convolution over depth, height and width. Pads are front, back, top, bottom, left, right.
DepthwiseConv2D | x filter bias? offset_w? | {_CONVOLUTION}
    | Convolves each channel by itself. The output has the filter's N times C channels.
Conv2DTranspose | input_size x filter bias? offset_w? | {_TRANSPOSED}
    | Transposed convolution. `input_size` is the output's shape, or all zeros to have it computed.
Conv2DTransposeD | x filter bias? offset_w? | input_size {_TRANSPOSED}
    | Transposed convolution with the output's shape as an attribute.
Conv2DBackpropInput | input_size filter x | {_TRANSPOSED} | The gradient of a convolution's input.
Conv2DBackpropInputD | filter x | input_size {_TRANSPOSED} | The gradient of a convolution's input.
Conv2DBackpropFilter | x filter_size out_backprop | | The gradient of a convolution's filter.
MaxPool AvgPool | x | ksize strides padding data_format=NHWC | Pooling with SAME or VALID padding.
MaxPoolV3 AvgPoolV2 | x | ksize strides padding_mode=CALCULATED pads=[0,0,0,0] data_format=NCHW global_pooling=false
    ceil_mode=false | Pooling whose `pads` count when `padding_mode` is CALCULATED.
MaxPoolWithArgmaxV1 | x | ksize strides pads dilation=[1,1,1,1] ceil_mode=false
    | Max pooling that also gives where each maximum is. Each list is 1, height, width, 1 in any layout.
AdaptiveAvgPool2d | x | output_size | Averages the last two axes down to `output_size`.
Pooling | x | mode=0 global_pooling=false window=[1,1] stride=[1,1] pad=[0,0,0,0] ceil_mode=0 data_format=NCHW
    | Caffe's pooling. `ceil_mode` 0 rounds up, and 1 rounds down.
ResizeBilinearV2 | x size | dtype=0 | Gives an image another height and width, in the type `dtype`.
ResizeNearestNeighborV2 | x size | | Gives an image another height and width.
ResizeBilinearV2D ResizeNearestNeighborV2D | x | size | Gives an image another height and width.
{UNARY} | x | | Works on each element, and keeps the shape.
{PASSING} | x | | Passes its input on.
PRelu | x weight | | Scales negative elements by a trained weight.
ClipByValue ClipByValueV2 | x min max | | Limits each element to a range.
MaskedFill | x mask value | | Puts `value` where the mask holds. `x` and `mask` broadcast.
{ARITHMETIC} | x1 x2 | | Arithmetic on two tensors, which broadcast.
{LOGIC} | x1 x2 | | Compares or combines two tensors, which broadcast, into booleans.
SelectV2 | condition x1 x2 | | Picks from `x1` where the condition holds, and else from `x2`. All three broadcast.
Eltwise | x* | N? mode=1 | The product (mode 0), sum (1) or maximum (2) of tensors of one shape.
AddN | x* | N? | The sum of several tensors.
BiasAdd | x bias | data_format=NHWC | Adds one number to each channel.
SoftmaxV2 | x | axes=[-1] half_to_float=false | Normalises exponentials along `axes`.
LogSoftmaxV2 | x | axes=[-1] | The logarithm of a softmax along `axes`.
Cast | x | dst_type | Changes the element type. `dst_type` 0 is float32, 1 float16, 3 int32 and 9 int64.
AscendQuant | x | dst_type=2 | Scales and rounds to a narrow integer type.
AscendDequant | x deq_scale | dtype=0 | Scales integers back to floats.
AscendRequant | x req_scale | | Scales int32 down to int8.
TransData | src | src_format? dst_format? | Stores a tensor in another layout. The origin shape stays.
Aipp | images params? | | Image preprocessing. Its configuration may change size, layout and type.
BatchNorm | x scale offset mean? variance? | data_format=NHWC is_training=true
    | Normalises each channel, and also gives the batch's mean and variance.
BatchNormV3 | x weight bias running_mean running_var |
    | Normalises each channel, and also gives the running and the batch's statistics.
LayerNormV4 | x normalized_shape gamma? beta? |
    | Normalises as many last axes as `normalized_shape` has elements, and also gives their statistics.
BNInfer | x scale offset mean variance | | Normalises each channel with trained statistics.
BNInference | x mean variance momentum scale? offset? | | Caffe's normalisation with trained statistics.
MatMul MatMulV2 | x1 x2 bias? offset_w? | transpose_x1=false transpose_x2=false | The product of two matrices.
BatchMatMul BatchMatMulV2 | x1 x2 bias? offset_w? | adj_x1=false adj_x2=false
    | Matrix products whose leading axes broadcast.
FullyConnection | x w b? offset_w? | num_output transpose=false axis=1
    | Flattens everything from `axis` on into `num_output` features.
Shape | x | dtype=3 | The dims of a tensor, as a vector.
Size | x | dtype=3 | The number of elements.
Rank | x | | The number of axes.
Fill | dims value | | A tensor of one repeated element.
FillD | value | dims | A tensor of one repeated element.
Reshape | x shape | axis=0 num_axes=-1 allowzero=0 | Gives the elements another shape, in which one dim may be -1.
Flatten | x | axis=1 | A matrix: rows from the axes before `axis`, and columns from the others.
FlattenV2 | x | axis=1 end_axis=-1 | Makes one axis of those from `axis` to `end_axis`.
Squeeze | x | axis? | Drops axes of size 1.
Unsqueeze | x | axes | Inserts axes of size 1.
ExpandDims | x axis | | Inserts an axis of size 1.
Transpose | x perm | | Reorders the axes.
TransposeD | x | perm | Reorders the axes.
Tile | x multiples | | Repeats a tensor along each axis.
TileD | x | multiples | Repeats a tensor along each axis.
BroadcastTo | x shape | | Stretches a tensor to a shape.
BroadcastToD | x | shape | Stretches a tensor to a shape.
Pad MirrorPad | x paddings | | Adds elements before and after each axis.
PadV2 | x paddings constant_values | | Adds a value before and after each axis.
PadV3 | x paddings constant_values? | paddings_contiguous=true
    | Adds elements before and after each axis. Unless `paddings_contiguous`, all the befores come first.
PadD | x | paddings | Adds zeros before and after each axis.
ConcatV2 | x* concat_dim | N? | Joins tensors along the axis that the last input holds.
Concat | concat_dim x* | N? | Joins tensors along the axis that the first input holds.
ConcatD ConcatV2D | x* | concat_dim N? | Joins tensors along `concat_dim`.
Pack | x* | axis=0 N? | Stacks tensors along a new axis.
Unpack | x | num axis=0 | The slices along an axis.
Split | split_dim x | num_split | Cuts a tensor into equal parts.
SplitD | x | split_dim num_split | Cuts a tensor into equal parts.
SplitV | x size_splits split_dim | num_split | Cuts a tensor into parts of given sizes.
SplitVD | x | size_splits split_dim num_split | Cuts a tensor into parts of given sizes.
Slice | x offsets size | | A block of a tensor. A size of -1 runs to the end.
StridedSlice | x begin end strides | {_MASKS} | NumPy's slicing.
StridedSliceV2 | x begin end axes? strides? | {_MASKS} | NumPy's slicing along `axes`, by default the first ones.
Gather | x indices | batch_dims=0 | Picks slices along the first axis after `batch_dims`.
GatherV2 | x indices axis | batch_dims=0 | Picks slices along an axis.
GatherV2D | x indices | axis | Picks slices along an axis.
Unique | x | out_idx=3 | The distinct elements of a vector, and where each element is among them.
{REDUCTIONS} | x axes | keep_dims=false noop_with_empty_axes=true | Reduces the axes that an input holds.
{REDUCTIONS_D} | x | axes keep_dims=false noop_with_empty_axes=false | Reduces `axes`.
ArgMaxV2 ArgMin | x dimension | dtype=9 | The index of the greatest or least element along an axis.
"""


class Prototype(NamedTuple):
    inputs: tuple[str, ...]
    optional: frozenset[str]
    repeated: str | None
    attributes: dict[str, Any]  # the default of each, or None
    required: frozenset[str]
    doc: str


@cache
def _rows() -> dict[str, list[str]]:
    rows = (row.split("|") for row in re.sub(r"\n +", " ", _TABLE).strip().split("\n"))
    return {op: columns for ops, *columns in rows for op in ops.split()}


def operators() -> list[str]:
    return sorted(_rows())


def prototype(op: str) -> Prototype | None:
    return _parse(op) if op in _rows() else None


@cache
def _parse(op: str) -> Prototype:
    inputs, attributes, doc = (column.split() for column in _rows()[op])
    return Prototype(
        tuple(name.rstrip("?*") for name in inputs),
        frozenset(name[:-1] for name in inputs if name[-1] == "?"),
        next((name[:-1] for name in inputs if name[-1] == "*"), None),
        {name.rstrip("?"): _default(text) for name, _, text in (word.partition("=") for word in attributes)},
        frozenset(filter(str.isidentifier, attributes)),
        " ".join(doc),
    )


def _default(text: str) -> Any:
    if text.startswith("["):
        return tuple(map(int, text[1:-1].split(",")))
    if text.lstrip("-").isdecimal():
        return int(text)
    return {"": None, "true": True, "false": False}.get(text, text)


def show_value(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(show_value, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)
