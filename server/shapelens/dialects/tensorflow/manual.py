"""Words about operators and attributes, for hovers and completion."""

from __future__ import annotations

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.attributes import field_of, spelled
from shapelens.dialects.tensorflow.facts import function_key
from shapelens.dialects.tensorflow.opdefs import Arg, AttrDef, OpDef
from shapelens.graph.context import FileFacts
from shapelens.graph.spot import Word

_OPERATORS = {
    "Add AddV2 Sub Mul Div RealDiv FloorDiv Maximum Minimum Pow": "Arithmetic on two tensors, which broadcast.",
    "AddN": "Sums tensors of one shape. It does not broadcast.",
    "ArgMax ArgMin": "The position of the extreme along an axis, which is dropped.",
    "Assign AssignVariableOp": "Gives a variable a value of its own shape.",
    "AvgPool AvgPool3D": "The mean of each window.",
    "BatchMatMul": "Multiplies the last two axes. The leading ones must be equal.",
    "BatchMatMulV2 BatchMatMulV3": "Multiplies the last two axes. The leading ones broadcast.",
    "BatchToSpaceND": "Moves blocks from the batch back into the spatial axes, and crops them.",
    "BiasAdd": "Adds a vector with one element a channel.",
    "BroadcastTo": "Stretches a tensor to a shape.",
    "Case StatelessCase": "Calls the function that an index picks.",
    "Cast": "Converts the elements from SrcT to DstT.",
    "Concat": "Joins tensors along the axis that its first input gives.",
    "ConcatV2": "Joins N tensors along the axis that its last input gives.",
    "Const": "A tensor that is written in the file.",
    "Conv2D Conv3D": "Convolves with a filter of spatial sizes, input channels and output channels. "
    "An input with a multiple of the filter's channels makes groups.",
    "Conv2DBackpropInput Conv3DBackpropInputV2": "A transposed convolution. The first input gives the result's shape.",
    "DepthToSpace SpaceToDepth": "Trades channels for square blocks of pixels, or the reverse.",
    "DepthwiseConv2dNative": "Convolves each channel by itself. The filter's last size multiplies the channels.",
    "Einsum": "Multiplies and sums along the axes that an equation names.",
    "Enter": "Brings a tensor into a loop. Unless it is constant there, its shape becomes unknown.",
    "Exit NextIteration LoopCond": "Part of a TF1 loop.",
    "ExpandDims": "Inserts an axis of size 1.",
    "Fill": "A tensor of type T with the given dims, and one value everywhere.",
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3": "Normalises, scales and shifts each channel.",
    "Gather GatherV2 ResourceGather": "Picks slices along an axis, which the shape of the indices replaces.",
    "GatherNd": "Picks slices by the coordinates in the last axis of the indices.",
    "Identity IdentityN StopGradient": "Hands its input on unchanged.",
    "If StatelessIf": "Calls one of two functions.",
    "MatMul": "Multiplies two matrices, either of which may be transposed first.",
    "MaxPool MaxPoolV2 MaxPool3D": "The maximum of each window.",
    "Merge": "Gives whichever input arrives, and its position. Sizes that differ become unknown.",
    "NoOp": "Does nothing. It gathers control inputs.",
    "OneHot": "Adds an axis in which each index is marked.",
    "Pack": "Stacks N tensors of one shape along a new axis.",
    "Pad PadV2 MirrorPad": "Adds to both ends of each axis. The amounts are a matrix with a row an axis.",
    "PartitionedCall StatefulPartitionedCall": "Calls the function f.",
    "Placeholder": "An input of the graph, fed when it runs.",
    "PlaceholderWithDefault": "An input of the graph that need not be fed.",
    "Range": "Numbers from start, in steps of delta, up to but without limit.",
    "ReadVariableOp": "The value of the variable behind a handle.",
    "Relu Relu6 LeakyRelu Elu Selu Sigmoid Tanh Softplus": "An activation. The shape stays.",
    "Reshape": "The same elements in another shape. One size may be -1 for the rest; 0 is a size of zero.",
    "ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea": "Scales NHWC images to a height and a width.",
    "Select": "Chooses between two tensors of one shape, by element or by row.",
    "SelectV2": "Chooses between two tensors by element. All three inputs broadcast.",
    "Shape ShapeN": "The sizes of a tensor, as a vector.",
    "Slice": "A block that starts at begin. A size of -1 runs to the end.",
    "Softmax LogSoftmax": "Normalises along the last axis.",
    "SpaceToBatchND": "Pads the spatial axes, and moves blocks of them into the batch.",
    "Split": "Cuts its second input into equal parts, along the axis that its first gives.",
    "SplitV": "Cuts a tensor into parts of given sizes. One may be -1 for the rest.",
    "Squeeze": "Drops the listed axes of size 1, or all of them.",
    "StridedSlice": "NumPy's indexing. Each mask has a bit for each position of begin.",
    "Sum Mean Prod Min Max All Any": "Reduces the axes that its second input lists.",
    "Switch": "Sends its input to output 1 if the predicate is true, and else to output 0.",
    "Tile": "Repeats a tensor along each axis.",
    "Transpose": "Reorders the axes: output axis i is input axis perm[i].",
    "Unpack": "Takes a tensor apart along an axis, into num slices.",
    "VarHandleOp": "A handle to a variable. It is a scalar that carries the variable's type and shape.",
    "Variable VariableV2": "A TF1 variable. Its output is a reference that Assign can write to.",
    "While StatelessWhile": "Calls body for as long as cond holds.",
}
_ATTRIBUTES = {
    "N": "How many tensors the list of inputs has.",
    "T": "The element type. It must be written: it is not taken from the inputs.",
    "data_format": "The order of the axes. strides, ksize, dilations and explicit_paddings follow it.",
    "dilations": "The gap between the filter's taps on each axis, in the order of data_format.",
    "explicit_paddings": 'Before and after each axis, in the order of data_format. Only with padding "EXPLICIT".',
    "keep_dims": "Reduced axes stay, with size 1.",
    "ksize": "The window's size on each axis, in the order of data_format.",
    "output_shapes": "A shape for each output.",
    "padding": "SAME gives ceil(size / stride); VALID adds nothing.",
    "strides": "The window's step on each axis, in the order of data_format.",
}


def _definition(op: str, facts: FileFacts) -> OpDef | None:
    function = facts.fact(function_key(op))
    return opdefs.lookup(op) or (function.data if function else None)


def _arguments(args: tuple[Arg, ...]) -> str:
    return ", ".join(f"{arg.name}: {arg.number + ' * ' if arg.number else ''}{arg.type}" for arg in args)


def operator_word(op: str, facts: FileFacts) -> Word | None:
    definition = _definition(op, facts)
    if definition is None:
        return None
    doc = next((text for names, text in _OPERATORS.items() if op in names.split()), "")
    return Word(op, f"({_arguments(definition.inputs)}) -> ({_arguments(definition.outputs)})", doc)


def _detail(spec: AttrDef) -> str:
    field = field_of(spec.kind)
    written = f"list {{ {field} }}" if spec.kind.startswith("list") else field
    return f"{spec.kind} in '{written}'" + ("" if spec.required else f" = {spelled(spec.default, spec.kind)}")


def attribute_words(op: str, facts: FileFacts) -> list[Word]:
    definition = _definition(op, facts)
    words = []
    for name, spec in definition.attrs.items() if definition else ():
        choices = f"One of {', '.join(spelled(word, spec.kind) for word in spec.allowed)}." if spec.allowed else ""
        words.append(Word(name, _detail(spec), f"{_ATTRIBUTES.get(name, '')} {choices}".strip()))
    return words
