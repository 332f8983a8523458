"""Holds a layer's weights to those of a .caffemodel, as Net::CopyTrainedLayersFrom does (net.cpp).

To the engine a mismatch is always an error, so that it is traced and mended like one. `graded` has the last word.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import isqrt, prod

from shapelens.dialects.caffe.catalog import TYPES
from shapelens.dialects.caffe.layer import Layer
from shapelens.graph.context import FileFacts, Outside
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.trained import Blob
from shapelens.graph.uses import WeightUse
from shapelens.shapes.failure import Failure, Side, operand
from shapelens.shapes.requirements import is_proving, unequal
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.text.wording import counted

MISMATCH, UNREADABLE = "weights-mismatch", "unreadable-weights"


def check_trained(op: Layer, *, counted_all: bool) -> None:
    """Unless `counted_all`, the layer may have more weights than its rule noted."""
    file = op.trained
    if file is None or not op.learned:
        return
    if file.error:
        message = f"The weights in {file.name} are not checked: {file.error}"
        op.context.report(Failure(UNREADABLE, message, severity="information", once=True))
    elif op.blobs is None:
        if not any(weight.key for weight in op.learned) and "blobs" not in op.node.data:
            message = f"{file.name} has no layer '{op.node.name}', so Caffe leaves these weights as they are filled"
            op.context.report(Failure("untrained-layer", message, severity="hint"))
    else:
        failure = _mismatch(op, file.name, op.blobs, counted_all)
        # What fails at every size is no requirement, and weights that nobody asked for must not end a proof.
        if failure and (not is_proving() or op.context.fact(Outside.WEIGHTS)):
            op.context.report(failure)


def graded(diagnostic: Diagnostic, facts: FileFacts) -> Diagnostic:
    """Weights that were only found beside the net may be another version's."""
    if facts.fact(Outside.WEIGHTS):
        return diagnostic._replace(severity="error")
    return diagnostic._replace(severity="warning") if diagnostic.code == MISMATCH else diagnostic


def _mismatch(op: Layer, file: str, blobs: Sequence[Blob], counted_all: bool) -> Failure | None:
    name, is_stock = op.node.name, op.name in TYPES and TYPES[op.name].stock
    if len(blobs) != len(op.learned) and is_stock and counted_all:
        names = ", ".join(weight.name for weight in op.learned)
        message = f"'{name}' needs {counted(len(op.learned), 'blob')} ({names}), but {file} has {len(blobs)} for it"
        return Failure(MISMATCH, message, attribute="bias_term")
    for weight, blob in zip(op.learned, blobs, strict=False):
        shape, trained = weight.shape, weight.trained
        if shape is None or trained is None or (len(shape) != len(trained) and not is_stock):
            continue
        axes = [axis for axis, pair in enumerate(zip(shape, trained, strict=False)) if unequal(*pair)]
        if axes or len(shape) != len(trained):
            found = show_shape(tuple(blob.dims or ()))
            message = f"'{name}' needs its {weight.name} to be {show_shape(shape)}, but {file} has {found}"
            if len(shape) != len(trained):
                return Failure(MISMATCH, message)
            return _blamed(op, message, weight, axes[0])
    return None


def _blamed(op: Layer, message: str, weight: WeightUse, axis: int) -> Failure:
    """Marks the field or the bottom that decides an axis of the weight."""
    shape, trained = weight.shape or (), weight.trained or ()
    ours, theirs = shape[axis], trained[axis]
    sizes = [(ours, theirs)] if isinstance(ours, int) and isinstance(theirs, int) else []
    is_turned = op.name.startswith(("Deconvolution", "Embed")) or (op.name == "InnerProduct" and op.flag("transpose"))
    if op.has("num_output") and op.name != "ConvolutionDepthwise" and axis == int(is_turned and len(shape) > 1):
        gates = 4 if op.name == "LSTM" else 1
        return Failure(MISMATCH, message, attribute="num_output", sizes=[(a // gates, b // gates) for a, b in sizes])
    if "convolution" in op.name.lower() and axis > 1:
        return Failure(MISMATCH, message, attribute="kernel", sizes=sizes)
    if op.name == "Embed" or not op.inputs:
        return Failure(MISMATCH, message, attribute="input_dim", sizes=sizes)
    x = op[0].shape or ()
    if op.name == "InnerProduct" and len(x) > 2 and sizes:
        start = op.integer("axis") % len(x)
        sides, flat = _flattened(x, start, sizes[0][1])
        message += f": {operand(0)} gives {' x '.join(map(str, x[start:]))} features"
        return Failure(MISMATCH, message, input=0, sides=sides, sizes=flat + sizes)
    source = next((index for index, dim in enumerate(x) if index and dim == ours), 1)
    channels = op[0].dim(source)
    if isinstance(channels, int):  # a filter sees only its group's share
        sizes = [(channels, b * channels // a) for a, b in sizes if a]
    return Failure(MISMATCH, message, input=0, sides=[Side(0, source)], sizes=sizes)


def _flattened(x: Shape, start: int, wanted: int) -> tuple[list[Side], list[tuple[int, int]]]:
    """The axes that might make up so many features, the last first, each with its size and the one that would."""
    dims = {axis: dim for axis, dim in enumerate(x) if axis >= start and isinstance(dim, int) and dim > 0}
    total, last = prod(dims.values()), len(x) - 1
    found = {axis: wanted * dim // total for axis, dim in dims.items() if wanted * dim % total == 0}
    if last in dims and last - 1 in dims:
        area, rest = divmod(wanted * dims[last] * dims[last - 1], total)
        if not rest and isqrt(area) ** 2 == area:
            found[last - 1] = found[last] = isqrt(area)
    axes = sorted(found or dims, reverse=True)
    if last - 1 in axes and last in axes:
        axes.remove(last)  # height and width have one history
    return [Side(0, axis) for axis in axes], [(dims[axis], size) for axis, size in found.items()]
