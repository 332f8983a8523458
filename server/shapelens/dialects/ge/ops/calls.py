"""Operators that run subgraphs (infershape_pass.cc)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from shapelens.dialects.ge.nodes import graph_key
from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.loops import steady
from shapelens.graph.model import Graph
from shapelens.shapes.compare import relax
from shapelens.shapes.failure import OP, Failure
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.shapes.values import scalar

_MOST_ROUNDS = 16


def _subgraphs(op: Operation) -> list[Graph]:
    """All of the op's graphs, or none: `ge_onnx` does not name them, and a partition's dump leaves them out."""
    graphs = [op.context.fact(graph_key(name)) for name in op.details.subgraphs]
    if graphs and all(graphs):
        return graphs
    if not op.details.outputs and not op.details.lossy:
        message = f"The subgraph of this {OP} is not in the file, so its outputs are unknown"
        raise Failure("unknown-operator", message, severity="information")
    op.remarks.append("The dump does not give its subgraph, so the op keeps its recorded shapes")
    return []


def _call(
    op: Operation, graph: Graph, inputs: Sequence[Tensor | None], *, trial: bool = False, always: bool = False
) -> list[Tensor]:
    """A graph's results by the caller's output port. Its Data ops say which of the caller's inputs they take."""
    ports = [node.data.parent_index for node in graph.parameters]
    arguments = [inputs[port] if 0 <= port < len(inputs) else None for port in ports]
    results = op.context.infer(graph, arguments, records=not trial, checked=not trial, always=always)
    by_port = dict(zip(graph.data, results, strict=False))
    count = max((port + 1 for port in by_port if port is not None and port < 2 * len(results) + 64), default=0)
    return [by_port.get(port, UNKNOWN)._replace(extra=None) for port in range(count)]


@rule("PartitionedCall", "StatefulPartitionedCall")
def call(op: Operation) -> list[Tensor]:
    graphs = _subgraphs(op)
    return _call(op, graphs[0], op.inputs, always=True) if graphs else []


def _taken(op: Operation) -> int | None:
    """The branch that a constant scalar picks."""
    choice = op.given(0)
    picked = scalar(choice) if choice and choice.rank == 0 else None
    if not isinstance(picked, int):
        return None
    return picked if op.name.endswith("Case") else int(not picked)


@rule("If", "StatelessIf", "Case", "StatelessCase")
def branch(op: Operation) -> list[Tensor]:
    """Branches must agree in type. Sizes and ranks on which they differ become unknown."""
    graphs = _subgraphs(op)
    # In a graph built for several batch sizes, each branch declares its own.
    inputs = () if op.has("batch_num") else op.inputs
    taken = _taken(op)
    results = [_call(op, graph, inputs, always=index == taken) for index, graph in enumerate(graphs)]
    ports = list(zip(*results, strict=False))
    outputs = [reduce(relax, tensors) for tensors in ports]
    for port, tensors in enumerate(ports):
        named = {x.dtype: graph.name for x, graph in zip(tensors, graphs, strict=True) if x.dtype}
        if len(named) > 1 and not op.compiled:
            found = " and ".join(f"'{name}' gives {dtype}" for dtype, name in named.items())
            message = f"{OP} needs one type for output {port} in all branches, but {found}"
            raise Failure("type-mismatch", message, likely=outputs, certain=outputs)
    return outputs


@rule("While", "StatelessWhile")
def loop(op: Operation) -> list[Tensor]:
    """Widens the loop's tensors until the body keeps them."""
    graphs = _subgraphs(op)
    if len(graphs) != 2:
        return [UNKNOWN] * len(op.inputs)

    def widen(state: list[Tensor]) -> list[Tensor]:
        results = [*_call(op, graphs[1], state, trial=True), *[UNKNOWN] * len(state)]
        return [relax(x, y).with_dtype(x.dtype) for x, y in zip(state, results, strict=False)]

    state = steady([x.plain() for x in op.tensors], widen, _MOST_ROUNDS)
    for graph in graphs:
        _call(op, graph, state)
    return state
