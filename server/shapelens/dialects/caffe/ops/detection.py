"""The layers that SSD, Fast R-CNN and R-FCN add."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import FLOAT, SCALAR, UNRANKED, Layer, as_image, blob
from shapelens.dialects.caffe.ops import rule
from shapelens.dialects.caffe.ops.losses import require_same_batch
from shapelens.shapes.checks import require_dim
from shapelens.shapes.dims import Dim, floordiv, mul, product, show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.requirements import unequal
from shapelens.shapes.tensor import Tensor

MAX_RATIOS = 256


@rule("PriorBox")
def prior_box(op: Layer) -> Tensor:
    """Four corners for each prior of each cell, then as many variances, whatever the batch."""
    smallest, largest = op.value("min_size"), op.value("max_size")
    if not smallest:
        raise op.missing("min_size")
    if len(largest) not in (0, len(smallest)):
        raise bad_operand("max_size", f"as many max_size as min_size ({len(smallest)}), but has {len(largest)}")
    if min(smallest) <= 0:
        op.context.report(bad_operand("min_size", f"a min_size above 0, but it is {min(smallest):g}"))
    elif any(high <= low for low, high in zip(smallest, largest, strict=False)):
        op.context.report(bad_operand("max_size", "each max_size to be above its min_size"))
    if len(op.value("variance")) not in (0, 1, 4):
        op.context.report(bad_operand("variance", f"1 or 4 variances, but has {len(op.value('variance'))}"))
    ratios = _ratio_count(op)
    priors = ratios and ratios * len(smallest) + len(largest)
    cells = as_image(op[0])
    op.context.remark(f"Priors for each cell: {show(priors)}.")
    return Tensor(FLOAT, (1, 2, product([cells.dim(2), cells.dim(3), priors, 4])))


def _ratio_count(op: Layer) -> int | None:
    if len(op.value("aspect_ratio")) > MAX_RATIOS:
        return None
    ratios = [1.0]
    for ratio in op.value("aspect_ratio"):
        if all(abs(ratio - other) >= 1e-6 for other in ratios):
            ratios += [ratio, 1 / ratio if ratio else float("inf")] if op.flag("flip") else [ratio]
    return len(ratios)


def _check_predictions(op: Layer, boxes: Tensor, scores: Tensor, priors: Tensor, top: Tensor) -> None:
    classes = op.integer("num_classes", least=1)
    require_same_batch(boxes, scores)
    count = floordiv(as_image(priors, 2).dim(2), 4)
    coordinates = 4 if op.flag("share_location") else 4 * classes
    for input, x, each, what in ((0, boxes, coordinates, "coordinates"), (1, scores, classes, "classes")):
        found = as_image(x, input).dim(1)
        if unequal(found, mul(count, each)):
            needed = f"{show(mul(count, each))} values ({show(count)} priors in {operand(2)} x {each} {what})"
            message = f"{OP} needs {needed}, but {operand(input)} has {show(found)}"
            sides = [Side(2, 2), Side(input, 1)]
            raise Failure("shape-mismatch", message, input=input, sides=sides, likely=[top], certain=[top])


def _rows(op: Layer, width: int) -> Tensor:
    """A table whose length depends on the data."""
    return Tensor(FLOAT, (1, 1, op.context.symbol(0, 2, hidden=True), width))


@rule("DetectionOutput")
def detection_output(op: Layer) -> Tensor:
    top = _rows(op, 7)
    # With these, Synopsys's fork takes the predictions of each feature map apart.
    if not (op.flag("no_permute") or op.has("nbottom") or len(op.inputs) > 5):
        _check_predictions(op, op[0], op[1], op[2], top)
    return top


@rule("MultiBoxLoss")
def multibox_loss(op: Layer) -> Tensor:
    _check_predictions(op, op[0], op[1], op[2], SCALAR)
    return SCALAR


@rule("DetectionEvaluate")
def detection_evaluate(op: Layer) -> Tensor:
    if len(op.inputs) > 2:  # Cascade R-CNN has another layer of this name
        return UNRANKED
    top = _rows(op, 5)
    require_dim(as_image(op[0]), 3, 7, likely=[top], certain=[top])
    return top


def _regions(rois: Tensor) -> Dim:
    return as_image(rois, 1).dim(0)


@rule("ROIPooling")
def roi_pooling(op: Layer) -> Tensor:
    op.note_fields("size", "pooled_h", "pooled_w")
    height, width = op.integer("pooled_h", least=1), op.integer("pooled_w", least=1)
    return blob(_regions(op[1]), as_image(op[0]).dim(1), height, width)


@rule("ROIAlign")
def roi_align(op: Layer) -> Tensor:
    """Some forks read the size from another block."""
    return blob(_regions(op[1]), as_image(op[0]).dim(1), op.value("pooled_h") or None, op.value("pooled_w") or None)


@rule("PSROIPooling")
def position_sensitive_pooling(op: Layer) -> Tensor:
    outputs, side = op.integer("output_dim", least=1), op.integer("group_size", least=1)
    top, channels = blob(_regions(op[1]), outputs, side, side), as_image(op[0]).dim(1)
    if unequal(channels, outputs * side * side):
        needed = f"{outputs * side * side} channels (output_dim {outputs} x {side} x {side} bins)"
        message = f"{OP} needs {needed}, but {operand(0)} has {show(channels)}"
        raise Failure("shape-mismatch", message, input=0, sides=[Side(0, 1)], likely=[top])
    return top


@rule("BoxAnnotatorOHEM")
def hard_examples(op: Layer) -> list[Tensor]:
    return [as_image(op[2], 2), as_image(op[3], 3)]
