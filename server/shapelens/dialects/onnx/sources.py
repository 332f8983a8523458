"""Graph inputs and stored tensors."""

from __future__ import annotations

from shapelens.dialects.onnx.model import IR_VERSION, Stored, input_key
from shapelens.graph.context import Context, with_symbols
from shapelens.graph.model import Node
from shapelens.graph.uses import DimsUse
from shapelens.shapes.checks import limit_rank
from shapelens.shapes.dims import less, show
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Tensor, show_shape

FIRST_IR_WITH_CONSTANTS = 4


def graph_input(node: Node, context: Context) -> Tensor:
    """A dim without a name still equals itself."""
    declared: Tensor = node.data
    if declared.shape:
        context.note(DimsUse("input", declared.shape))
    if declared.dtype is None and context.fact(IR_VERSION) and _is_main(node, context):
        context.report(Failure("invalid-graph", f"The input '{node.label}' needs an element type", output=0))
    if declared.shape is None or None not in declared.shape:
        return declared
    limit_rank(len(declared.shape))
    return with_symbols(declared, context, hidden=True)


def _is_main(node: Node, context: Context) -> bool:
    """Whether an input is the main graph's. Those of a subgraph or a function may go without a type."""
    return any(node is declared for declared in context.facts(input_key(node.outputs[0])))


def initializer(node: Node, context: Context) -> Tensor:
    value, main = node.data
    note_constant(value.tensor, context)
    if main and context.fact(IR_VERSION, FIRST_IR_WITH_CONSTANTS) < FIRST_IR_WITH_CONSTANTS:
        context.bindings()  # the verdict depends on the name, so equal initializers must not share it
        if context.fact(input_key(node.outputs[0])) is None:
            message = f"Before IR version 4 an initializer must also be a graph input, but '{node.label}' is not"
            context.report(Failure("invalid-graph", message, output=0))
    return checked(value)


def note_constant(x: Tensor, context: Context) -> Tensor:
    if x.shape:
        context.note(DimsUse("constant", x.shape))
    return x


def checked(value: Stored, attribute: str | None = None) -> Tensor:
    tensor, payload = value
    limit_rank(tensor.rank or 0, source=attribute)
    if tensor.dtype is None:
        message = "A stored tensor needs the number of an element type as its data_type"
        raise Failure("invalid-attribute", message, attribute=attribute, likely=[tensor], certain=[tensor])
    if any(less(dim, 0) for dim in tensor.shape or ()):
        message = f"A stored tensor needs dims of at least 0, but they are {show_shape(tensor.shape)}"
        raise Failure("invalid-attribute", message, attribute=attribute or "dims", likely=[Tensor(tensor.dtype)])
    size = tensor.size if payload else None
    needed = payload.needed(tensor.dtype, size) if payload and isinstance(size, int) else None
    if payload and needed not in (None, payload.amount):
        unit = "byte" if payload.unit == "bytes" else "element" if needed == size else "number"
        found = payload.amount or "none of that type"
        message = f"A tensor of {tensor} needs {show(needed)} {unit}{'s' * (needed != 1)}, but has {found}"
        raise Failure("invalid-attribute", message, attribute=attribute or "dims", likely=[tensor])
    return tensor
