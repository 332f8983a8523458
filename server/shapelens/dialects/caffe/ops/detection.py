"""The layers that SSD, Fast R-CNN and R-FCN add."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import FLOAT, SCALAR, UNRANKED, Layer, as_image, blob
from shapelens.dialects.caffe.ops import op
from shapelens.dialects.caffe.ops.losses import require_same_batch
from shapelens.shapes.checks import require_dim
from shapelens.shapes.dims import Dim, differ, floordiv, mul, product, show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.tensor import Tensor

MAX_RATIOS = 256


@op("PriorBox")
def prior_box(layer: Layer, features: Tensor, image: Tensor | None = None) -> Tensor:
    """Four corners for each prior of each cell, then as many variances, whatever the batch."""
    smallest, largest = layer["min_size"], layer["max_size"]
    if not smallest:
        raise layer.missing("min_size")
    if len(largest) not in (0, len(smallest)):
        raise bad_operand("max_size", f"as many max_size as min_size ({len(smallest)}), but has {len(largest)}")
    if min(smallest) <= 0:
        layer.context.report(bad_operand("min_size", f"a min_size above 0, but it is {min(smallest):g}"))
    elif any(high <= low for low, high in zip(smallest, largest, strict=False)):
        layer.context.report(bad_operand("max_size", "each max_size to be above its min_size"))
    if len(layer["variance"]) not in (0, 1, 4):
        layer.context.report(bad_operand("variance", f"1 or 4 variances, but has {len(layer['variance'])}"))
    ratios = _ratio_count(layer)
    priors = ratios and ratios * len(smallest) + len(largest)
    cells = as_image(features)
    layer.context.remark(f"Priors for each cell: {show(priors)}.")
    return Tensor(FLOAT, (1, 2, product([cells.dim(2), cells.dim(3), priors, 4])))


def _ratio_count(layer: Layer) -> int | None:
    if len(layer["aspect_ratio"]) > MAX_RATIOS:
        return None
    ratios = [1.0]
    for ratio in layer["aspect_ratio"]:
        if all(abs(ratio - other) >= 1e-6 for other in ratios):
            ratios += [ratio, 1 / ratio if ratio else float("inf")] if layer["flip"] else [ratio]
    return len(ratios)


def _check_predictions(layer: Layer, boxes: Tensor, scores: Tensor, priors: Tensor, top: Tensor) -> None:
    classes = layer.positive("num_classes")
    require_same_batch(boxes, scores)
    count = floordiv(as_image(priors, 2).dim(2), 4)
    coordinates = 4 if layer["share_location"] else 4 * classes
    for input, x, each, what in ((0, boxes, coordinates, "coordinates"), (1, scores, classes, "classes")):
        found = as_image(x, input).dim(1)
        if differ(found, mul(count, each)):
            needed = f"{show(mul(count, each))} values ({show(count)} priors in {operand(2)} x {each} {what})"
            message = f"{OP} needs {needed}, but {operand(input)} has {show(found)}"
            sides = [Side(2, 2), Side(input, 1)]
            raise Failure("shape-mismatch", message, input=input, sides=sides, likely=[top], certain=[top])


def _rows(layer: Layer, width: int) -> Tensor:
    """A table whose length depends on the data."""
    return Tensor(FLOAT, (1, 1, layer.context.symbol(0, 2, hidden=True), width))


@op("DetectionOutput")
def detection_output(layer: Layer, boxes: Tensor, scores: Tensor, priors: Tensor, *others: Tensor) -> Tensor:
    top = _rows(layer, 7)
    # With these, Synopsys's fork takes the predictions of each feature map apart.
    if not (layer["no_permute"] or "nbottom" in layer or len(others) > 2):
        _check_predictions(layer, boxes, scores, priors, top)
    return top


@op("MultiBoxLoss")
def multibox_loss(layer: Layer, boxes: Tensor, scores: Tensor, priors: Tensor, *others: Tensor) -> Tensor:
    _check_predictions(layer, boxes, scores, priors, SCALAR)
    return SCALAR


@op("DetectionEvaluate")
def detection_evaluate(layer: Layer, detections: Tensor, truth: Tensor, *others: Tensor) -> Tensor:
    if others:  # Cascade R-CNN has another layer of this name
        return UNRANKED
    top = _rows(layer, 5)
    require_dim(as_image(detections), 3, 7, likely=[top], certain=[top])
    return top


def _regions(rois: Tensor) -> Dim:
    return as_image(rois, 1).dim(0)


@op("ROIPooling")
def roi_pooling(layer: Layer, x: Tensor, rois: Tensor) -> Tensor:
    return blob(_regions(rois), as_image(x).dim(1), layer.positive("pooled_h"), layer.positive("pooled_w"))


@op("ROIAlign")
def roi_align(layer: Layer, x: Tensor, rois: Tensor) -> Tensor:
    """Some forks read the size from another block."""
    return blob(_regions(rois), as_image(x).dim(1), layer["pooled_h"] or None, layer["pooled_w"] or None)


@op("PSROIPooling")
def position_sensitive_pooling(layer: Layer, x: Tensor, rois: Tensor) -> Tensor:
    outputs, side = layer.positive("output_dim"), layer.positive("group_size")
    top, channels = blob(_regions(rois), outputs, side, side), as_image(x).dim(1)
    if differ(channels, outputs * side * side):
        needed = f"{outputs * side * side} channels (output_dim {outputs} x {side} x {side} bins)"
        message = f"{OP} needs {needed}, but {operand(0)} has {show(channels)}"
        raise Failure("shape-mismatch", message, input=0, sides=[Side(0, 1)], likely=[top])
    return top


@op("BoxAnnotatorOHEM")
def hard_examples(layer: Layer, rois: Tensor, losses: Tensor, labels: Tensor, weights: Tensor) -> list[Tensor]:
    return [as_image(labels, 2), as_image(weights, 3)]
