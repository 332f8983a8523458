"""What every operator gets from its definition alone: checks of arity, types and attributes, and its outputs' types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelens.dialects.tensorflow.attributes import Values
from shapelens.dialects.tensorflow.dtypes import SPELLINGS
from shapelens.dialects.tensorflow.opdefs import Arg, OpDef
from shapelens.dialects.tensorflow.operation import Op
from shapelens.graph.arguments import Undecided
from shapelens.shapes.failure import OP, Failure, operand
from shapelens.shapes.joins import MAX_PARTS
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.spelling import closest
from shapelens.text.wording import counted

REFERENCE = "reference"  # the `extra` of a TF1 variable's output, which Assign can write to


def width(definition: OpDef, values: Values, arg: Arg) -> int:
    """How many tensors an argument stands for."""
    if arg.number:
        number = values[arg.number]
        if not isinstance(number, int):
            raise Undecided
        return max(number, 0)
    return len(values[arg.type]) if definition.is_list(arg) else 1


def _slots(op: Op, args: Sequence[Arg]) -> Iterator[tuple[Arg, str | None]]:
    """The argument and the type of each tensor."""
    for arg in args:
        spec = op.definition.attrs.get(arg.type)
        if spec and spec.kind == "list(type)":
            yield from ((arg, dtype) for dtype in op.values[arg.type])
            continue
        dtype = op.values.get(arg.type) if spec else arg.type
        yield from [(arg, dtype if dtype in SPELLINGS else None)] * width(op.definition, op.values, arg)


def declared_outputs(op: Op) -> list[Tensor]:
    count = sum(width(op.definition, op.values, arg) for arg in op.definition.outputs)
    if count > MAX_PARTS:
        raise Failure("limit-exceeded", f"{OP} would have {count} outputs, but the limit is {MAX_PARTS}")
    return [Tensor(dtype, extra=REFERENCE if arg.ref else None) for arg, dtype in _slots(op, op.definition.outputs)]


def check_arity(op: Op) -> None:
    args = op.definition.inputs
    widths = [width(op.definition, op.values, arg) for arg in args]
    needed, found = sum(widths), len(op.inputs)
    if needed == found:
        return
    parts = [
        f"{count} {arg.name}, by '{arg.number or arg.type}'" if op.definition.is_list(arg) else arg.name
        for arg, count in zip(args, widths, strict=True)
    ]
    listed = f" ({'; '.join(parts)})" if parts else ""
    message = f"{OP} needs {counted(needed, 'input')}{listed}, but has {found}"
    raise Failure("wrong-arity", message, input=needed if found > needed else None)


def type_fault(op: Op) -> Failure | None:
    """The first input of another type than the signature's. TensorFlow never takes a type attribute from an input."""
    for index, (x, (arg, dtype)) in enumerate(zip(op.inputs, _slots(op, op.definition.inputs), strict=True)):
        if x.dtype is None or dtype is None:
            continue
        if x.dtype != dtype:
            source = "" if arg.type in op.written else " by default"
            reason = f", as '{arg.type}' says{source}" if arg.type in op.definition.attrs else ""
            message = f"{OP} needs {dtype} for '{arg.name}'{reason}, but {operand(index)} is {x.dtype}"
            return Failure("type-mismatch", message, input=index)
        if arg.ref and x.extra != REFERENCE:
            message = f"{OP} needs a variable for '{arg.name}', but {operand(index)} is a plain tensor"
            return Failure("type-mismatch", message, input=index)
    return None


def unknown_attributes(op: Op) -> Iterator[Failure]:
    for key in op.written:
        if key not in op.definition.attrs and not key.startswith("_"):
            meant = closest(key, [name for name in op.definition.attrs if name not in op.written])
            hint = f"did you mean '{meant}'?" if meant else "TensorFlow ignores it"
            message = f"{OP} has no attribute '{key}'; {hint}"
            yield Failure("unknown-attribute", message, attribute=key, severity="warning", suggestion=meant)


def typed(results: Sequence[Tensor], declared: Sequence[Tensor]) -> tuple[Tensor, ...]:
    """A rule's results with the number and the types that the signature gives."""
    outputs = list(declared)
    for index, (y, wanted) in enumerate(zip(results, declared, strict=False)):
        dtype = wanted.dtype or y.dtype
        if y.dtype != dtype or y.extra != wanted.extra:
            y = y._replace(dtype=dtype, extra=wanted.extra, value=y.value if y.dtype in (None, dtype) else None)
        outputs[index] = y
    return tuple(outputs)
