"""Heads. The shape of one that detects is that of its predictions, before any are selected or suppressed."""

from __future__ import annotations

from itertools import pairwise

from shapelens.dialects.yolo.ops import rule
from shapelens.dialects.yolo.ops.convolutions import slid, taps, window_of
from shapelens.dialects.yolo.read import LIGHT_HEAD
from shapelens.dialects.yolo.row import SPATIAL, Row, pixels, with_channels
from shapelens.dialects.yolo.scaling import anchor_count, setting
from shapelens.dialects.yolo.work import Work
from shapelens.graph.arguments import Undecided
from shapelens.shapes.dims import Dim, floordiv, maximum, mul, show, total
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.layout import axis_word
from shapelens.shapes.requirements import Comparison, breaks
from shapelens.shapes.tensor import Tensor

_CLASSIFIER_WIDTH = 1280
_FLOW = 12 * (3 * 64 + 65 * 64 + 65 * 2)  # the parameters of the twelve small networks of Pose26's flow model


def _levels(op: Row) -> list[Tensor]:
    for index in range(len(op.inputs)):
        op.fed(index)
    return [op.image(index) for index in range(len(op.inputs))]


def _points(levels: list[Tensor]) -> Dim:
    return total(mul(x.dim(2), x.dim(3)) for x in levels)


def _gives(op: Row, *dims: Dim) -> Tensor:
    op.likely = Tensor(op[0].dtype, (op[0].dim(0), *dims))
    return op.likely


def _towers(work: Work, levels: list[Tensor], hidden: Dim, outputs: Dim, *, light: bool = False) -> None:
    """Two 3x3 Convs and a 1x1 convolution on each level."""
    for x in levels:
        work.pixels = pixels(x)
        for inputs in (x.dim(1), hidden):
            if light:
                work.depthwise(inputs, 9)
            work.conv(inputs, hidden, 1 if light else 9)
        work.bare(hidden, outputs)


def _require_pyramid(levels: list[Tensor], pairs: list[tuple[int, int, int]]) -> None:
    """Each pair is two levels that are added, and by how much the second is enlarged for that. A 1 broadcasts."""
    for large, small, factor in pairs:
        for axis in SPATIAL:
            a, b = levels[large].dim(axis), levels[small].dim(axis)
            if breaks(Comparison("==", a, mul(b, factor)), Comparison("==", a, 1)):
                needed = f"{operand(large)} to have {factor} times the {axis_word(levels[large], axis)}"
                message = f"{OP} needs {needed} of {operand(small)}, but they have {show(a)} and {show(b)}"
                raise Failure("shape-mismatch", message, input=small, sides=[Side(large, axis), Side(small, axis)])


def _prototypes(op: Row, levels: list[Tensor], masks: int) -> None:
    work, first, hidden = op.work, levels[0].dim(1), op.scaled("protos")
    work.pixels = pixels(levels[0])
    if op.name.endswith("26"):
        _require_pyramid(levels, [(0, index, 2**index) for index in range(1, len(levels))])
        work.conv(first, hidden, 9)
        _towers(work, levels[:1], hidden, op.integer("classes"))
        for x in levels[1:]:
            work.pixels = pixels(x)
            work.conv(x.dim(1), first)
        work.pixels, first = pixels(levels[0]), hidden
    work.conv(first, hidden, 9)
    if not op.yolov5:
        work.bare(hidden, hidden, 4)
    work.pixels = mul(work.pixels, 4)
    work.conv(hidden, hidden, 9)
    work.conv(hidden, masks)


def _keypoints(op: Row) -> tuple[int, int]:
    shape = op.value("keypoints")
    if type(shape) is not tuple or len(shape) < 2 or not all(type(size) is int and size > 0 for size in shape[:2]):
        raise op.invalid("keypoints", "two numbers, such as kpt_shape: [17, 3] gives,")
    return shape[0], shape[1]


def _extras(op: Row) -> int:
    """What a head predicts at each point besides a box and scores."""
    if op.has("keypoints"):
        count, numbers = _keypoints(op)
        return count * numbers
    return next((op.integer(name, least=1) for name in ("masks", "angles") if op.has(name)), 0)


def _text_branch(op: Row, levels: list[Tensor], hidden: Dim, copies: int, *, light: bool) -> None:
    work, size = op.work, op.integer("embedding", least=1)
    is_world = op.name == "WorldDetect"
    if not is_world and not op.flag("norm"):
        raise op.invalid("norm", "True")
    if not is_world and isinstance(hidden, int) and hidden > size:
        raise op.invalid("embedding", f"at least the {hidden} hidden channels")
    with work.times(1 if is_world else copies):
        _towers(work, levels, hidden, size, light=light and not is_world)
        work.learn(len(levels), 2 + 2 * size * op.flag("norm"))
    if is_world and copies > 1:
        work.untold()
    if not is_world:  # its adapter for text, and its encoder of visual prompts
        work.bare(size, 4 * size)
        work.bare(2 * size, size)
        for x in levels:
            work.conv(x.dim(1), hidden, 9)
            work.conv(hidden, hidden, 9)
            work.conv(x.dim(1), hidden)
        for inputs, outputs, kernel in ((mul(hidden, 3), size, 1), (mul(hidden, 3), 16, 9), (1, 16, 9), (16, 16, 9)):
            work.bare(inputs, outputs, kernel)
        work.conv(32, 16, 9)
    work.compute(None)  # it depends on the number of texts


@rule("Detect", "v10Detect", "Segment", "Segment26", "Pose", "Pose26", "OBB", "OBB26")
@rule("WorldDetect", "YOLOEDetect", "YOLOESegment", "YOLOESegment26")
def detect(op: Row) -> Tensor:
    if op.has("anchors"):
        return _with_anchors(op)
    levels, classes, extras, work = _levels(op), op.integer("classes", least=1), _extras(op), op.work
    y = _gives(op, 4 + classes + extras, _points(levels))
    is_v10 = op.name == "v10Detect"
    bins = 16 if is_v10 else setting(op.context, "reg_max", 16)
    if type(bins) is not int or bins < 1:
        raise Undecided
    copies = 2 if is_v10 or setting(op.context, "end2end") else 1
    first, light = levels[0].dim(1), is_v10 or bool(op.context.fact(LIGHT_HEAD))
    quarter, scoring = floordiv(first, 4), maximum(first, min(classes, 100))
    work.learn(bins * (bins > 1))
    with work.times(copies):
        _towers(work, levels, maximum(quarter, max(16, 4 * bins)), 4 * bins)
        if not op.has("embedding"):
            _towers(work, levels, scoring, classes, light=light)
        if op.name == "Pose26":  # it also predicts two deviations for each keypoint
            extras += 2 * _keypoints(op)[0]
        if extras:
            _towers(work, levels, maximum(quarter, extras), extras)
    if op.name == "Pose26":
        work.learn(_FLOW)
    if op.has("embedding"):
        _text_branch(op, levels, scoring, copies, light=light)
    if op.has("masks"):
        _prototypes(op, levels, extras)
    return y


def _with_anchors(op: Row) -> Tensor:
    levels, anchors = _levels(op), op.value("anchors")
    count, rows = anchor_count(anchors), len(levels)
    if type(anchors) is tuple:
        lengths = {len(row) if type(row) is tuple else 1 for row in anchors}
        if len(lengths) != 1 or lengths.pop() % 2:
            message = f"{OP} needs the same number of widths and heights in each row of the anchors"
            raise Failure("invalid-attribute", message, attribute="anchors")
        rows = len(anchors)
    if count is None or count < 1:
        raise op.invalid("anchors", "rows of sizes, or their number,")
    numbers = 5 + op.integer("classes", least=1) + _extras(op)
    y = _gives(op, mul(count, _points(levels[:rows])), numbers)
    if rows != len(levels):
        message = f"{OP} needs an input for each row of the anchors, but there are {len(levels)} and {rows}"
        failure = Failure("wrong-arity", message, attribute="anchors")
        if rows > len(levels):
            raise failure
        op.warn(failure)
    for x in levels:
        op.work.pixels = pixels(x)
        op.work.bare(x.dim(1), count * numbers)
    if op.has("masks"):
        _prototypes(op, levels, _extras(op))
    return y


@rule("Classify")
def classify(op: Row) -> Tensor:
    classes = op.integer("classes", least=1)
    slid(op, window := window_of(op), _CLASSIFIER_WIDTH)
    y = _gives(op, classes)
    op.work.conv(op.fed(), _CLASSIFIER_WIDTH, taps(window), op.groups())
    op.work.pixels = y.dim(0)
    op.work.bare(_CLASSIFIER_WIDTH, classes)
    return y


@rule("SemanticSegment")
def semantic(op: Row) -> Tensor:
    levels, classes = _levels(op), op.integer("classes", least=1)
    for x in levels[:2]:
        op.work.pixels = pixels(x)
        op.work.conv(x.dim(1), levels[0].dim(1), 9)
        op.work.bare(levels[0].dim(1), classes)
    return with_channels(levels[0], classes)


@rule("Depth")
def depth(op: Row) -> Tensor:
    levels, hidden, work = _levels(op), op.integer("hidden", least=4), op.work
    y = _gives(op, 1, *(mul(levels[0].dim(axis), 2) for axis in SPATIAL))
    _require_pyramid(levels, [(large, small, 2) for large, small in pairwise(range(len(levels)))])
    for index, x in reversed(list(enumerate(levels))):
        work.pixels = pixels(x)
        work.conv(x.dim(1), hidden)
        with work.times(2 * (index < len(levels) - 1)):
            work.conv(hidden, hidden, 9)
    work.conv(hidden, hidden // 2, 9)
    work.bare(hidden // 2, hidden // 2, 4)
    work.pixels = pixels(y)
    work.conv(hidden // 2, hidden // 4, 9)
    work.bare(hidden // 4, 1)
    return y


@rule("RTDETRDecoder")
def decoder(op: Row) -> Tensor:
    levels, work = _levels(op), op.work
    names = ("classes", "hidden", "queries", "points", "heads", "count", "feedforward")
    classes, hidden, queries, points, heads, count, wide = (op.integer(name, least=1) for name in names)
    y = _gives(op, queries, 4 + classes)
    if hidden % heads:
        raise op.invalid("hidden", f"a multiple of the {heads} heads")
    for x in levels:
        work.conv(x.dim(1), hidden)
    samples = heads * len(levels) * points
    predictor = [(hidden, classes), (hidden, hidden), (hidden, hidden), (hidden, 4)]
    layer = [*[(hidden, hidden)] * 6, (hidden, 3 * samples), (hidden, wide), (wide, hidden), *predictor]
    with work.times(count):
        for inputs, outputs in layer:
            work.bare(inputs, outputs)
        work.learn(6, hidden)
    for inputs, outputs in [(4, 2 * hidden), (2 * hidden, hidden), (hidden, hidden), *predictor]:
        work.bare(inputs, outputs)
    work.learn(hidden, 2 + classes + queries * op.flag("learnt_queries"))
    return y


@rule("ImagePoolingAttn")
def text_update(op: Row) -> Tensor:
    levels, work = _levels(op), op.work
    hidden, size = op.integer("hidden", least=1), op.integer("embedding", least=1)
    for inputs, outputs in [(size, hidden), (hidden, hidden), (hidden, hidden), (hidden, size)]:
        work.bare(inputs, outputs)
    for x in levels:
        work.bare(x.dim(1), hidden)
    work.learn(2 * size + 4 * hidden + op.flag("gate"))
    return Tensor(op[0].dtype, inner=tuple(levels))
