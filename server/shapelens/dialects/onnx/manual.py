"""What hover and completion say of operators and their attributes."""

from __future__ import annotations

from shapelens.dialects.onnx import signatures
from shapelens.dialects.onnx.model import Operation, opset_key
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.resolve import opset_of
from shapelens.dialects.onnx.signatures import Parameter, Signature
from shapelens.graph.context import FileFacts
from shapelens.graph.spot import Word

# Our own lines for the common operators, which spare the import of onnx.
_OPERATORS = {
    "Add": "Adds element by element, with broadcasting.",
    "AveragePool": "The mean of each window over the spatial axes.",
    "BatchNormalization": "Normalises each channel by a stored mean and variance, then scales and shifts it.",
    "Cast": "Converts each element to the type whose number is `to`.",
    "Concat": "Joins tensors along `axis`. All their other dims must be equal.",
    "Constant": "The tensor written in its attribute.",
    "ConstantOfShape": "Repeats `value` to fill the shape that its input holds.",
    "Conv": "Slides filters of [M, C/group, kernel...] over [N, C, spatial...], giving M channels.",
    "ConvTranspose": "The transpose of a convolution, which enlarges. Its weights are [C, M/group, kernel...].",
    "Div": "Divides element by element, with broadcasting. Integers round toward zero.",
    "Expand": "Broadcasts a tensor against the shape that its second input holds.",
    "Flatten": "Makes a matrix: rows from the axes before `axis`, and columns from the rest.",
    "Gather": "Picks slices along `axis`, which gives way to the shape of the indices.",
    "Gemm": "alpha * A * B + beta * C on matrices, where A and B may be transposed first.",
    "GlobalAveragePool": "The mean over all spatial axes, which stay as 1.",
    "If": "The outputs of one of two graphs, which see the names around them.",
    "LayerNormalization": "Normalises over the axes from `axis` on, then scales and shifts.",
    "Loop": "Runs a graph until a count or a condition ends it, carrying some values and stacking others.",
    "MatMul": "The matrix product over the last two axes. Those before them broadcast.",
    "MaxPool": "The greatest element of each window over the spatial axes.",
    "Mul": "Multiplies element by element, with broadcasting.",
    "Pad": "Adds to each axis, or crops it. The pads are all begins, then all ends.",
    "ReduceMean": "The mean along `axes`, by default all of them.",
    "Relu": "max(x, 0) of each element.",
    "Reshape": "The same elements in another shape. One dim may be -1, and 0 copies the input's dim.",
    "Resize": "Resamples a tensor, by `scales` or to `sizes`.",
    "Shape": "A tensor's dims, as a vector of int64.",
    "Sigmoid": "1 / (1 + exp(-x)) of each element.",
    "Slice": "Takes from `starts` to `ends` along `axes`. Bounds are clamped as in Python.",
    "Softmax": "Exponentials along `axis`, scaled to add up to 1.",
    "Split": "Cuts a tensor along `axis`, into given or equal sizes.",
    "Squeeze": "Drops axes of size 1.",
    "Sub": "Subtracts element by element, with broadcasting.",
    "Transpose": "Reorders axes: output axis i is input axis perm[i].",
    "Unsqueeze": "Inserts axes of size 1, at positions that count in the output.",
    "Where": "Picks from X where the condition holds and from Y elsewhere, with broadcasting.",
}
_ATTRIBUTES = {
    "auto_pad": "NOTSET uses `pads`, and VALID none. SAME_UPPER and SAME_LOWER give ceil(size / stride).",
    "axes": "The axes to work on. A negative one counts from the end.",
    "axis": "The axis to work on. A negative one counts from the end.",
    "ceil_mode": "1 rounds the number of windows up.",
    "dilations": "The spacing of the kernel's taps, for each spatial axis.",
    "group": "Splits the channels into this many separate convolutions.",
    "keepdims": "1 keeps each reduced axis, with size 1.",
    "kernel_shape": "The window's size, for each spatial axis.",
    "output_padding": "Extra size at the end of each spatial axis of the output.",
    "pads": "The padding before each axis, then the padding after each.",
    "perm": "The input axis for each output axis.",
    "strides": "The step between windows, for each spatial axis.",
}
_SUFFIXES = {"": "", "?": "?", "*": "...", "~": "..."}


def _signature(domain: str, name: str, opset: int | None) -> Signature | None:
    newest = signatures.newest_opsets().get(domain, 1)
    return signatures.find(domain, name, opset or newest) or signatures.find(domain, name, newest)


def operator_word(name: str, facts: FileFacts) -> Word | None:
    for domain in signatures.newest_opsets():
        if signature := _signature(domain, name, facts.fact(opset_key(domain))):
            call = f"{name}({_listed(signature.inputs)}) -> {_listed(signature.outputs)}"
            summary = _OPERATORS.get(name) or _upstream(domain, name, signature.version)
            return Word(name, f"{call}, since opset {signature.version}", summary)
    return Word(name, "com.microsoft", "An operator of onnxruntime.") if rule.get(f"com.microsoft.{name}") else None


def _listed(parameters: tuple[Parameter, ...]) -> str:
    return ", ".join(parameter.name + _SUFFIXES[parameter.option] for parameter in parameters)


def _upstream(domain: str, name: str, version: int) -> str:
    """The first paragraph of onnx's own description."""
    from shapelens.dialects.onnx import installed

    schema = installed.schema(domain, name, version)
    return " ".join((schema.doc or "").strip().partition("\n\n")[0].split()) if schema else ""


def attribute_words(operation: Operation, facts: FileFacts) -> list[Word]:
    signature = _signature(operation.domain, operation.name, opset_of(operation, facts))
    if signature is None:
        return []
    words = []
    for name, (kind, required) in signature.attributes.items():
        default = signature.defaults.get(name)
        shown = list(default) if isinstance(default, tuple) else default
        detail = f"{kind}, required" if required else kind if default is None else f"{kind} = {shown}"
        words.append(Word(name, detail, _ATTRIBUTES.get(name, "")))
    return words
