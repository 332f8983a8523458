"""Runs a layer's rule, between the checks that Caffe makes of every layer."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.caffe.catalog import DATA_SETS, ELEMENT_WISE, MANY, SHAPE_KEEPING, TYPES, is_lookalike
from shapelens.dialects.caffe.foreign import FOREIGN
from shapelens.dialects.caffe.layer import FLOAT, UNRANKED, Layer, block_name
from shapelens.dialects.caffe.legacy import modern_type
from shapelens.dialects.caffe.ops import rule
from shapelens.dialects.caffe.ops.sources import UNDECLARED, legacy_input
from shapelens.dialects.caffe.schema import LAYER
from shapelens.dialects.caffe.trained import check_trained
from shapelens.graph.arguments import Rule, Undecided, apply_rule
from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, count_mismatch, misspelt_operator, operand
from shapelens.shapes.tensor import Tensor, show_shape
from shapelens.syntax.proto.decode import INVALID
from shapelens.syntax.spelling import closest, did_you_mean

MAX_COUNT = 2**31 - 1
MAX_AXES = 32
FILLERS = ("constant", "gaussian", "uniform", "xavier", "msra", "positive_unitball", "bilinear")
# Among the short names of forks' layers, one that is a letter away is usually another layer: Sum and Sub, Pow and Pad.
_SUGGESTED = tuple(name for name, kind in TYPES.items() if kind.stock or (len(name) > 4 and name not in ELEMENT_WISE))


def infer(node: Node, inputs: Sequence[Tensor | None], context: Context) -> Sequence[Tensor]:
    op = Layer(node, _bottoms(inputs), context)
    tops = [legacy_input(op)] if node.hoisted else _run(op)
    for index, top in enumerate(tops[: op.tops]):
        _check_size(top, index, bool(inputs))
    if unread := node.attrs.get(INVALID):
        raise Failure("invalid-attribute", f"{OP} cannot read its {unread[0]}", attribute=unread[0], likely=tops)
    return tops


def _bottoms(inputs: Sequence[Tensor | None]) -> list[Tensor]:
    for index, x in enumerate(inputs):
        if x == UNDECLARED:
            message = f"The input {operand(index)} has no input_shape or input_dim, so Caffe makes no such blob"
            raise Failure("undefined-name", message, input=index)
    return [x if x and x.dtype else UNRANKED for x in inputs]


def _run(op: Layer) -> Sequence[Tensor]:
    found, bottoms, unknown = rule.get(op.name), op.tensors, [UNRANKED] * op.tops
    _check_lists(op, len(bottoms))
    if found is None:
        failure = _no_rule(op)
        failure.likely = failure.certain = tuple(unknown)
        raise failure
    if not op.has(FOREIGN):
        return _apply(op, found)
    if bottoms and (op.name in SHAPE_KEEPING or (op.name == "Eltwise" and len({x.shape for x in bottoms}) == 1)):
        return [bottoms[0], *unknown[1:]]  # unchecked, since the fork's field may be what makes the layer sound
    op.context.remark("Its shapes are not inferred, because a field that a fork adds may change them.")
    if block_name(op.node) and "weight_filler" in LAYER.inner(block_name(op.node)).fields:
        op.learn("weights", None)
        op.contract(None)
        check_trained(op, counted_all=False)
    return unknown


def _apply(op: Layer, found: Rule[Layer]) -> Sequence[Tensor]:
    if op.name in TYPES:
        _check_arity(op, "bottom", len(op.inputs), TYPES[op.name].bottoms)
        _check_arity(op, "top", op.tops, TYPES[op.name].tops)
    try:
        tops = apply_rule(found, op)
    except Undecided:
        tops = [UNRANKED] * op.tops
    else:
        check_trained(op, counted_all="blobs" not in op.node.data)
    _check_param_count(op)
    _check_fillers(op)
    return tops


def _no_rule(op: Layer) -> Failure:
    name = op.name
    if not name:
        return Failure("missing-attribute", "A layer needs a type")
    if name == "Python":
        message = "A Python layer's code decides its shapes; give them as input shapes to check what follows"
        return Failure("unknown-operator", message, severity="information")
    is_modern = op.node.at.field.name == "layer"
    meant = (modern_type(name) or closest(name, _SUGGESTED)) if is_modern else None
    if meant and not is_lookalike(name, meant):
        return misspelt_operator(f"Caffe has no layer type '{name}'", meant)
    message = f"There is no rule for the layer type '{name}', so its tops are unknown"
    return Failure("unknown-operator", message, severity="information", once=True)


def _check_arity(op: Layer, word: str, found: int, allowed: range) -> None:
    if found in allowed:
        return
    low, high = allowed[0], allowed[-1]
    failure = count_mismatch(word, found, low, None if high == MANY else high)
    if found > high:
        failure.input, failure.output = (high, None) if word == "bottom" else (None, high)
    if word == "bottom" or op.name not in DATA_SETS:
        raise failure
    op.warn(failure)  # many forks make their data layers give more


def _check_lists(op: Layer, bottoms: int) -> None:
    fields, report = op.node.data, op.context.report
    if fields.get("include") and fields.get("exclude"):
        report(bad_operand("exclude", "either include or exclude rules, but has both"))
    flags = len(fields.get("propagate_down", ()))
    if flags not in (0, bottoms):
        report(bad_operand("propagate_down", f"as many propagate_down as bottoms ({bottoms}), but has {flags}"))
    weights = len(fields.get("loss_weight", ()))
    tops = op.tops or 1  # Caffe gives a loss the top that it lacks
    if weights not in (0, tops):
        report(bad_operand("loss_weight", f"as many loss_weight as tops ({tops}), but has {weights}"))


def _check_param_count(op: Layer) -> None:
    given = len(op.node.data.get("param", ()))
    if given > len(op.learned) and op.name in TYPES and TYPES[op.name].stock:
        field = "param" if op.node.at.field.name == "layer" else "blobs_lr"
        needed = f"no more {field} entries than weight blobs ({len(op.learned)}), but has {given}"
        op.context.report(bad_operand(f"param {len(op.learned)}" if field == "param" else field, needed))


def _check_fillers(op: Layer) -> None:
    for field, filler in op.node.attrs.items():
        name = filler.get("type") if field.endswith("filler") and isinstance(filler, dict) else None
        if name is not None and name not in FILLERS:
            meant = closest(name, FILLERS)
            message = f"Caffe has no filler '{name}'" + did_you_mean(meant)
            op.warn(Failure("invalid-attribute", message, attribute=f"{field} type", suggestion=meant))


def _check_size(top: Tensor, index: int, has_bottom: bool) -> None:
    if top.shape is None:
        return
    if len(top.shape) > MAX_AXES:
        message = f"A blob may have {MAX_AXES} axes, but {OP} gives {len(top.shape)}"
        raise Failure("limit-exceeded", message, output=index)
    size = 1
    for dim in top.shape:
        size *= dim if isinstance(dim, int) else 0
    if size > MAX_COUNT:
        message = f"A blob may have {MAX_COUNT:,} elements, but {OP} gives {size:,}: {show_shape(top.shape)}"
        likely = [Tensor(FLOAT, (None,) * len(top.shape))] * (index + 1)
        raise Failure("limit-exceeded", message, output=index, sides=[Side(0)] * has_bottom, likely=likely)
