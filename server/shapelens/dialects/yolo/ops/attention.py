"""Blocks with attention."""

from __future__ import annotations

from shapelens.dialects.yolo.ops import rule
from shapelens.dialects.yolo.ops.blocks import around_c2f, bottleneck, c3k, inner_groups, replaced_c3
from shapelens.dialects.yolo.ops.convolutions import require_multiple
from shapelens.dialects.yolo.row import Row
from shapelens.dialects.yolo.scaling import present
from shapelens.dialects.yolo.work import Work
from shapelens.shapes.dims import Dim, floordiv, mul, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import indivisible
from shapelens.shapes.tensor import Tensor


def _area(op: Row) -> Dim:
    return mul(op.image().dim(2), op.image().dim(3))


def _require_heads(hidden: int, heads: int, attribute: str = "channels") -> None:
    if heads < 1 or hidden % heads:
        message = f"{OP} needs hidden channels that divide into {heads} heads, but there are {hidden}"
        raise Failure("invalid-attribute", message, attribute=attribute)


def _psa(op: Row, channels: int, count: int) -> None:
    heads, work = max(channels // 64, 1), op.work
    if count:
        _require_heads(channels, heads)
    keys = channels // heads // 2 * heads
    with work.times(count):
        work.conv(channels, channels + 2 * keys)
        work.compute(_area(op), channels + keys)
        work.conv(channels, channels)
        work.depthwise(channels, 9)
        bottleneck(work, channels, 2 * channels, 1, 1, 1)


@rule("PSA", "C2PSA", "C2fPSA")
def partial_attention(op: Row) -> Tensor:
    count = 1 if op.name == "PSA" else op.repeats
    hidden = around_c2f(op, 2 + count if op.name == "C2fPSA" else 2)
    op.require_channels(op.scaled(), "channels", ", as many as it gives")
    _psa(op, hidden, count)
    return op.likely


@rule("C3k2")
def c3k2(op: Row) -> Tensor:
    hidden, groups = around_c2f(op, 2 + op.repeats), inner_groups(op)
    with op.work.times(op.repeats):
        if not op.flag("attention") and (present(op.context) in ("m", "l", "x") or op.flag("c3k")):
            c3k(op.work, hidden, groups)
        else:
            bottleneck(op.work, hidden, hidden // 2, groups)
    if op.flag("attention"):
        _psa(op, hidden, op.repeats)
    return op.likely


@rule("A2C2f")
def area_attention(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    hidden, work = op.hidden(channels), op.work
    if hidden % 32:
        message = f"{OP} needs hidden channels that are a multiple of 32, but {channels} channels give {hidden}"
        raise Failure("invalid-attribute", message, attribute="channels")
    work.conv(inputs, hidden)
    work.conv((1 + op.repeats) * hidden, channels)
    if not op.flag("attention"):
        with work.times(op.repeats):
            c3k(work, hidden, inner_groups(op))
        return op.likely
    areas = op.integer("area") if op.real("area") > 1 else 1
    if op.repeats and indivisible(_area(op), areas):
        found = f"{operand(0)} has {show(op.image().dim(2))}x{show(op.image().dim(3))}"
        message = f"{OP} needs pixels that divide into {areas} areas, but {found}"
        raise Failure("shape-mismatch", message, attribute="area", sides=[Side(0, 2), Side(0, 3)])
    with work.times(2 * op.repeats):
        work.conv(hidden, 3 * hidden)
        work.compute(floordiv(_area(op), areas), 2 * hidden)
        work.conv(hidden, hidden)
        work.depthwise(hidden, 49)
        bottleneck(work, hidden, int(hidden * op.real("mlp_ratio")), 1, 1, 1)
    if op.flag("residual"):
        work.learn(channels)
        if inputs != 1:
            op.require_channels(channels, "channels", " to add them to its output")
    return op.likely


@rule("C2fAttn")
def text_attention(op: Row) -> Tensor:
    hidden, work, scale = around_c2f(op, 3 + op.repeats), op.work, op.scale
    written = op.real("heads")
    # An uncapped scale gives the parser a limit that is no number, which its `min` passes over.
    limit = written if scale.most == float("inf") else min(written, scale.most // 2 // 32)
    heads = int(max(round(limit) * (scale.width or 1), 1) if written > 1 else written)
    _require_heads(hidden, heads, "heads")
    with work.times(op.repeats):
        bottleneck(work, hidden, hidden, inner_groups(op))
    work.conv(hidden, hidden, 9)
    work.learn((op.integer("guide", least=1) + 1) * hidden + heads)
    work.compute(None)  # it depends on the number of texts
    return op.likely


def multihead(work: Work, channels: Dim) -> None:
    with work.times(4):
        work.bare(channels, channels)


@rule("C3TR")
def c3_transformer(op: Row) -> Tensor:
    hidden, work = replaced_c3(op), op.work
    if op.repeats:
        _require_heads(hidden, 4)
    work.bare(hidden, hidden)
    with work.times(op.repeats):
        multihead(work, hidden)
        work.compute(_area(op), 2 * hidden)
        with work.times(5):
            work.bare(hidden, hidden, bias=False)
    return op.likely


@rule("AIFI")
def encoder(op: Row) -> Tensor:
    y = op.gives(op.image().with_shape(op.image().shape))
    channels, hidden, work = op.fed(), op.integer("hidden", least=1), op.work
    require_multiple(op, 1, op.integer("heads", least=1), "heads")
    require_multiple(op, 1, 4)  # for its sines and cosines of both axes
    multihead(work, channels)
    work.compute(_area(op), 2, channels)
    work.bare(channels, hidden)
    work.bare(hidden, channels)
    work.learn(4, channels)
    return y
