"""Losses and accuracy. Caffe compares labels by their count, not their shape."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import SCALAR, Layer, as_image, blob, count
from shapelens.dialects.caffe.ops import rule
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.dims import Dim, mul, show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.requirements import below, unequal
from shapelens.shapes.tensor import Tensor, show_shape

_LOSS = (SCALAR,)


def require_same_batch(x: Tensor, target: Tensor) -> None:
    require_rank(x, min=1)
    require_dim(require_rank(target, min=1, input=1), 0, x.dim(0), input=1, other=Side(0, 0), likely=_LOSS)


def _require_count(needed: Dim, what: str, x: Tensor, target: Tensor, *, start: int = 0, input: int = 1) -> None:
    if unequal(count(target, start), needed):
        found = f"{operand(input)} has {show(count(target, start))}: {show_shape(target.shape)}"
        message = f"{OP} needs {show(needed)} {what} for {operand(0)} {show_shape(x.shape)}, but {found}"
        sides = [Side(0), Side(input)]
        raise Failure("shape-mismatch", message, input=input, sides=sides, likely=_LOSS, certain=_LOSS)


def _classes(op: Layer, scores: Tensor, labels: Tensor) -> Dim:
    """The number of classes. Every other position of the scores needs a label."""
    axis = op.axis(scores.rank)
    _require_count(mul(count(scores, 0, axis), count(scores, axis + 1)), "labels", scores, labels)
    return scores.dim(axis)


def _require_ones(x: Tensor, axes: range, input: int) -> None:
    for axis in axes:
        require_dim(as_image(x, input), axis, 1, input=input, likely=_LOSS, certain=_LOSS)


@rule("Accuracy")
def accuracy(op: Layer) -> list[Tensor]:
    scores = op[0]
    classes = _classes(op, scores, op[1])
    if below(classes, op.value("top_k")):
        message = f"{OP} needs at least {op.value('top_k')} classes for top_k, but {operand(0)} has {show(classes)}"
        raise Failure("shape-mismatch", message, attribute="top_k", sides=[Side(0, op.axis(scores.rank))], likely=_LOSS)
    return [SCALAR, blob(classes)]


@rule("SoftmaxWithLoss")
def softmax_loss(op: Layer) -> list[Tensor]:
    scores, labels = op[0], op[1]
    op.number("axis", "axis")
    if op.tops > 1:
        # Caffe hands the two loss weights on to a Softmax with one top (softmax_loss_layer.cpp).
        message = f"{OP} cannot be set up with a second top; take the probabilities from a Softmax layer"
        op.context.report(Failure("wrong-arity", message, output=1))
    require_same_batch(scores, labels)
    _classes(op, scores, labels)
    return [SCALAR, scores]


@rule("InfogainLoss")
def infogain_loss(op: Layer) -> list[Tensor]:
    """A second top holds the probabilities."""
    scores, labels, matrix = op[0], op[1], op.given(2)
    if op.tops > 1 and not op.node.data.get("loss_weight"):
        op.context.report(bad_operand("loss_weight", "a loss_weight for each of its 2 tops, such as 1 and 0"))
    require_same_batch(scores, labels)
    classes = _classes(op, scores, labels)
    if matrix is not None:
        _require_count(mul(classes, classes), "elements in its matrix", scores, matrix, input=2)
    elif not op.has("source"):
        raise op.missing("a third bottom, or source")
    return [SCALAR, scores]


@rule("EuclideanLoss")
def euclidean_loss(op: Layer) -> Tensor:
    x, target = op[0], op[1]
    require_same_batch(x, target)
    _require_count(count(x, 1), "targets a sample", x, target, start=1)
    return SCALAR


@rule("SigmoidCrossEntropyLoss")
def sigmoid_loss(op: Layer) -> Tensor:
    x, target = op[0], op[1]
    require_same_batch(x, target)
    _require_count(count(x), "targets", x, target)
    return SCALAR


@rule("HingeLoss")
def hinge_loss(op: Layer) -> Tensor:
    require_same_batch(op[0], op[1])
    return SCALAR


@rule("MultinomialLogisticLoss")
def logistic_loss(op: Layer) -> Tensor:
    require_same_batch(op[0], op[1])
    _require_ones(op[1], range(1, 4), 1)
    return SCALAR


@rule("ContrastiveLoss")
def contrastive_loss(op: Layer) -> Tensor:
    a, b = op[0], op[1]
    require_same_batch(a, b)
    require_dim(as_image(b, 1), 1, as_image(a).dim(1), input=1, other=Side(0, 1), likely=_LOSS)
    _require_ones(a, range(2, 4), 0)
    _require_ones(b, range(2, 4), 1)
    _require_ones(op[2], range(1, 4), 2)
    return SCALAR


@rule("SmoothL1Loss")
def smooth_l1_loss(op: Layer) -> Tensor:
    """The targets, and any weights after them, have the shape of `x`."""
    x, others = op[0], op.tensors[1:]
    require_same_batch(x, others[0])
    for input, other in enumerate(others, 1):
        for axis in (1, 2, 3):
            needed = as_image(x).dim(axis)
            require_dim(as_image(other, input), axis, needed, input=input, other=Side(0, axis), likely=_LOSS)
    return SCALAR


@rule("CenterLoss", "SmoothL1LossOHEM", "SoftmaxWithLossOHEM", "VoxelSoftmaxLoss")
def other_loss(op: Layer) -> Tensor:
    return SCALAR
