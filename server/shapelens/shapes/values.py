"""The elements of small tensors: making, reading, moving and computing them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import islice

from shapelens.shapes.broadcast import broadcast, broadcast_to
from shapelens.shapes.checks import limit_rank
from shapelens.shapes.dims import Dim, add, ceildiv, less, maximum, mul, show, sub
from shapelens.shapes.dtypes import is_float, is_integer
from shapelens.shapes.elements import COMPARISONS, apply, as_dim, convert
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.lists import whole
from shapelens.shapes.positions import counting, repeated, unfollowed
from shapelens.shapes.requirements import below
from shapelens.shapes.tensor import MAX_ELEMENTS, MAX_RANK, Element, Shape, Tensor


def small_shape(shape: Shape | None) -> tuple[int, ...] | None:
    """The shape, if a tensor of it may carry values."""
    if shape is None:
        return None
    sizes, count = [], 1
    for dim in shape:
        if not isinstance(dim, int) or dim < 0:
            return None
        count *= dim or 1  # an empty tensor with long other axes is not small: its axes get walked
        if count > MAX_ELEMENTS:
            return None
        sizes.append(dim)
    return tuple(sizes)


def with_value(x: Tensor, elements: Iterable[Element] | None) -> Tensor:
    """`x` carrying these elements, if it is small, their number fits and any is known."""
    shape = None if elements is None else small_shape(x.shape)
    if elements is None or shape is None:
        return x.plain()
    count = math.prod(shape)
    value = tuple(islice(elements, count + 1))
    return x._replace(value=value) if len(value) == count and (not value or value.count(None) < count) else x.plain()


def constant(dtype: str | None, shape: Shape | None, elements: Iterable[Element] | None) -> Tensor:
    """A tensor whose elements are rounded to its type. They are not read if it is large."""
    return with_value(Tensor(dtype, shape), None if elements is None else (convert(e, dtype) for e in elements))


def shape_of(x: Tensor, dtype: str | None = "int64") -> Tensor:
    return with_value(Tensor(dtype, (x.rank,)), x.shape)


def elements_of(x: Tensor) -> tuple[Element, ...] | None:
    """The elements of a small tensor, with None for each that is unknown."""
    if x.value is not None:
        return x.value
    shape = small_shape(x.shape)
    return None if shape is None else (None,) * math.prod(shape)


def ints(x: Tensor | None) -> tuple[int, ...] | None:
    """The elements, if all are known whole numbers."""
    return whole(dims_of(x))


def dims_of(x: Tensor | None) -> Shape | None:
    """A shape tensor's elements; each is None if only their number is known."""
    elements = None if x is None else elements_of(x)
    return None if elements is None else tuple(map(as_dim, elements))


def scalar(x: Tensor | None) -> Element:
    """The only element, whatever the rank."""
    return x.value[0] if x is not None and x.value is not None and len(x.value) == 1 else None


def strides_of(shape: Sequence[int]) -> list[int]:
    strides = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * shape[axis]
    return strides


def offsets(picks: Iterable[Iterable[int]], strides: Iterable[int]) -> list[int]:
    """The flat positions of every combination of one index an axis, in row-major order."""
    result = [0]
    for pick, stride in zip(picks, strides, strict=True):
        steps = [index * stride for index in pick]
        result = [base + step for base in result for step in steps]
    return result


def take(x: Tensor, picks: Iterable[Iterable[int]], result: Tensor) -> Tensor:
    """`result` with the elements of `x` at these indices of each axis. `picks` is read only if both are small."""
    shape = None if x.value is None else small_shape(x.shape)
    if x.value is None or shape is None or small_shape(result.shape) is None:
        return result
    return with_value(result, [x.value[at] for at in offsets(picks, strides_of(shape))])


def _stretched(x: Tensor, target: tuple[int, ...]) -> Sequence[Element]:
    shape = small_shape(x.shape)
    if x.value is not None and shape == target:
        return x.value
    if x.value is not None and shape is not None and len(shape) <= len(target):
        shape = (1,) * (len(target) - len(shape)) + shape
        if all(have in (1, want) for have, want in zip(shape, target, strict=True)):
            strides = [0 if size == 1 else stride for size, stride in zip(shape, strides_of(shape), strict=True)]
            return [x.value[at] for at in offsets(map(range, target), strides)]
    return [None] * math.prod(target)


def fold(op: str, tensors: Sequence[Tensor], result: Tensor) -> Tensor:
    """`result` with the elements that `op`, as `elements.apply` takes it, gives on the broadcast tensors.

    An operation of two operands takes any number, from the left.
    """
    shape = small_shape(result.shape) if any(x.value is not None for x in tensors) else None
    if shape is None or any(x.bounds for x in tensors):
        return _shifted(op, tensors, result.plain())
    columns = [_stretched(x, shape) for x in tensors]
    if op in _UNARY or op == "where":
        if len(columns) != (3 if op == "where" else 1):
            return result.plain()
        return with_value(result, [apply(op, result.dtype, *row) for row in zip(*columns, strict=True)])
    value = columns[0]
    for column in columns[1:]:
        value = [apply(op, result.dtype, a, b) for a, b in zip(value, column, strict=True)]
    return with_value(result, value)


def _shifted(op: str, tensors: Sequence[Tensor], result: Tensor) -> Tensor:
    """`result` with the bounds of one tensor, moved by the only element of the other."""
    if len(tensors) != 2 or op not in ("add", "sub", "mul") or not (tensors[0].bounds or tensors[1].bounds):
        return result
    a, b = (x.bounds or (scalar(x),) * 2 for x in tensors)
    if all(x.bounds for x in tensors):
        return result
    first, last = (as_dim(apply(op, result.dtype, *pair)) for pair in zip(a, b, strict=True))
    if first is None or last is None:
        return result
    x, other = tensors if tensors[0].bounds else tensors[::-1]
    scale = scalar(other) if op == "mul" else -1 if op == "sub" and x is tensors[1] else 1
    ramp = (x.ramp[0], x.ramp[1] * scale) if x.ramp and isinstance(scale, int) else None
    return result._replace(bounds=(first, last), ramp=ramp)


_UNARY = frozenset({"neg", "abs", "sign", "floor", "ceil", "round", "sqrt", "not"})


def elementwise(op: str, tensors: Sequence[Tensor], indices: Sequence[int] | None = None) -> Tensor:
    """Broadcasts and folds. A comparison gives bool, "where" its branches' type, anything else the first input's."""
    typed = tensors[1:] if op == "where" else tensors[:1] if op == "pow" else tensors
    dtype = "bool" if op in COMPARISONS else next((x.dtype for x in typed if x.dtype), None)
    try:
        result = broadcast(tensors, indices)
    except Failure as failure:
        failure.likely = tuple(x.with_dtype(dtype) for x in failure.likely)
        failure.certain = tuple(x.with_dtype(dtype) for x in failure.certain)
        raise
    return fold(op, tensors, result if result.dtype == dtype else result.with_dtype(dtype))


def cast(x: Tensor, dtype: str | None) -> Tensor:
    result = x.with_dtype(dtype)
    if x.bounds and dtype in ("int32", "int64"):
        fits = all(convert(end, dtype) == end for end in x.bounds)
        return repeated(x, result) if fits else result
    if x.value is None or not (dtype == "bool" or is_integer(dtype) or is_float(dtype)):
        return result
    return with_value(result, [convert(element, dtype) for element in x.value])


def expand(x: Tensor, target: Shape | None, *, one_way: bool = False) -> Tensor:
    """Broadcasts `x` and its values against a shape that input 1 holds."""
    if one_way:
        result = broadcast_to(x, target)
    else:
        try:
            result = broadcast([x, Tensor(None, target)])
        except Failure as failure:
            failure.sides = tuple(side for side in failure.sides if side.input == 0)
            raise
    shape = None if x.value is None else small_shape(result.shape)
    if shape is None:
        return repeated(x, result)
    return with_value(result, _stretched(x, shape))


def fill(dtype: str | None, shape: Shape | None, element: Element = None, *, input: int = 0) -> Tensor:
    """A tensor of one repeated element, in a shape that `input` holds."""
    if shape is not None and len(shape) > MAX_RANK:
        limit_rank(len(shape), source=input)
    for dim in shape or ():
        if below(dim, 0):
            message = f"{OP} needs dims of at least 0, but {operand(input)} holds {show(dim)}"
            likely = [Tensor(dtype, tuple(None if less(size, 0) else size for size in shape or ()))]
            raise Failure("invalid-input", message, input=input, sides=[Side(input)], likely=likely, certain=likely)
    small = None if element is None else small_shape(shape)
    return with_value(Tensor(dtype, shape), None if small is None else [convert(element, dtype)] * math.prod(small))


def range_(dtype: str | None, start: Element, limit: Element, delta: Element) -> Tensor:
    """From `start` up to `limit`; empty if `delta`, which input 2 holds, points the other way."""
    if delta == 0:
        message = f"{OP} needs a step other than 0, but {operand(2)} is 0"
        likely = [Tensor(dtype, (None,))]
        raise Failure("invalid-input", message, input=2, likely=likely, certain=likely)
    length = _range_length(dtype, start, limit, delta)
    result = Tensor(dtype, (length,))
    if not isinstance(length, int) or length > MAX_ELEMENTS:
        if isinstance(delta, int) and is_integer(dtype):
            return counting(result, -1, as_dim(start), delta)
        first, last = as_dim(start), add(as_dim(start), mul(as_dim(delta), sub(length, 1)))
        if last is not None and is_integer(dtype):
            return result._replace(bounds=(first, last))
        return unfollowed(result, length)
    return with_value(result, [apply("add", dtype, start, apply("mul", dtype, delta, i)) for i in range(length)])


def _range_length(dtype: str | None, start: Element, limit: Element, delta: Element) -> Dim:
    length = maximum(ceildiv(sub(as_dim(limit), as_dim(start)), as_dim(delta)), 0)
    if length is not None:
        return length
    # Frameworks differ in the precision of this division, so the answer counts only if both precisions give it.
    narrow, wide = (
        as_dim(apply("ceil", "float64", apply("truediv", kind, apply("sub", kind, limit, start), delta)))
        for kind in (dtype if is_float(dtype) else "float64", "float64")
    )
    return maximum(wide, 0) if narrow == wide else None


def fold_reduction(op: str, x: Tensor, axes: Sequence[int], result: Tensor) -> Tensor:
    """`result` with `x` folded along `axes` (normalised) by "add", "mul", "min", "max", "and" or "or"."""
    shape = None if x.value is None else small_shape(x.shape)
    if x.value is None or shape is None:
        return result
    strides = strides_of(shape)
    kept, folded = (
        offsets((range(size if (axis in axes) == inner else 1) for axis, size in enumerate(shape)), strides)
        for inner in (False, True)
    )
    value = []
    for base in kept:
        element = x.value[base] if folded else convert(_NEUTRAL.get(op), result.dtype)
        for at in folded[1:]:
            element = apply(op, result.dtype, element, x.value[base + at])
        value.append(element)
    return with_value(result, value)


_NEUTRAL = {"add": 0, "mul": 1, "and": True, "or": False}
