"""Graphs for OpenCV's dnn module. They leave out weights and types, and OpenCV reads some operators its own way."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.tensorflow.operation import Op
from shapelens.shapes.failure import Failure
from shapelens.shapes.reshape import to_matrix
from shapelens.shapes.tensor import UNKNOWN, Tensor

_BLOB = "float32"


def layer_output(op: str, inputs: Sequence[Tensor]) -> Tensor:
    """The output of a layer that TensorFlow lacks."""
    x = inputs[0] if inputs else UNKNOWN
    if op == "Flatten":
        return to_matrix(x, 1 if x.rank != 0 else 0).with_dtype(_BLOB)
    if op == "PriorBox":
        return Tensor(_BLOB, (1, 2, None))
    return Tensor(_BLOB, (1, 1, None, 7)) if op == "DetectionOutput" else x.with_dtype(_BLOB)


def despite(op: Op, failure: Failure, *, computed: bool) -> Sequence[Tensor]:
    """The outputs of a node that TensorFlow would refuse: the rule's own, if only types and attributes are amiss."""
    sound = all(fault.code in ("missing-attribute", "type-mismatch") for fault in op.faults)
    if op.name == "Reshape" and 0 in (op.inputs[-1].value or () if op.inputs else ()):
        sound = False  # OpenCV copies a dim where TensorFlow reads a zero
    outputs = (failure.likely if sound else ()) or (UNKNOWN,) * max(len(op.outputs), 1)
    return [y.with_dtype(_BLOB) for y in outputs] if computed else outputs
