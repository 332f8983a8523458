"""Does for one row what the parser does before it builds the module, and runs the module's rule."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.dialects.yolo.catalog import ELEMENTWISE, Module
from shapelens.dialects.yolo.custom import infer_custom, refuse_forked
from shapelens.dialects.yolo.ops import rule
from shapelens.dialects.yolo.read import DISORDERED, OTHER_ROWS
from shapelens.dialects.yolo.row import LAYOUT, Row, booked, booked_as
from shapelens.dialects.yolo.scaling import present, setting
from shapelens.dialects.yolo.words import NotPython, resolved
from shapelens.graph.arguments import Undecided
from shapelens.graph.context import Context
from shapelens.graph.model import Node, Role
from shapelens.graph.uses import Contraction, WeightUse
from shapelens.shapes.checks import blank
from shapelens.shapes.failure import OP, Failure, count_mismatch
from shapelens.shapes.tensor import Tensor

USUAL_SIZE = 640
MAX_STACK = 64  # copies that each change the shape

_ANY_ARGUMENTS = (*ELEMENTWISE, "nn.BatchNorm2d")


def infer(node: Node, inputs: Sequence[Tensor | None], context: Context, *, yolov5: bool) -> Sequence[Tensor]:
    if node.role is Role.INPUT:
        return [_image(context)]
    if node.data is None or context.fact(DISORDERED):
        context.note(WeightUse("weights", None))
        context.note(Contraction((None,)))
        return ()
    if node.data.module is None:
        return infer_custom(node, inputs, context, yolov5=yolov5)
    refuse_forked(node)
    op = Row(node, inputs, context, node.data.module, yolov5=yolov5)
    try:
        _check_sources(op)
        op.values = _bound(op)
        y = _stacked(op)
    except Undecided:
        op.work.untold()
        y = op.likely
    except Failure as failure:
        if not failure.likely and op.likely.shape:
            failure.likely, failure.certain = (op.likely,), (blank(op.likely, range(1, 4)),)
        raise
    _note_work(op)
    return [y]


def _image(context: Context) -> Tensor:
    if context.fact(OTHER_ROWS):
        context.assume("The rows are assumed to count as Ultralytics counts them")
    channels = setting(context, "channels", setting(context, "ch", 3))
    return Tensor("float32", (1, channels if type(channels) is int else None, USUAL_SIZE, USUAL_SIZE), LAYOUT)


def _check_sources(op: Row) -> None:
    needs_list = op.module.kind in ("join", "head")
    if needs_list and not op.node.data.is_list:
        raise Failure("wrong-arity", f"{OP} needs a list of rows for 'from', as in [-1, 6]", input=0)
    if op.node.data.is_list and not needs_list:
        raise Failure("wrong-arity", f"{OP} needs one row for 'from', without brackets", input=0)
    if not op.inputs:
        raise count_mismatch("input", 0, 1, None)


def _bound(op: Row) -> dict[str, Any]:
    """The arguments by name."""
    module: Module = op.module
    names, written = module.parameters, op.node.data.arguments
    if op.node.own_op:
        written = written[: len(names)]
    values = []
    for index, value in enumerate(written):
        try:
            values.append(resolved(value, op.context, op.yolov5))
        except NotPython:
            hint = "; a pair is written [3, 3]" if value.startswith("(") else "; is a comma missing?" * (" " in value)
            message = f"{OP} needs arguments that Python can read, but one is '{value}'{hint}"
            raise Failure("invalid-attribute", message, attribute=_name(names, index)) from None
    if module.name in _ANY_ARGUMENTS:
        return {}
    if module.name == "A2C2f" and present(op.context) in ("l", "x"):
        values += [True, 1.2]
    least = len(names) - len(module.defaults)
    if not least <= len(values) <= len(names):
        failure = count_mismatch("argument", len(values), least, len(names), f", {module.signature}")
        failure.code = "missing-attribute" if len(values) < least else "invalid-attribute"
        failure.attribute = _name(names, len(names))
        raise failure
    return dict(zip(names, values, strict=False))


def _name(names: Sequence[str], index: int) -> str:
    return names[index] if index < len(names) else f"arg{index}"


def _stacked(op: Row) -> Tensor:
    """Any module but a block is repeated in a row, each copy built for the channels that the first gets."""
    compute = rule.get(op.name)
    assert compute is not None
    y = compute(op)
    count = 1 if op.module.kind == "block" else op.repeats
    if count > 1 and op.module.kind != "layer":
        message = f"{OP} cannot be repeated, since it reads a list and gives none"
        raise Failure("invalid-attribute", message, attribute="repeats")
    first, result, op.stacked = op[0], booked(y), True
    for done in range(1, count):
        x = booked_as(y, booked(first))
        op.inputs = [x]
        if done == MAX_STACK:
            op.likely = blank(y, range(1, 4))
            raise Undecided
        is_steady = y.shape == first.shape
        with op.work.times(count - done if is_steady else 1):
            y = booked_as(compute(op), result)
        if is_steady:
            break
    return y


def _note_work(op: Row) -> None:
    work = op.work
    if work.parameters != 0:
        op.note(WeightUse("weights", None if work.parameters is None else (work.parameters,)))
    if work.multiply_adds != 0:
        op.note(Contraction((work.multiply_adds,)))
