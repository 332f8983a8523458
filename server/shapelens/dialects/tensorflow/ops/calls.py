"""Calls of the library's functions, and TF2's conditionals and loops."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from shapelens.dialects.tensorflow.facts import function_key
from shapelens.dialects.tensorflow.operation import Op, refined
from shapelens.dialects.tensorflow.ops import rule
from shapelens.graph.loops import steady
from shapelens.graph.model import Graph
from shapelens.shapes.compare import relax, shapes_differ
from shapelens.shapes.failure import bad_operand
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor
from shapelens.shapes.values import scalar

MAX_TRIALS = 4  # of a loop's body, before its shapes count as unknown


def _function(op: Op, attribute: str, name: str, count: int) -> Graph | None:
    """The function that an attribute names, if it takes `count` arguments."""
    graph: Graph | None = op.context.fact(function_key(name))
    if graph is None:
        failure = bad_operand(attribute, f"a function for '{attribute}', but the library has no '{name}'")
    elif any(map(graph.data.is_list, (*graph.data.inputs, *graph.data.outputs))):
        return None
    elif len(graph.parameters) != count:
        failure = bad_operand(attribute, f"'{name}' to take {count} arguments, but it takes {len(graph.parameters)}")
    else:
        return graph
    op.warn(failure)
    return None


def _call(
    op: Op, graph: Graph | None, arguments: Sequence[Tensor], *, checked: bool = True, always: bool = False
) -> list[Tensor]:
    """As many results as the node has outputs. An argument of another type than its parameter's tells nothing."""
    results: Sequence[Tensor] = ()
    if graph is not None:
        pairs = zip(arguments, (parameter.data for parameter in graph.parameters), strict=True)
        passed = [x._replace(extra=None) if declared.dtype in (None, x.dtype) else None for x, declared in pairs]
        results = op.context.infer(graph, passed, checked=checked, always=always)
    return [*results, *[UNKNOWN] * len(op.outputs)][: len(op.outputs)]


def _with_declared(op: Op, results: Sequence[Tensor]) -> list[Tensor]:
    """TensorFlow takes `output_shapes` on trust."""
    shapes = op.value("output_shapes")
    if shapes and len(shapes) != len(results):
        raise bad_operand("output_shapes", f"a shape for each of its {len(results)} outputs, but has {len(shapes)}")
    return [
        Tensor(None, shape) if shapes_differ(y.shape, shape) else refined(y, shape)
        for y, shape in zip(results, shapes or [None] * len(results), strict=True)
    ]


def direct_call(op: Op) -> list[Tensor]:
    """A node whose operator is a function."""
    return _call(op, _function(op, "op", op.name, len(op.inputs)), op.inputs, always=True)


@rule("PartitionedCall", "StatefulPartitionedCall", "TPUPartitionedCall")
def call(op: Op) -> list[Tensor]:
    arguments = op.inputs[: len(op.value("Tin"))]
    return _call(op, _function(op, "f", op.value("f"), len(arguments)), arguments, always=True)


@rule("SymbolicGradient")
def gradient(op: Op) -> list[Tensor]:
    """A gradient has the shape of its input, or of the variable behind it."""
    return [
        Tensor(None, (x.inner[0].shape if x.inner else None) if x.dtype == "resource" else x.shape) for x in op.inputs
    ]


def _branch(op: Op, branches: Sequence[tuple[str, str]], taken: int | None) -> list[Tensor]:
    arguments = op.inputs[1:]
    alive = [pair for index, pair in enumerate(branches) if taken in (None, index)]
    results = [_call(op, _function(op, *pair, len(arguments)), arguments, always=len(alive) == 1) for pair in alive]
    return _with_declared(op, [reduce(relax, options).plain() for options in zip(*results, strict=True)])


@rule("If", "StatelessIf")
def if_(op: Op) -> list[Tensor]:
    known = scalar(op[0]) if op[0].shape == () else None
    taken = int(not known) if isinstance(known, int) else None
    return _branch(op, [(name, op.value(name)) for name in ("then_branch", "else_branch")], taken)


@rule("Case", "StatelessCase")
def case(op: Op) -> list[Tensor]:
    """An index out of range takes the last branch."""
    names, known = op.value("branches"), scalar(op[0])
    taken = (known if 0 <= known < len(names) else len(names) - 1) if isinstance(known, int) else None
    return _branch(op, [("branches", name) for name in names], taken)


@rule("While", "StatelessWhile")
def while_(op: Op) -> list[Tensor]:
    """Widens the shapes until the body keeps them, and only then checks the body."""
    condition, body = (_function(op, name, op.value(name), len(op.inputs)) for name in ("cond", "body"))
    state = [Tensor(x.dtype, x.shape, inner=x.inner) for x in op.inputs]
    invariants = (
        op.value("output_shapes") if len(op.value("output_shapes")) == len(op.inputs) else [x.shape for x in state]
    )

    def widen(state: list[Tensor]) -> list[Tensor]:
        results = _call(op, body, state, checked=False)
        return [_widened(*triple) for triple in zip(state, results, invariants, strict=True)]

    state = steady(state, widen, MAX_TRIALS)
    _call(op, condition, state)
    _call(op, body, state)
    return _with_declared(op, state)


def _widened(before: Tensor, after: Tensor, invariant: Shape | None) -> Tensor:
    """What holds before and after a round. A size that the loop promises to keep stays, unless the body changes it."""
    wide = relax(before, after.plain())
    shape = wide.shape
    if before.shape is not None and invariant is not None and len(invariant) == len(before.shape):
        sizes = zip(before.shape, invariant, strict=True)
        kept = tuple([n if n == fixed and isinstance(n, int) else None for n, fixed in sizes])
        if not shapes_differ(after.shape, kept):
            shape = refined(wide, kept).shape
    return Tensor(before.dtype, shape, inner=before.inner if before.dtype == "resource" else wide.inner)
