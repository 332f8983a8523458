"""Slices and gathers. A bound of None is unknown; an open end is END, or -END when stepping down."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shapelens.shapes.checks import limit_rank, normalise_axes, normalise_axis, require_dim, require_rank
from shapelens.shapes.dims import Dim, add, ceildiv, less, maximum, minimum, show, sub
from shapelens.shapes.elements import as_dim
from shapelens.shapes.failure import OP, Failure, Operand, Side, operand, refused
from shapelens.shapes.layout import sized
from shapelens.shapes.positions import as_ramp, counting, element_at
from shapelens.shapes.requirements import Comparison, below, breaks, is_proving, looks_up, may_fall_below
from shapelens.shapes.simplify import ENDLESS
from shapelens.shapes.tensor import Element, Shape, Tensor
from shapelens.shapes.values import dims_of, ints, scalar, small_shape, strides_of, take, with_value

END = 2**63 - 1
MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")  # of `strided_slice`


class Cut(NamedTuple):
    start: Dim = 0
    stop: Dim = END
    step: Dim = 1


_WHOLE = Cut()


def slice_size(size: Dim, start: Dim, stop: Dim, step: Dim = 1) -> Dim:
    """The length of `[start:stop:step]`, clamped as in Python."""
    if not isinstance(step, int) or step == 0:
        return None
    if isinstance(size, int) and isinstance(start, int) and isinstance(stop, int):
        first, last, _ = slice(start, stop, step).indices(max(size, 0))
        return max(-((first - last) // step), 0)
    if start is not None and start == stop:
        return 0
    floor, ceiling = (0, size) if step > 0 else (-1, sub(size, 1))
    low, high = (_resolve(bound, size, floor, ceiling) for bound in ((start, stop) if step > 0 else (stop, start)))
    # min(high, ceiling) - max(low, floor), spread out so that each difference can cancel.
    span = minimum(minimum(sub(high, low), sub(high, floor)), minimum(sub(ceiling, low), size))
    return maximum(ceildiv(span, abs(step)), 0)


def _resolve(bound: Dim, size: Dim, floor: Dim, ceiling: Dim) -> Dim:
    if isinstance(bound, int) and abs(bound) >= ENDLESS:
        return ceiling if bound > 0 else floor
    return _from_start(bound, size)


def _from_start(index: Dim, size: Dim) -> Dim:
    negative = less(index, 0, least=1)
    if negative is None and is_proving() and not may_fall_below(index, 0):
        return index
    return None if negative is None else add(index, size) if negative else index


def _cut_positions(x: Tensor, cuts: Sequence[Cut], result: Tensor) -> Tensor:
    if x.ramp is None or result.rank != x.rank:
        return result
    axis, step = x.ramp
    size, (start, _, stride) = x.dim(axis), cuts[axis]
    if not isinstance(stride, int) or stride < 1:
        return result
    return counting(result, axis, element_at(x, maximum(_resolve(start, size, 0, size), 0)), step * stride)


def _cut(x: Tensor, cuts: Sequence[Cut], result: Tensor) -> Tensor:
    """`result` with the elements that one cut an axis leaves of `x`."""
    if x.bounds:
        return _cut_positions(x, cuts, result)
    shape = None if x.value is None else small_shape(x.shape)
    if shape is None or not all(isinstance(number, int) for cut in cuts for number in cut):
        return result
    picks: list[slice] = [slice(cut.start, cut.stop, cut.step) for cut in cuts]
    return take(x, (range(size)[pick] for size, pick in zip(shape, picks, strict=True)), result)


def slice_axes(
    x: Tensor,
    starts: Shape,
    stops: Shape,
    axes: Sequence[int] | None = None,
    steps: Shape | None = None,
    *,
    source: Operand | None = None,
    steps_source: int | None = None,
) -> Tensor:
    """Slices `axes`, by default the first ones. `source` holds them."""
    axes = range(len(starts)) if axes is None else axes
    steps = (1,) * len(starts) if steps is None else steps
    for what, count in (("ends", len(stops)), ("axes", len(axes)), ("steps", len(steps))):
        if count != len(starts):
            message = f"{OP} needs as many {what} as starts, but has {count} and {len(starts)}"
            raise refused(message, source)
    if 0 in steps:
        raise refused(f"{OP} needs steps other than 0", steps_source)
    if x.shape is None:
        return Tensor(x.dtype)
    shape, cuts = list(x.shape), [_WHOLE] * len(x.shape)
    for i, axis in enumerate(normalise_axes(axes, len(shape), source=source)):
        cuts[axis] = Cut(starts[i], stops[i], steps[i])
        shape[axis] = slice_size(shape[axis], *cuts[axis])
    return _cut(x, cuts, x.with_shape(tuple(shape)))


def slice_by_size(x: Tensor, begins: Shape, sizes: Shape) -> Tensor:
    """TensorFlow's Slice: nothing is clamped, and a size of -1 runs to the end."""
    data, begin_input, size_input = 0, 1, 2
    if len(begins) != len(sizes):
        message = f"{OP} needs as many sizes as begins, but has {len(sizes)} and {len(begins)}"
        raise refused(message, size_input)
    limit_rank(len(sizes), source=size_input)
    dims = require_rank(x, len(sizes), input=data).shape or ()
    shape = tuple([sub(d, b) if n == -1 else n for d, b, n in zip(dims, begins, sizes, strict=True)])
    for axis, (dim, begin, size) in enumerate(zip(dims, begins, sizes, strict=True)):
        if below(begin, 0):
            raise refused(f"{OP} needs begins of at least 0, but one is {show(begin)}", begin_input)
        if less(size, -1):
            raise refused(f"{OP} needs sizes of at least -1, but one is {show(size)}", size_input)
        reach = begin if size == -1 else add(begin, size)
        if below(dim, reach):
            message = f"{OP} needs {sized(x, axis, show(reach))} or more, but {operand(data)} has {show(dim)}"
            likely = [x.with_shape(tuple(None if less(n, 0) else n for n in shape))]
            raise Failure("shape-mismatch", message, input=size_input, sides=[Side(data, axis)], likely=likely)
    return _cut(x, [Cut(b, add(b, n)) for b, n in zip(begins, shape, strict=True)], x.with_shape(shape))


def strided_slice(
    x: Tensor,
    begin: Shape,
    end: Shape,
    strides: Shape,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    indices: Sequence[int] = (0, 1, 2, 3),
) -> Tensor:
    """NumPy's indexing as TensorFlow encodes it. In one position an ellipsis beats a new axis, which beats a shrink."""
    count = len(begin)
    if len(end) != count or len(strides) != count:
        message = (
            f"{OP} needs begin, end and strides of one length, but they have {count}, {len(end)} and {len(strides)}"
        )
        raise refused(message, indices[2 if len(end) != count else 3])
    if ellipsis_mask & (ellipsis_mask - 1):
        raise refused(f"{OP} needs at most one ellipsis, but the mask is {ellipsis_mask}", "ellipsis_mask")
    if x.shape is None:
        return Tensor(x.dtype)
    used = sum(not (ellipsis_mask | new_axis_mask) >> i & 1 for i in range(count))
    require_rank(x, min=used, input=indices[0])
    shape: list[Dim] = []
    cuts: list[Cut] = []
    for i, (start, stop, step) in enumerate(zip(begin, end, strides, strict=True)):
        axis = len(cuts)
        if ellipsis_mask >> i & 1:
            shape += x.shape[axis : axis + len(x.shape) - used]
            cuts += [_WHOLE] * (len(x.shape) - used)
        elif new_axis_mask >> i & 1:
            shape.append(1)
        elif step == 0:
            raise refused(f"{OP} needs strides other than 0", indices[3])
        elif shrink_axis_mask >> i & 1:
            if less(step, 0):
                raise refused(f"{OP} needs a positive stride for an index, not {show(step)}", indices[3])
            check_index(x, axis, start, indices)
            cuts.append(Cut(start, END if start == -1 else add(start, 1)))
        else:
            far = -END if less(step, 0) else END
            cuts.append(Cut(-far if begin_mask >> i & 1 else start, far if end_mask >> i & 1 else stop, step))
            shape.append(slice_size(x.shape[axis], *cuts[-1]))
    shape += x.shape[len(cuts) :]
    cuts += [_WHOLE] * (len(x.shape) - len(cuts))
    limit_rank(len(shape))
    if x.bounds and (new_axis_mask or shrink_axis_mask):
        x = x.plain()
    return _cut(x, cuts, Tensor(x.dtype, tuple(shape), None if new_axis_mask or shrink_axis_mask else x.layout))


def check_index(x: Tensor, axis: int, index: Dim, inputs: Sequence[int], likely: Sequence[Tensor] = ()) -> None:
    size = x.dim(axis)
    if below(size, add(index, 1)) or below(add(index, size), 0):
        found = f"it is {show(index)} and {operand(inputs[0])} has {sized(x, axis, show(size))}"
        message, sides = f"{OP} needs an index in range, but {found}", [Side(inputs[0], axis)]
        raise Failure("invalid-input", message, input=inputs[1], sides=sides, likely=likely, certain=likely)


def check_bounds(x: Tensor, axis: int, picks: Tensor, inputs: Sequence[int], likely: Sequence[Tensor] = ()) -> None:
    """For indices that are too many to follow one by one, as positions in a long table are."""
    size, none = x.dim(axis), Comparison("==", picks.size, 0)
    looks_up(size, unchecked=picks.positional)
    for index in picks.bounds or ():
        if breaks(Comparison(">=", size, add(index, 1)), none) or breaks(Comparison(">=", add(index, size), 0), none):
            check_index(x, axis, index, inputs, likely)


def _batch(x: Tensor, picks: Tensor, count: int, inputs: Sequence[int]) -> Shape:
    return tuple(require_dim(picks, i, x.dim(i), input=inputs[1], other=Side(inputs[0], i)) for i in range(count))


def gather(
    x: Tensor,
    picks: Tensor,
    axis: int = 0,
    batch_dims: int = 0,
    *,
    check_range: bool = True,
    indices: Sequence[int] = (0, 1),
    source: Operand | None = "axis",
) -> Tensor:
    """Replaces `axis` by the shape of `picks`, less the leading `batch_dims` that both share. Picks may be below 0."""
    require_rank(x, min=1, input=indices[0])
    axis = normalise_axis(axis, x.rank, source=source)
    if x.shape is None or picks.shape is None:
        return Tensor(x.dtype)
    shared = batch_dims + len(picks.shape) if batch_dims < 0 else batch_dims
    if not 0 <= shared <= min(axis, len(picks.shape)):
        found = f"it is {batch_dims}, the axis is {axis} and {operand(indices[1])} has rank {len(picks.shape)}"
        raise refused(f"{OP} needs batch_dims within the axis and the indices, but {found}", "batch_dims")
    shape = _batch(x, picks, shared, indices) + x.shape[shared:axis] + picks.shape[shared:] + x.shape[axis + 1 :]
    limit_rank(len(shape))
    result = x.with_shape(shape)
    if check_range:
        check_bounds(x, axis, picks, indices, [result])
    for index in (dims_of(picks) or ()) if check_range and picks.value else ():
        check_index(x, axis, index, indices, [result])
    x = as_ramp(x) if picks.bounds else x
    if x.bounds and not shared:
        return _gathered_positions(x, picks, axis - (x.rank or 0), result)
    if picks.value is None:
        return result
    sizes = None if x.value is None or shared else small_shape(x.shape)
    chosen = None if sizes is None else ints(picks)
    if sizes is None or chosen is None or not all(-sizes[axis] <= i < sizes[axis] for i in chosen):
        return result
    return take(x, ([i % size for i in chosen] if at == axis else range(size) for at, size in enumerate(sizes)), result)


def _gathered_positions(x: Tensor, picks: Tensor, axis: int, result: Tensor) -> Tensor:
    """`axis` counts from the end."""
    if x.bounds is None or x.ramp is None:
        return result
    along, step = x.ramp
    if axis != along:
        return counting(result, along if along > axis else along + 1 - (picks.rank or 0), x.bounds[0], step)
    if picks.bounds and all(less(end, 0, least=1) is False for end in picks.bounds):
        first, last = (element_at(x, end) for end in picks.bounds)
    else:
        first = last = element_at(x, _from_start(as_dim(scalar(picks)), x.dim(axis)))
    return result if first is None or last is None else result._replace(bounds=(first, last))


def gather_nd(x: Tensor, picks: Tensor, batch_dims: int = 0) -> Tensor:
    """The last axis of `picks` holds coordinates into the axes of `x` that follow the shared `batch_dims`."""
    if batch_dims < 0:
        raise refused(f"{OP} needs batch_dims of at least 0, but it is {batch_dims}", "batch_dims")
    require_rank(picks, min=batch_dims + 1, input=1)
    depth = picks.dim(-1)
    if x.shape is None or picks.shape is None or not isinstance(depth, int):
        return Tensor(x.dtype)
    if batch_dims + depth > len(x.shape):
        found = f"{operand(0)} has rank {len(x.shape)}"
        message = f"{OP} needs rank {batch_dims + depth} or more for the indices in {operand(1)}, but {found}"
        sides = [Side(0), Side(1, len(picks.shape) - 1)]
        raise Failure("rank-mismatch", message, input=1, sides=sides)
    shape = _batch(x, picks, batch_dims, (0, 1)) + picks.shape[batch_dims:-1] + x.shape[batch_dims + depth :]
    limit_rank(len(shape))
    result = Tensor(x.dtype, shape)
    return result if batch_dims or not depth else with_value(result, _gathered_nd(x, ints(picks), depth))


def _gathered_nd(x: Tensor, coordinates: Sequence[int] | None, depth: int) -> list[Element] | None:
    sizes = small_shape(x.shape)
    if x.value is None or sizes is None or coordinates is None:
        return None
    strides = strides_of(sizes)
    value: list[Element] = []
    for row in range(0, len(coordinates), depth):
        point = list(zip(coordinates[row : row + depth], sizes, strides, strict=False))
        if not all(-size <= i < size for i, size, _ in point):
            return None
        start = sum(i % size * stride for i, size, stride in point)
        value += x.value[start : start + strides[depth - 1]]
    return value
