"""The operators that a recipe can hold: their inputs and outputs, the field of their options, and what they do."""

from __future__ import annotations

from typing import NamedTuple

from shapelens.dialects.recipe.schema import SCHEMA
from shapelens.syntax.proto.schema import FieldType

MANY = 2**31

# Name, inputs, outputs, the options field less its "_options", and a description.
_TABLE = """
Abs 1 1 - The absolute value of each element.
Add 2 1 add Adds two tensors, with broadcasting.
AddN 2+ 1 - Adds tensors of one shape.
AddV2 2 1 - Adds two tensors, with broadcasting.
All 2 1 all Whether all elements along the axes in the second input are true.
ArgMax 2 1 argmax The index of the largest element along the axis in the second input.
ArgMin 2 1 argmin The index of the smallest element along the axis in the second input.
AveragePool2D 1 1 averagepool2d The mean of each window of an NHWC tensor.
BatchMatMul 2 1 batch_matmul Multiplies the matrices in the last two axes, and broadcasts the others.
BatchMatMulV2 2 1 batch_matmul Multiplies the matrices in the last two axes, and broadcasts the others.
BatchToSpaceND 3 1 - Moves blocks from the batch into the spatial axes. Inputs: data, block shape, crops.
BCQFullyConnected 5 1 bcq_fully_connected Multiplies by coded weights. Inputs: data, scales, bits, bias, clusters.
BCQGather 4 1 bcq_gather Picks from a binary-coded matrix. Inputs: scales, bits, indices, clusters.
BidirectionalSequenceLSTM 39-48 1-2 bidirectional_sequence_lstm An LSTM run forward and another run backward.
BroadcastTo 2 1 - Stretches a tensor to the shape in the second input.
Cast 1 1 cast Converts each element to the output's type.
Ceil 1 1 - Rounds each element up.
Concatenation 1+ 1 concatenation Joins tensors along an axis. Their other dims must be equal.
Conv2D 2-3 1 conv2d Convolves an NHWC tensor. Inputs: data, filter [out, height, width, in], optional bias.
Cos 1 1 - The cosine of each element.
CumSum 2 1 cumsum Running sums along the axis in the second input.
Densify 1 1 - Expands a sparse constant.
DepthToSpace 1 1 depth_to_space Moves channels into square blocks of pixels.
DepthwiseConv2D 2-3 1 depthwiseconv2d Convolves each channel alone. Inputs: data, filter [1, height, width, out], bias.
Dequantize 1 1 - Converts quantised or half-precision elements to float.
Div 2 1 div Divides, with broadcasting.
ELU 1 1 - x where x is positive, else exp(x) - 1.
Equal 2 1 - Whether elements are equal, with broadcasting.
Erf 1 1 - The error function of each element.
Exp 1 1 - e to the power of each element.
ExpandDims 2 1 - Inserts a dim of 1 at the axis in the second input.
FakeQuant 1 1 fakequant Rounds floats as quantising would.
Fill 2 1 - A tensor of one value. Inputs: dims, value.
Floor 1 1 - Rounds each element down.
FloorDiv 2 1 - Divides and rounds down, with broadcasting.
FloorMod 2 1 - The remainder with the divisor's sign, with broadcasting.
FullyConnected 2-3 1 fullyconnected Multiplies rows by a matrix. Inputs: data, weights [out, in], optional bias.
Gather 2 1 gather Picks slices along an axis by the indices in the second input.
GatherNd 2 1 - Picks slices by the coordinates in the last axis of the second input.
Gelu 1 1 gelu The Gaussian error linear unit.
Greater 2 1 - Whether the first is greater, with broadcasting.
GreaterEqual 2 1 - Whether the first is at least the second, with broadcasting.
GRU 6 1 gru A gated recurrent unit. Inputs: data, hidden weights and bias, input weights and bias, state.
HardSwish 1 1 - x * ReLU6(x + 3) / 6.
If 1+ 0+ if Runs one of two graphs on the inputs after the condition.
InstanceNorm 3 1 instance_norm Normalises each channel of each sample. Inputs: data, scale, offset.
L2Normalize 1 1 l2norm Scales the last axis to unit length.
L2Pool2D 1 1 l2pool2d The root mean square of each window of an NHWC tensor.
LeakyRelu 1 1 leaky_relu x where x is positive, else alpha * x.
Less 2 1 - Whether the first is less, with broadcasting.
LessEqual 2 1 - Whether the first is at most the second, with broadcasting.
LocalResponseNormalization 1 1 local_response_normalization Normalises by the neighbouring channels.
Log 1 1 - The natural logarithm of each element.
LogicalAnd 2 1 - Whether both are true, with broadcasting.
LogicalNot 1 1 - The opposite of each element.
LogicalOr 2 1 - Whether either is true, with broadcasting.
Logistic 1 1 - The sigmoid of each element.
LogSoftmax 1 1 - The logarithm of the softmax along the last axis.
MatMul 2 1 matmul Multiplies two matrices.
MatrixBandPart 3 1 - Zeroes all but a band of each matrix. Inputs: data, diagonals below, diagonals above.
MatrixDiag 1 1 - Makes a diagonal matrix of each vector.
MatrixSetDiag 2 1 - Replaces the diagonal of each matrix.
Maximum 2 1 - The larger of two, with broadcasting.
MaxPool2D 1 1 maxpool2d The largest element in each window of an NHWC tensor.
MaxPoolWithArgmax 1 2 max_pool_with_argmax The largest element in each window, and its index.
Mean 2 1 mean The mean along the axes in the second input.
Minimum 2 1 - The smaller of two, with broadcasting.
MirrorPad 2 1 mirrorpad Pads with a reflection. The second input has a row [before, after] for each axis.
Mul 2 1 mul Multiplies, with broadcasting.
Neg 1 1 - The negative of each element.
NonMaxSuppressionV4 5 2 - Picks boxes that do not overlap. Inputs: boxes, scores, count, two thresholds.
NonMaxSuppressionV5 6 3 - Picks boxes that do not overlap. Inputs: boxes, scores, count, two thresholds, sigma.
NotEqual 2 1 - Whether elements differ, with broadcasting.
OneHot 4 1 onehot Turns each index into a vector. Inputs: indices, depth, on value, off value.
Pack 1+ 1 pack Stacks tensors of one shape along a new axis.
Pad 2-3 1 - Pads with zeros. The second input has a row [before, after] for each axis.
PadV2 2-3 1 - Pads with a value. Inputs: data, a row [before, after] for each axis, value.
Pow 2 1 - Raises to a power, with broadcasting.
PRelu 2 1 - x where x is positive, else x times the second input.
Quantize 1 1 - Converts elements to the output's quantised type.
Range 3 1 - Evenly spaced numbers. Inputs: start, limit, step.
Rank 1 1 - The number of axes.
ReduceAny 2 1 reduce_any Whether any element along the axes in the second input is true.
ReduceMax 2 1 reduce_max The largest element along the axes in the second input.
ReduceMin 2 1 reduce_min The smallest element along the axes in the second input.
ReduceProd 2 1 reduce_prod The product along the axes in the second input.
ReLU 1 1 - max(x, 0).
ReLU0To1 1 1 - Clips each element to [0, 1].
ReLU6 1 1 - Clips each element to [0, 6].
ReLUN1To1 1 1 - Clips each element to [-1, 1].
Reshape 1-2 1 reshape The same elements in the shape that the second input, or else new_shape, gives.
ResizeBilinear 2 1 resize_bilinear Interpolates an NHWC tensor to the [height, width] in the second input.
ResizeNearestNeighbor 2 1 resize_nearest_neighbor Resamples an NHWC tensor to the [height, width] in the second input.
ReverseSequence 2 1 reverse_sequence Reverses the start of each sequence. Inputs: data, lengths.
ReverseV2 2 1 - Reverses the axes in the second input.
RmsNorm 2 1 rms_norm Divides the last axis by its root mean square. Inputs: data, scale.
RoPE 3 1 rope Rotary position embedding. Inputs: data, sines, cosines.
Round 1 1 - Rounds each element to the nearest integer.
Rsqrt 1 1 - 1 / sqrt(x).
ScatterNd 3 1 - Writes slices into zeros. Inputs: coordinates, slices, shape.
SegmentSum 2 1 - Sums the rows that have the same number in the second input.
Select 3 1 - Chooses between two tensors of one shape. Inputs: condition, if true, if false.
SelectV2 3 1 - Chooses between two tensors, with broadcasting. Inputs: condition, if true, if false.
Shape 1 1 shape The dims, as a vector.
Sin 1 1 - The sine of each element.
Slice 3 1 - A box out of a tensor. Inputs: data, begins, sizes (-1 runs to the end).
Softmax 1 1 softmax Turns the last axis into probabilities.
SpaceToBatchND 3 1 - Moves blocks from the spatial axes into the batch. Inputs: data, block shape, pads.
SpaceToDepth 1 1 space_to_depth Moves square blocks of pixels into channels.
SparseToDense 4 1 sparse_to_dense Writes values into a filled tensor. Inputs: coordinates, shape, values, default.
Split 2 1+ split Cuts a tensor into equal parts. Inputs: axis, data.
SplitV 3 1+ split_v Cuts a tensor into parts. Inputs: data, sizes, axis.
Sqrt 1 1 - The square root of each element.
Square 1 1 - The square of each element.
SquaredDifference 2 1 - The square of the difference, with broadcasting.
Squeeze 1 1 squeeze Drops dims of 1.
StridedSlice 4 1 strided_slice Indexes as NumPy does. Inputs: data, begins, ends, strides.
Sub 2 1 sub Subtracts, with broadcasting.
Sum 2 1 sum The sum along the axes in the second input.
SVDF 5 1 svdf A low-rank filter over time. Inputs: data, feature weights, time weights, bias, state.
Tanh 1 1 - The hyperbolic tangent of each element.
Tile 2 1 - Repeats each axis as often as the second input says.
TopKV2 2 2 - The k largest elements of the last axis, and their indices.
Transpose 2 1 - Puts the axes in the order of the second input.
TransposeConv 3-4 1 transpose_conv Upsamples. Inputs: output shape, filter [out, height, width, in], data, bias.
UnidirectionalSequenceLSTM 20-24 1 unidirectional_sequence_lstm An LSTM over a sequence.
Unique 1 2 unique The distinct elements of a vector, and where each element is among them.
Unpack 1 1+ unpack The slices along an axis, each as an output.
Where 1 1 - The coordinates of the true elements.
While 0+ 0+ while Runs a body graph for as long as a condition graph gives true.
ZerosLike 1 1 - Zeros in the input's shape.
"""

# The custom operators that tflchef knows. BroadcastTo is a builtin too.
CUSTOM = frozenset(
    {"AddV2", "All", "BatchMatMulV2", "BroadcastTo", "Erf", "MatMul", "MatrixBandPart", "MaxPoolWithArgmax"}
)


class Operator(NamedTuple):
    inputs: range
    outputs: range
    options: str | None  # the operation's field
    doc: str

    @property
    def fields(self) -> dict[str, FieldType]:
        """Those of its options."""
        return SCHEMA.message("Operation").inner(self.options or "").fields


def _counts(text: str) -> range:
    least, _, most = text.rstrip("+").partition("-")
    return range(int(least), MANY if text.endswith("+") else int(most or least) + 1)


def _row(line: str) -> tuple[str, Operator]:
    name, inputs, outputs, options, doc = line.split(" ", 4)
    return name, Operator(_counts(inputs), _counts(outputs), None if options == "-" else f"{options}_options", doc)


OPERATORS = dict(map(_row, _TABLE.strip().split("\n")))
