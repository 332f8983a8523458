"""The windows of convolutions and pools, from the many ways to spell them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shapelens.dialects.caffe.layer import field_value, missing_field
from shapelens.graph.model import Node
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


def side_pads(node: Node) -> tuple[tuple[int, int], ...]:
    """The pads before and after the height and the width; none unless one of them is other than 0."""
    attrs = node.attrs
    pads = tuple((attrs.get(begin, 0), attrs.get(end, 0)) for begin, end in SIDES)
    return pads if any(map(any, pads)) else ()


def plain_values(node: Node, role: str) -> Sequence[int]:
    written = node.attrs.get(SPELLINGS[role].plain, ())
    return (written,) if isinstance(written, int) else written


def values(node: Node, role: str, axes: int) -> tuple[int, ...]:
    """A value for each axis. What is misspelt is cut or filled to what it likely means."""
    spelling, plain = SPELLINGS[role], plain_values(node, role)
    pair = [field_value(node, field) for field in spelling.pair if field in node.attrs]
    if role == "pad" and len(pair) == 1 and not plain and node.op != "Pooling":
        pair = [field_value(node, field) for field in spelling.pair]
    return fitted(plain or pair, axes, spelling.default)


def window(node: Node, axes: int) -> Window:
    kernel, stride, pad, dilation = (values(node, role, axes) for role in SPELLINGS)
    sides = side_pads(node) if axes == 2 else ()
    pads = sides or tuple(zip(pad, pad, strict=True))
    if node.attrs.get("pad_type") == "SAME" and node.op != "Deconvolution":
        return Window(kernel, stride, dilation, padding="same")
    if node.op != "Pooling":
        return Window(kernel, stride, dilation, pads, rounding="truncate", transposed=node.op == "Deconvolution")
    if field_value(node, "round_mode") == "FLOOR" or not field_value(node, "ceil_mode"):
        return Window(kernel, stride, dilation, pads)
    # If either axis is padded, Caffe drops on both a last window that starts past the input (pooling_layer.cpp).
    can_start_past = any(end + s > k for k, s, (_, end) in zip(kernel, stride, pads, strict=True))
    return Window(kernel, stride, dilation, pads, rounding="ceil", drop_last=any(map(any, pads)) and can_start_past)


def spelling_fault(node: Node, role: str, axes: int | None) -> Failure | None:
    """What Caffe has against the way that one part of a window is written. `axes` counts the spatial axes, if known."""
    spelling, plain = SPELLINGS[role], plain_values(node, role)
    pair = [field for field in spelling.pair if field in node.attrs]
    both, is_pool = " and ".join(spelling.pair), node.op == "Pooling"
    if is_pool and role == "kernel" and plain and len(pair) == 1:
        return None  # Caffe overlooks the stray half
    if role == "pad" and side_pads(node):
        if axes not in (2, None):
            return bad_operand(role, f"2 spatial axes for a pad on each side, but its bottom has {axes}")
        if plain or any(field_value(node, field) for field in pair):
            return bad_operand(role, f"either {'pad' if plain else both} or a pad for each side, but has both")
    if pair and plain:
        return bad_operand(role, f"either {spelling.plain} or {both}, but has {spelling.plain} and {pair[0]}")
    if pair and axes not in (2, None):
        return bad_operand(role, f"2 spatial axes for {pair[0]}, but its bottom has {axes}")
    if len(pair) == 1 and (is_pool or role != "pad"):
        return bad_operand(role, f"both {both}, but has only {pair[0]}")
    if role == "kernel" and not (plain or pair) and axes:
        return missing_field(node, f"{spelling.plain} (or {both})")
    if len(plain) > 1 and axes not in (len(plain), None):
        needed = f"one {spelling.plain}, or one for each spatial axis ({axes})"
        return bad_operand(role, f"{needed}, but has {len(plain)}")
    return None


def check_spelling(node: Node, axes: int | None) -> None:
    for role in SPELLINGS:
        if fault := spelling_fault(node, role, axes):
            raise fault
