"""Calls of local functions, and the attributes that they hand on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from shapelens.dialects.onnx.model import Attribute, Function, Operation, Reference
from shapelens.graph.context import Context
from shapelens.graph.model import Graph
from shapelens.shapes.failure import OP, Failure
from shapelens.shapes.tensor import Tensor

ABSENT = Tensor(extra="absent")  # an optional input that a call leaves out


def bound_attributes(operation: Operation, context: Context) -> Mapping[str, Attribute] | None:
    """A node's attributes with references resolved; None if they depend on a call, and there is none."""
    if not any(isinstance(value, Reference) for value in operation.values.values()):
        return operation.attributes
    bindings = context.bindings()
    if bindings is None:
        return None
    given = dict(bindings)
    pairs = (
        (name, given.get(attribute.value.name) if isinstance(attribute.value, Reference) else attribute)
        for name, attribute in operation.attributes.items()
    )
    resolved = {name: attribute for name, attribute in pairs if attribute}
    # A graph that a caller hands in sees the caller's names, which are out of reach here.
    foreign = any(isinstance(a.value, Graph) and a.value not in operation.bodies for a in resolved.values())
    return None if foreign else resolved


def call_function(
    graph: Graph,
    operation: Operation,
    attributes: Mapping[str, Attribute],
    inputs: Sequence[Tensor | None],
    context: Context,
) -> Sequence[Tensor]:
    function: Function = graph.data
    count = len(graph.parameters)
    if len(inputs) > count:
        raise Failure("wrong-arity", f"{OP} takes at most {count} inputs, but has {len(inputs)}", input=count)
    arguments = [*(x or ABSENT for x in inputs), *[ABSENT] * (count - len(inputs))]
    results = context.infer(
        graph, arguments, bindings=tuple({**function.attributes, **attributes}.items()), always=True
    )
    if len(operation.wanted) > len(results):
        message = f"{OP} gives {len(results)} outputs, but this call has {len(operation.wanted)}"
        raise Failure("wrong-arity", message, output=len(results), likely=results, certain=results)
    return results
