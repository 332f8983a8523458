"""The windows of convolutions and pools, from the many ways to spell them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shapelens.dialects.caffe.layer import Settings
from shapelens.shapes.failure import Failure, bad_operand
from shapelens.shapes.lists import fitted
from shapelens.shapes.window import Window


class Spelling(NamedTuple):
    plain: str
    pair: tuple[str, ...]  # for the height and the width
    default: int

    @property
    def fields(self) -> tuple[str, ...]:
        return self.plain, *self.pair


SPELLINGS = {
    "kernel": Spelling("kernel_size", ("kernel_h", "kernel_w"), 0),
    "stride": Spelling("stride", ("stride_h", "stride_w"), 1),
    "pad": Spelling("pad", ("pad_h", "pad_w"), 0),
    "dilation": Spelling("dilation", (), 1),
}
SIDES = (("pad_t", "pad_b"), ("pad_l", "pad_r"))  # of Synopsys's fork


def side_pads(layer: Settings) -> tuple[tuple[int, int], ...]:
    """The pads before and after the height and the width; none unless one of them is other than 0."""
    attrs = layer.node.attrs
    pads = tuple((attrs.get(begin, 0), attrs.get(end, 0)) for begin, end in SIDES)
    return pads if any(map(any, pads)) else ()


def plain_values(layer: Settings, role: str) -> Sequence[int]:
    written = layer.node.attrs.get(SPELLINGS[role].plain, ())
    return (written,) if isinstance(written, int) else written


def values(layer: Settings, role: str, axes: int) -> tuple[int, ...]:
    """A value for each axis. What is misspelt is cut or filled to what it likely means."""
    spelling, plain = SPELLINGS[role], plain_values(layer, role)
    pair = [layer[field] for field in spelling.pair if field in layer]
    if role == "pad" and len(pair) == 1 and not plain and layer.op != "Pooling":
        pair = [layer[field] for field in spelling.pair]
    return fitted(plain or pair, axes, spelling.default)


def window(layer: Settings, axes: int) -> Window:
    kernel, stride, pad, dilation = (values(layer, role, axes) for role in SPELLINGS)
    sides = side_pads(layer) if axes == 2 else ()
    pads = sides or tuple(zip(pad, pad, strict=True))
    if layer.node.attrs.get("pad_type") == "SAME" and layer.op != "Deconvolution":
        return Window(kernel, stride, dilation, padding="same")
    if layer.op != "Pooling":
        return Window(kernel, stride, dilation, pads, rounding="truncate", transposed=layer.op == "Deconvolution")
    if layer["round_mode"] == "FLOOR" or not layer["ceil_mode"]:
        return Window(kernel, stride, dilation, pads)
    # If either axis is padded, Caffe drops on both a last window that starts past the input (pooling_layer.cpp).
    can_start_past = any(end + s > k for k, s, (_, end) in zip(kernel, stride, pads, strict=True))
    return Window(kernel, stride, dilation, pads, rounding="ceil", drop_last=any(map(any, pads)) and can_start_past)


def spelling_fault(layer: Settings, role: str, axes: int | None) -> Failure | None:
    """What Caffe has against the way that one setting is written. `axes` counts the spatial axes, if known."""
    spelling, plain = SPELLINGS[role], plain_values(layer, role)
    pair = [field for field in spelling.pair if field in layer]
    both, is_pool = " and ".join(spelling.pair), layer.op == "Pooling"
    if is_pool and role == "kernel" and plain and len(pair) == 1:
        return None  # Caffe overlooks the stray half
    if role == "pad" and side_pads(layer):
        if axes not in (2, None):
            return bad_operand(role, f"2 spatial axes for a pad on each side, but its bottom has {axes}")
        if plain or any(layer[field] for field in pair):
            return bad_operand(role, f"either {'pad' if plain else both} or a pad for each side, but has both")
    if pair and plain:
        return bad_operand(role, f"either {spelling.plain} or {both}, but has {spelling.plain} and {pair[0]}")
    if pair and axes not in (2, None):
        return bad_operand(role, f"2 spatial axes for {pair[0]}, but its bottom has {axes}")
    if len(pair) == 1 and (is_pool or role != "pad"):
        return bad_operand(role, f"both {both}, but has only {pair[0]}")
    if role == "kernel" and not (plain or pair) and axes:
        return layer.missing(f"{spelling.plain} (or {both})")
    if len(plain) > 1 and axes not in (len(plain), None):
        needed = f"one {spelling.plain}, or one for each spatial axis ({axes})"
        return bad_operand(role, f"{needed}, but has {len(plain)}")
    return None


def check_spelling(layer: Settings, axes: int | None) -> None:
    for role in SPELLINGS:
        if fault := spelling_fault(layer, role, axes):
            raise fault
