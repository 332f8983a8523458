"""The one sliding-window rule, behind every convolution and pool."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from shapelens.shapes.dims import (
    Dim,
    add,
    ceildiv,
    floordiv,
    less,
    maximum,
    minimum,
    mul,
    show,
    sub,
    truncdiv,
)
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import below, may_fall_below
from shapelens.shapes.tensor import Tensor

Padding: TypeAlias = Literal["explicit", "same", "same_lower", "valid", "half"]  # half the kernel on each side


class Window(NamedTuple):
    """Each tuple has an entry a spatial axis. Where one is missing, stride and dilation are 1 and padding is 0."""

    kernel: tuple[Dim, ...]
    stride: tuple[int, ...] = ()
    dilation: tuple[int, ...] = ()
    pads: tuple[tuple[int, int], ...] = ()  # begin and end; read only with explicit padding
    padding: Padding = "explicit"
    rounding: Literal["floor", "ceil", "truncate"] = "floor"  # truncate is C's division
    drop_last: bool = False  # with ceil, drop a last window that starts past the input
    transposed: bool = False
    output_padding: tuple[int, ...] = ()


def _along(window: Window, i: int) -> tuple[Dim, int, int, int]:
    """The dilated kernel, the stride and the two explicit pads of one axis."""
    kernel, strides, dilations, pads, padding = window[:5]
    extent = kernel[i] if i < len(kernel) else None
    if i < len(dilations) and dilations[i] != 1:
        extent = add(mul(dilations[i], sub(extent, 1)), 1)
    begin, end = pads[i] if padding == "explicit" and i < len(pads) else (0, 0)
    if padding == "half" and isinstance(extent, int):
        begin = end = extent // 2
    return extent, strides[i] if i < len(strides) else 1, begin, end


def _is_same(window: Window) -> bool:
    return window.padding in ("same", "same_lower")


def _output_padding(window: Window, i: int) -> int:
    return window.output_padding[i] if i < len(window.output_padding) else 0


def output_size(window: Window, i: int, size: Dim) -> Dim:
    """The output along spatial axis `i`, unchecked: it may be 0 or negative."""
    extent, stride, begin, end = _along(window, i)
    if stride < 1:
        return None
    if _is_same(window):
        return mul(size, stride) if window.transposed else ceildiv(size, stride)
    if window.transposed:
        return add(mul(size, stride), add(extent, _output_padding(window, i) - stride - begin - end))
    room = sub(size, sub(extent, begin + end))
    if window.rounding == "ceil":
        count = add(ceildiv(room, stride), 1)
        if window.drop_last:
            return maximum(sub(count, 1), minimum(count, ceildiv(add(size, begin), stride)))
        return count
    # An open size is taken to hold the kernel, and then truncating is flooring.
    truncates = window.rounding == "truncate" and (isinstance(room, int) or may_fall_below(room, 0))
    divide = truncdiv if truncates else floordiv
    return add(divide(room, stride), 1)


def output_sizes(window: Window, sizes: Sequence[Dim]) -> tuple[Dim, ...]:
    return tuple([output_size(window, i, size) for i, size in enumerate(sizes)])


def truncated_size(window: Window, i: int, size: Dim) -> Dim:
    """`(size - kernel + stride) / stride` as C divides, so a kernel less than two strides too large gives 0.

    TensorFlow (kernel_shape_util.cc) and LiteRT accept that.
    """
    stride = window.stride[i]
    return truncdiv(add(output_size(window._replace(stride=()), i, size), stride - 1), stride)


def effective_pads(window: Window, i: int, size: Dim) -> tuple[Dim, Dim]:
    """The padding before and after spatial axis `i`, with "same" worked out."""
    extent, stride, begin, end = _along(window, i)
    if not _is_same(window):
        return begin, end
    if window.transposed:
        needed = add(extent, _output_padding(window, i) - stride)
    else:
        needed = sub(add(mul(sub(output_size(window, i, size), 1), stride), extent), size)
    needed = maximum(needed, 0)
    small, large = floordiv(needed, 2), ceildiv(needed, 2)
    return (small, large) if window.padding == "same" else (large, small)


def unread(window: Window, i: int, size: Dim) -> Dim:
    """How many rows at the end of the input no window reaches."""
    if window.transposed:
        return 0
    extent, stride, _, _ = _along(window, i)
    reach = add(mul(sub(output_size(window, i, size), 1), stride), extent)
    return minimum(maximum(sub(add(size, effective_pads(window, i, size)[0]), reach), 0), size)


def is_sound(window: Window) -> bool:
    """False for a kernel or a stride below 1, as a default may be: no sum tells what such a window gives."""
    return not any(isinstance(size, int) and size < 1 for size in (*window.kernel, *window.stride))


def arithmetic(window: Window, i: int, size: Dim) -> str:
    """The sum that gives the output, with the numbers in: "(56 + 2*0 - 3) // 1 + 1"."""
    _, stride, begin, end = _along(window, i)
    length, step = _grouped(size), _grouped(stride)
    if _is_same(window):
        return f"{length} * {step}" if window.transposed else f"ceil({length} / {step})"
    kernel = _grouped(window.kernel[i] if i < len(window.kernel) else None)
    if i < len(window.dilation) and window.dilation[i] != 1:
        kernel = f"({_grouped(window.dilation[i])}*({kernel} - 1) + 1)"
    pads = [f"2*{_grouped(begin)}"] if begin == end else [_grouped(begin), _grouped(end)]
    if window.padding == "valid":
        pads = []
    if window.transposed:
        extra = _output_padding(window, i)
        return " - ".join([f"({length} - 1) * {step} + {kernel}", *pads]) + (f" + {extra}" if extra else "")
    room = f"({' + '.join([length, *pads])} - {kernel})"
    result = output_size(window, i, size)
    if window.rounding == "ceil":
        steps = f"ceil({room} / {step})"
        dropped = sub(output_size(window._replace(drop_last=False), i, size), result)
        if dropped is None or isinstance(dropped, int):
            return f"{steps} + 1 - 1" if dropped else f"{steps} + 1"
        return f"max({steps}, min({steps} + 1, ceil(({length} + {begin}) / {step})))"
    if result != output_size(window._replace(rounding="floor"), i, size):
        return f"trunc({room} / {step}) + 1"
    return f"{room} // {step} + 1"


def _grouped(dim: Dim) -> str:
    text = show(dim)
    return f"({text})" if " " in text or text.startswith("-") else text


def check_window(window: Window, *, max_pad_below_kernel: bool = False) -> None:
    """Refuses settings that are wrong for every input. Pools often need `max_pad_below_kernel`."""
    for role, numbers in (("kernel", window.kernel), ("stride", window.stride), ("dilation", window.dilation)):
        for number in numbers:
            if isinstance(number, int) and number < 1:
                raise bad_operand(role, f"a {role} of at least 1, but it is {number}")
    for extra in window.output_padding:
        if extra < 0:
            raise bad_operand("output_padding", f"an output padding of at least 0, but it is {extra}")
    if window.padding != "explicit":
        return
    for i, (begin, end) in enumerate(window.pads):
        if begin < 0 or end < 0:
            raise bad_operand("pad", f"a pad of at least 0, but it is {min(begin, end)}")
        if max_pad_below_kernel and i < len(window.kernel) and less(max(begin, end), window.kernel[i]) is False:
            found = f"the pad is {max(begin, end)} and the kernel is {show(window.kernel[i])}"
            raise bad_operand("pad", f"a pad smaller than the kernel, but {found}")


def slide(
    x: Tensor,
    window: Window,
    axes: Sequence[int],
    *,
    channels: tuple[int, Dim] | None = None,
    input: int = 0,
    smallest: int = 1,
    overhang: bool = False,
) -> Tensor:
    """Slides the window along `axes`, and sets the axis `channels[0]` to `channels[1]`.

    Refuses an output below `smallest` and, unless `overhang` allows it, a kernel larger than the padded input.
    """
    if x.shape is None:
        return Tensor(x.dtype)
    shape = list(x.shape)
    for axis in axes if channels is None else (*axes, channels[0]):
        if not -len(shape) <= axis < len(shape):
            message = f"{OP} needs an axis {axis}, but {operand(input)} has rank {len(shape)}"
            raise Failure("rank-mismatch", message, input=input, sides=[Side(input)])
    if channels is not None:
        shape[channels[0]] = channels[1]
    must_fit = not (overhang or window.transposed or _is_same(window))
    faults = []
    for i, axis in enumerate(axes):
        size = x.shape[axis]
        shape[axis] = count = output_size(window, i, size)
        # Two windows or more prove that the first one fits.
        if below(count, smallest) or (
            must_fit and not (isinstance(count, int) and count > 1) and _over(window, i, size)
        ):
            faults.append((i, axis % len(shape)))
    result = Tensor(x.dtype, tuple(shape), x.layout)
    if faults:
        raise _too_large(x, result, window, faults, input, smallest)
    return result


def _over(window: Window, i: int, size: Dim) -> bool:
    extent, _, begin, end = _along(window, i)
    return below(add(size, begin + end), extent)


def _too_large(
    x: Tensor, result: Tensor, window: Window, faults: list[tuple[int, int]], input: int, smallest: int
) -> Failure:
    i, axis = faults[0]
    size = x.dim(axis)
    extent, _, begin, end = _along(window, i)
    found = f"{operand(input)} has {sized(x, axis, show(size))}"
    if not window.transposed and not _is_same(window) and _over(window, i, size):
        kernel = f"kernel of {show(window.kernel[i])}"
        if extent != window.kernel[i]:
            kernel += f" ({show(extent)} when dilated)"
        padded = f" ({show(add(size, begin + end))} when padded)" if begin or end else ""
        message = f"{OP} needs room for a {kernel}, but {found}{padded}"
    else:
        outcome = f"{arithmetic(window, i, size)} = {show(result.dim(axis))}"
        message = f"{OP} needs an output of at least {smallest}, but {found}, which gives {outcome}"
    bad = [axis for _, axis in faults]
    likely, certain = (
        result.with_shape(tuple(fill if axis in bad else dim for axis, dim in enumerate(result.shape or ())))
        for fill in (1, None)
    )
    sides = [Side(input, axis) for axis in bad]
    return Failure("window-too-large", message, attribute="kernel", sides=sides, likely=[likely], certain=[certain])
