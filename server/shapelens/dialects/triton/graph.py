"""A config as a graph: its inputs, its outputs, and in an ensemble the steps between them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelens.dialects.triton.entries import SIDES, Entry, entries
from shapelens.dialects.triton.members import Member, steps
from shapelens.dialects.triton.message import Dims, Message
from shapelens.dialects.triton.schema import DTYPES, ROOT
from shapelens.graph.context import Context, with_symbols
from shapelens.graph.files import Neighbours
from shapelens.graph.model import Fact, Item, Mark, Node, Role
from shapelens.graph.proto_marks import string_mark, strings
from shapelens.graph.uses import Contraction, WeightUse
from shapelens.shapes.dims import symbol
from shapelens.shapes.tensor import MAX_RANK, UNKNOWN, Tensor
from shapelens.syntax.proto.literals import to_text
from shapelens.syntax.tree import At

FIELD, LIMIT, IS_ENSEMBLE = "field", "max_batch_size", "ensemble_scheduling"  # the keys of facts


def read_field(at: At) -> Iterator[Item]:
    config, name = Message(ROOT, [at]), at.field.name
    yield Fact(at, FIELD, at)
    if name in (LIMIT, IS_ENSEMBLE):
        yield Fact(at, name, name == IS_ENSEMBLE or config.value(LIMIT))
    for entry in entries(config, name) if name in SIDES else ():
        own, tensor = entry.message.at, _text(entry.message, "name")
        if own and tensor:
            # Outside an ensemble, no step gives an output, so its entry does.
            role = Role.INPUT if name == "input" else Role.OPERATOR
            yield Node(own, name.title(), tensor, (), (tensor,), {}, role=role, data=entry)
            if name == "output":
                yield Node(own, "Output", tensor, (tensor,), (), {}, role=Role.OUTPUT, data=entry)
    for step in steps(config):
        assert step.at
        inputs, outputs = ([_text(pair, "value") for pair in step.parts(f"{side}_map")] for side in SIDES)
        model = _text(step, "model_name")
        yield Node(step.at, model or "step", model, inputs, outputs, {}, data=step)


def _text(message: Message, name: str) -> str:
    written = strings(message.at, name) if message.at else []
    return to_text(written[-1].field.raw or "") if written else ""


def is_enabled(node: Node, is_ensemble: bool) -> bool:
    is_output = isinstance(node.data, Entry) and node.data.side == "output"
    return not is_output or (node.role is Role.OUTPUT) == is_ensemble


def marks(node: Node) -> Iterator[Mark]:
    if isinstance(node.data, Entry):
        yield from (string_mark("input" if node.inputs else "output", 0, at) for at in strings(node.at, "name")[-1:])
        return
    yield from (string_mark("op", None, at) for at in strings(node.at, "model_name")[-1:])
    for index, pair in enumerate(node.data.parts("input_map")):
        yield from (string_mark("input", index, at) for at in strings(pair.at, "value")[-1:])
    for index, pair in enumerate(node.data.parts("output_map")):
        yield from (string_mark("output", index, at) for at in strings(pair.at, "value")[-1:])


def infer(node: Node, context: Context) -> Sequence[Tensor]:
    if not node.outputs:
        return ()
    if node.role is Role.OPERATOR:  # it stands for a model, whose costs are not known
        context.note(WeightUse("weights", None))
        context.note(Contraction((None,)))
    if isinstance(node.data, Entry):
        entry = node.data
        dims = entry.shape if context.fact(IS_ENSEMBLE) else entry.dims or None
        tensor = _tensor(entry.type, dims, context.fact(LIMIT, 0))
        return (with_symbols(tensor, context) if None not in (dims or ()) else tensor,)
    member = Member(Neighbours(context), node.name)
    ports = member.ports("output") or {}
    outputs = []
    for index, pair in enumerate(node.data.parts("output_map")):
        port = ports.get(pair.value("key"))
        tensor = _tensor(port.type, port.dims, member.limit) if port else UNKNOWN
        shape = [context.symbol(index, i, hidden=True) if d is None else d for i, d in enumerate(tensor.shape or ())]
        outputs.append(tensor.with_shape(tuple(shape)) if tensor.shape else tensor)
    return outputs


def _tensor(name: str | None, dims: Dims | None, limit: int | None) -> Tensor:
    dtype = DTYPES.get(name or "")
    if dims is None or limit is None or len(dims) >= MAX_RANK:
        return Tensor(dtype)
    return Tensor(dtype, (*[symbol("batch")] * (limit > 0), *(dim if dim and dim > 0 else None for dim in dims)))
