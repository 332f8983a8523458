"""Slices, gathers, scatters and selections."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.shapes import picking, slicing
from shapelens.shapes.axes import resized
from shapelens.shapes.checks import blank, normalise_axes
from shapelens.shapes.compare import shapes_differ, unequal_shapes
from shapelens.shapes.dims import Dim, add, less, maximum, mod, product
from shapelens.shapes.failure import OP, Failure, Operand, Side, operand
from shapelens.shapes.positions import is_positional
from shapelens.shapes.requirements import below, is_proving, looks_up, unstated
from shapelens.shapes.simplify import ENDLESS
from shapelens.shapes.tensor import Tensor, show_shape
from shapelens.shapes.values import dims_of, ints, small_shape, strides_of, with_value


@rule("Slice")
def slice_(op: Op) -> Tensor:
    x, starts, ends, axes = op[0], op.listed("starts", 1), op.listed("ends", 2), op.listed("axes", 3)
    for index in range(1, len(op.inputs)):
        op.ranked(index, 1)
    every = range(x.rank or 0)
    if not starts or not ends or (axes and axes.ints is None):
        return blank(x, every)
    chosen = axes.ints if axes else None
    if starts.dims is None or ends.dims is None:
        return blank(x, every if chosen is None or x.rank is None else normalise_axes(chosen, x.rank, source=3))
    steps = (dims_of(op[4]) or (None,) * len(starts.dims)) if op.given(4) else None
    source = (axes or starts).source
    y = slicing.slice_axes(x, starts.dims, ends.dims, chosen, steps, source=source, steps_source=4)
    cuts = map(slicing.Cut, starts.dims, ends.dims, steps or ())
    for axis, cut in zip(chosen or every, cuts, strict=False) if x.shape else ():
        if less(cut.step, 0):
            axis %= len(every)
            size = _backwards(op, axis, cut)
            y = y if size == y.dim(axis) else resized(y, axis, size)
    return y


def _backwards(op: Op, axis: int, cut: slicing.Cut) -> Dim:
    """Unlike in Python, a start before the first element is moved onto it."""
    size, start = op[0].dim(axis), cut.start
    from_end = less(start, 0, least=1)
    if from_end is None:
        return None
    if from_end and start != -1:
        start = maximum(add(size, start), 0)
    inferred = slicing.slice_size(size, start, cut.stop, cut.step)
    if cut.stop not in (ENDLESS, slicing.END):
        return inferred
    # onnxruntime reads the largest integer as "to the end" in either direction.
    return op.disputed(f"axis {axis}", inferred, slicing.slice_size(size, start, -slicing.END, cut.step))


@rule("Gather")
def gather(op: Op) -> Tensor:
    return slicing.gather(op[0], op[1], op.axis(None))


@rule("GatherND")
def gather_nd(op: Op) -> Tensor:
    x, picks, shared = op[0], op[1], op.integer("batch_dims")
    if x.shape and picks.shape and shared > 0:
        batch = x.shape[:shared]
        if shapes_differ(batch, picks.shape[:shared]) and mod(product(picks.shape[:-1]), product(batch)) == 0:
            found = f"{operand(0)} is {show_shape(x.shape)} and {operand(1)} is {show_shape(picks.shape)}"
            message = f"{OP} should have equal batch dims, but {found}; onnxruntime deals the indices out evenly"
            op.warn(Failure("shape-mismatch", message, input=1))
            x = blank(x, range(shared))
        elif is_proving() and batch != picks.shape[:shared]:
            unstated(*batch, *picks.shape[:shared])
            x = blank(x, range(shared))
    y = slicing.gather_nd(x, picks, shared)
    _check_coordinates(op, shared, y)
    return y


def _check_coordinates(op: Op, first: int, y: Tensor) -> None:
    """The last axis of the indices runs over the data's axes from `first` on."""
    depth = op[1].dim(-1)
    if isinstance(depth, int) and op[1].value:
        for position, index in enumerate(dims_of(op[1]) or ()):
            slicing.check_index(op[0], first + position % depth, index, (0, 1), [y])
    elif depth == 1:
        slicing.check_bounds(op[0], first, op[1], (0, 1), [y])
    else:
        for size in (op[0].shape or ())[first:][: depth if isinstance(depth, int) else None]:
            looks_up(size, unchecked=is_positional(op[1]))


def _element_indices(op: Op) -> Tensor:
    """Indices with the rank of the data, and no larger than it off the axis."""
    x = op.ranked(0, min=1)
    picks = op.ranked(1, x.rank)
    axis = op.axis(picks.rank)
    for other in range(x.rank or 0):
        if other != axis and below(x.dim(other), picks.dim(other)):
            raise op.misshapen(1, f"indices within {show_shape(x.shape)} off axis {axis}", (), Side(0, other))
    for index in (dims_of(picks) or ()) if picks.value else ():
        slicing.check_index(x, axis, index, (0, 1))
    slicing.check_bounds(x, axis, picks, (0, 1))
    return picks


@rule("GatherElements")
def gather_elements(op: Op) -> Tensor:
    picks = _element_indices(op)
    return slicing.gather(op[0], picks) if picks.rank == 1 == op[0].rank else Tensor(None, picks.shape)


@rule("Scatter", "ScatterElements")
def scatter_elements(op: Op) -> Tensor:
    picks = _element_indices(op)
    if unequal_shapes(picks.shape, op[2].shape):
        raise op.misshapen(2, f"updates shaped like the indices, {show_shape(picks.shape)}", [op[0].plain()], Side(1))
    return op[0].plain()


@rule("ScatterND")
def scatter_nd(op: Op) -> Tensor:
    x, updates = op[0], op[2]
    needed = slicing.gather_nd(x.plain(), op[1]).shape
    unstated(op[1].dim(-1))
    if unequal_shapes(needed, updates.shape):
        raise op.misshapen(2, f"updates of {show_shape(needed)}", [x.plain()], Side(0), Side(1))
    _check_coordinates(op, 0, x.plain())
    shape, points = small_shape(x.shape), ints(op[1])
    if not (shape and points and x.value and updates.value) or op.text("reduction", "none") != "none":
        return x.plain()
    if op[1].dim(-1) != len(shape):
        return x.plain()
    value, strides = list(x.value), strides_of(shape)
    for row, update in enumerate(updates.value):
        point = points[row * len(shape) : (row + 1) * len(shape)]
        value[sum(i % size * stride for i, size, stride in zip(point, shape, strides, strict=True))] = update
    return with_value(x, value)


@rule("TopK")
def top_k(op: Op) -> list[Tensor]:
    x = op[0]
    axis = op.axis(x.rank)
    op.ranked(1, 1)
    op.require_single(1)
    source: Operand = "k" if op.version < 10 else 1
    k = op.number(source)
    y = picking.top_k(x, k, source, axis)
    if k is None:
        y = resized(x, axis, op.open_size(axis))
    return [y, y]


def _count_true(op: Op, x: Tensor) -> Dim:
    known = x.value is not None and all(isinstance(element, int | float) for element in x.value)
    return sum(map(bool, x.value or ())) if known else op.open_size()


@rule("NonZero")
def non_zero(op: Op) -> Tensor:
    x = op[0]
    y = Tensor("int64", (x.rank or None, _count_true(op, x)))
    return with_value(y, [i for i, element in enumerate(x.value) if element]) if x.value and x.rank == 1 else y


@rule("Compress")
def compress(op: Op) -> Tensor:
    x, condition = op[0], op[1]
    axis = op.axis(x.rank) if op.has("axis") else None
    fits = less(x.size if axis is None else x.dim(axis), condition.size) is False
    count = _count_true(op, condition if fits else condition.plain())
    return x.with_shape((count,)) if axis is None else resized(x, axis, count)


@rule("Unique")
def unique(op: Op) -> list[Tensor]:
    x, count = op[0], op.open_size()
    if op.has("axis"):
        axis = op.axis(x.rank)
        y, length = resized(x, axis, count), x.dim(axis)
    else:
        y, length = x.with_shape((count,)), x.size
    return [y, *(Tensor("int64", (size,)) for size in (count, length, count))]
