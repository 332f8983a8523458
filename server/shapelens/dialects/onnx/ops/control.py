"""If, Loop and Scan."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.types import OPTIONAL, content_of, members_of, optional_of, type_name
from shapelens.graph.loops import steady
from shapelens.graph.model import Graph, Node, Role
from shapelens.shapes.axes import inserted
from shapelens.shapes.checks import normalise_axis, require_dim, require_rank
from shapelens.shapes.compare import contradicts, merge_tensors, relax
from shapelens.shapes.dims import Dim, differ, maximum
from shapelens.shapes.failure import OP, Failure, Side, bad_operand
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.shapes.values import scalar

MAX_TRIALS = 4  # passes over a body before what it carries is given up as unknown


def body_of(op: Op, name: str, inputs: int, outputs: int) -> Graph:
    """A graph attribute that takes and gives so many values."""
    graph: Graph = op.written[name]
    nodes = [item for item in graph.declarations if isinstance(item, Node)]
    defaults = {node.outputs[0] for node in nodes if node.role is Role.CONSTANT}
    taken = len(graph.parameters)
    if not taken - sum(node.outputs[0] in defaults for node in graph.parameters) <= inputs <= taken:
        raise bad_operand(name, f"a {name} with {inputs} inputs, but it has {taken}")
    given = sum(len(node.inputs) for node in nodes if node.role is Role.OUTPUT)
    if given != outputs:
        raise bad_operand(name, f"a {name} with {outputs} outputs, but it has {given}")
    return graph


def enter(graph: Graph, arguments: Sequence[Tensor]) -> list[Tensor]:
    """The arguments, with their gaps filled from what the body declares."""
    pairs = zip(arguments, graph.parameters, strict=False)
    return [x if contradicts(x, node.data) else merge_tensors(x, node.data) for x, node in pairs]


def either(a: Tensor, b: Tensor) -> Tensor:
    """Like `relax`, for values that may be optionals, or empty sequences."""
    if a.dtype and b.dtype and (a.dtype == OPTIONAL) != (b.dtype == OPTIONAL):
        a, b = (x if x.dtype == OPTIONAL else optional_of(x) for x in (a, b))
    if a != b and () in (members_of(a), members_of(b)):
        return (b if members_of(a) == () else a)._replace(extra=None)
    return relax(a, b)._replace(dtype=a.dtype or b.dtype)


@rule("If")
def if_(op: Op) -> Sequence[Tensor]:
    op.require_single(0)
    branches = [body_of(op, name, 0, op.outputs) for name in ("then_branch", "else_branch")]
    condition = scalar(op[0])
    if isinstance(condition, int):
        # Exporters guard operators that fit only some shapes, so the other branch is checked without them.
        live = branches[not condition]
        first, second = (
            op.context.infer(g, (), records=g is live, sized=g is live, always=g is live) for g in branches
        )
        outputs = list(first if condition else second)
    else:
        first, second = (op.context.infer(branch, ()) for branch in branches)
        outputs = list(map(either, first, second))
    for index, (a, b) in enumerate(zip(first, second, strict=True)):
        p, q = (type_name(content_of(x) if x.dtype == OPTIONAL else x) for x in (a, b))
        if p and q and p != q:
            message = f"{OP} needs branches of equal types, but output {index} is {p} in one and {q} in the other"
            raise Failure("type-mismatch", message, output=index, likely=outputs)
    return outputs


def _steady(op: Op, body: Graph, before: list[Tensor], carried: list[Tensor], after: list[Tensor]) -> list[Tensor]:
    """What holds of the carried values on every pass. A Loop's body gives its condition before them."""
    skip = len(before) // 2

    def widen(state: list[Tensor]) -> list[Tensor]:
        results = op.context.infer(body, [*before, *state, *after], records=False, checked=False)
        return list(map(either, state, results[skip:]))

    return steady(carried, widen, MAX_TRIALS)


def _stacked(x: Tensor, count: Dim, axis: int = 0) -> Tensor:
    if x.shape is None:
        return Tensor(x.dtype)
    axis = normalise_axis(axis, len(x.shape) + 1, source="scan_output_axes")
    return inserted(x, axis, count)


@rule("Loop")
def loop(op: Op) -> list[Tensor]:
    entry = op.tensors[2:]
    if op.outputs < len(entry):
        raise Failure("wrong-arity", f"{OP} needs an output for each of {len(entry)} carried values")
    body = body_of(op, "body", 2 + len(entry), 1 + op.outputs)
    # onnxruntime gives the counter and the condition rank 1 where the body asks for it.
    counter, condition = (
        Tensor(dtype, (1,) if node.data.rank == 1 else ())
        for dtype, node in zip(("int64", "bool"), body.parameters, strict=False)
    )
    before = [counter, condition._replace(value=(True,)) if scalar(op[1]) else condition]
    carried = _steady(op, body, before, [x.plain() for x in entry], [])
    again, *results = op.context.infer(body, [*before, *enter(body, [*before, *carried])[2:]])
    counted = op.given(0) and (scalar(op[1]) or not op.given(1)) and (scalar(again) or again == condition)
    trips = maximum(op.number(0), 0) if counted else None
    finals = results if differ(trips, 0) else list(map(_final, entry, results))
    scans = (_stacked(y, op.open_size() if trips is None else trips) for y in results[len(entry) :])
    return [*(y.plain() for y in finals[: len(entry)]), *scans]


def _final(entry: Tensor, result: Tensor) -> Tensor:
    """A carried value after a loop that may not run at all."""
    return either(content_of(entry) if entry.dtype == OPTIONAL != result.dtype else entry, result)


@rule("Scan")
def scan(op: Op) -> list[Tensor]:
    batched = op.version < 9  # then there is a batch axis, and an input of lengths
    inputs, scanned = op.tensors[batched:], op.integer("num_scan_inputs", least=1)
    states = len(inputs) - scanned
    if not 0 <= states <= op.outputs:
        found = f"it is {scanned}, with {len(inputs)} inputs and {op.outputs} outputs"
        raise bad_operand("num_scan_inputs", f"an input and an output for each state, but {found}")
    body = body_of(op, "body", len(inputs), op.outputs)
    batch = inputs[-1].dim(0)
    if batched:
        inputs = [x.with_shape(x.shape and x.shape[1:]) for x in inputs]
    steps, slices = _slices(op, inputs[states:], batched + states)
    carried = _steady(op, body, [], [x.plain() for x in inputs[:states]], slices)
    results = op.context.infer(body, enter(body, [*carried, *slices]))
    axes = _axes(op, "scan_output_axes", op.outputs - states)
    outputs = [*(y.plain() for y in results[:states]), *map(_stacked, results[states:], [steps] * len(axes), axes)]
    return [_stacked(y, batch) for y in outputs] if batched else outputs


def _axes(op: Op, name: str, count: int) -> tuple[int, ...]:
    axes = op.integers(name) or (0,) * count
    if len(axes) != count:
        raise bad_operand(name, f"{count} {name}, but has {len(axes)}")
    return axes


def _slices(op: Op, inputs: Sequence[Tensor], first: int) -> tuple[Dim, list[Tensor]]:
    """The number of steps, and what the body sees of each scanned input."""
    steps: Dim = None
    slices, owner = [], None
    for index, (x, axis) in enumerate(zip(inputs, _axes(op, "scan_input_axes", len(inputs)), strict=True), first):
        axis = normalise_axis(axis, require_rank(x, min=1, input=index).rank, source="scan_input_axes")
        steps = require_dim(x, axis, steps, input=index, other=owner)
        owner = owner or Side(index, axis)
        slices.append(x.with_shape(x.shape and x.shape[:axis] + x.shape[axis + 1 :]) if x.dtype else UNKNOWN)
    return steps, slices
