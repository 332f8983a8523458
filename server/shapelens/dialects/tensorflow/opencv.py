"""Graphs for OpenCV's dnn module. They leave out weights and types, and OpenCV reads some operators its own way."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.tensorflow.facts import OPENCV_OPERATORS, is_opencv
from shapelens.dialects.tensorflow.operation import Op
from shapelens.graph.context import FileFacts
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Item, Node
from shapelens.shapes.failure import Failure
from shapelens.shapes.reshape import to_matrix
from shapelens.shapes.tensor import UNKNOWN, Tensor

_BLOB = "float32"
_LAYERS = "layers of OpenCV"  # a fact for each: its name, and whether its operator proves the file to be OpenCV's


def notice(node: Node) -> Sequence[Item]:
    """Every layer of OpenCV's says that the file goes unchecked, and `is_first_notice` keeps one."""
    message = f"{node.op} is a layer of OpenCV's dnn module, so no shape, type or input in this file is checked"
    place = (node.at.get("op") or node.at).place
    said = Diagnostic("opencv-graph", "information", message, place, node.name)
    return said, Fact(node.at, _LAYERS, (node.name, OPENCV_OPERATORS[node.op]))


def is_first_notice(diagnostic: Diagnostic, facts: FileFacts) -> bool:
    name, _ = max(facts.facts(_LAYERS), key=lambda layer: layer[1], default=(None, False))
    return is_opencv(facts) and (diagnostic.node or "") == name


def layer_output(op: str, inputs: Sequence[Tensor]) -> Tensor:
    """The output of a layer that TensorFlow lacks."""
    x = inputs[0] if inputs else UNKNOWN
    if op == "Flatten":
        return to_matrix(x, 1 if x.rank != 0 else 0).with_dtype(_BLOB)
    if op == "PriorBox":
        return Tensor(_BLOB, (1, 2, None))
    return Tensor(_BLOB, (1, 1, None, 7)) if op == "DetectionOutput" else x.with_dtype(_BLOB)


def opencv_outputs(op: Op, failure: Failure, *, computed: bool) -> Sequence[Tensor]:
    """The outputs of a node that TensorFlow would refuse: the rule's own, if only types and attributes are amiss."""
    sound = all(fault.code in ("missing-attribute", "type-mismatch") for fault in op.faults)
    if op.name == "Reshape" and 0 in (op.inputs[-1].value or () if op.inputs else ()):
        sound = False  # OpenCV copies a dim where TensorFlow reads a zero
    outputs = (failure.likely if sound else ()) or (UNKNOWN,) * max(len(op.outputs), 1)
    return [y.with_dtype(_BLOB) for y in outputs] if computed else outputs
