"""If and While, which name other graphs by number."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.recipe.operation import Operation
from shapelens.dialects.recipe.ops import rule
from shapelens.dialects.recipe.read import GRAPHS
from shapelens.graph.loops import steady
from shapelens.graph.model import Graph, Node, Record, Role
from shapelens.shapes.compare import contradicts, relax
from shapelens.shapes.failure import OP, Failure, refused
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import scalar
from shapelens.text.wording import counted

_MAX_TURNS = 8


def _graph(op: Operation, name: str, arguments: int, results: int) -> Graph:
    graphs, number = op.context.facts(GRAPHS), op.value(name)
    if not 1 <= number <= len(graphs):
        there = f"they are numbered from 1 to {len(graphs)}" if graphs else "the recipe has none"
        raise refused(f"{OP} needs {name} to be the number of a graph, but it is {number} and {there}", name)
    graph: Graph = graphs[number - 1]
    returned = sum(isinstance(item, Node) and item.role is Role.OUTPUT for item in graph.items)
    for what, needed, found in (("input", arguments, len(graph.parameters)), ("output", results, returned)):
        if needed != found:
            message = f"{OP} needs a graph with {counted(needed, what)}, but graph {number} has {found}"
            raise Failure("wrong-arity", message, attribute=name)
    return graph


def _call(
    op: Operation, graph: Graph, arguments: Sequence[Tensor], *, checked: bool = True, always: bool = False
) -> tuple[Tensor, ...]:
    """LiteRT resizes a graph's inputs to its caller's, so its operands count only where the two agree."""
    operands = {item.name: item.tensor for item in graph.items if isinstance(item, Record)}
    stated = [operands.get(parameter.name, Tensor()) for parameter in graph.parameters]
    fits = not any(map(contradicts, arguments, stated))
    given = [x._replace(extra=operand.extra) for x, operand in zip(arguments, stated, strict=True)]
    return op.context.infer(graph, given, records=fits, checked=checked, always=always)


@rule("If")
def branch(op: Operation) -> list[Tensor]:
    op.require_size(0, 1)
    arguments = [x.plain() for x in op.tensors[1:]]
    names = ("then_subgraph_index", "else_subgraph_index")
    graphs = [_graph(op, name, len(arguments), len(op.node.outputs)) for name in names]
    flag = scalar(op[0])
    results = (_call(op, graph, arguments, always=flag == on) for graph, on in zip(graphs, (True, False), strict=True))
    return list(map(relax, *results))


@rule("While")
def loop(op: Operation) -> list[Tensor]:
    """A dim that the body changes is unknown in every turn."""
    state = [x.with_shape(x.shape) for x in op.tensors]
    if len(op.node.outputs) != len(state):
        message = f"{OP} needs an output for each of its {len(state)} inputs, but has {len(op.node.outputs)}"
        raise Failure("wrong-arity", message)
    condition = _graph(op, "cond_subgraph_index", len(state), 1)
    body = _graph(op, "body_subgraph_index", len(state), len(state))

    def widen(state: list[Tensor]) -> list[Tensor]:
        results = _call(op, body, state, checked=False)
        return [x.with_shape(relax(x, y).shape) for x, y in zip(state, results, strict=True)]

    state = steady(state, widen, _MAX_TURNS)
    _call(op, condition, state)
    _call(op, body, state)
    return state
