"""A node as a rule sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from shapelens.dialects.onnx.signatures import Signature
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER
from shapelens.graph.context import Context
from shapelens.shapes.compare import shapes_differ
from shapelens.shapes.dims import Dim, differ, show
from shapelens.shapes.elements import as_dim
from shapelens.shapes.failure import OP, Failure, Operand, Side, bad_operand, operand
from shapelens.shapes.lists import whole
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor, show_shape
from shapelens.shapes.values import dims_of, scalar
from shapelens.text.wording import alternatives


class Listed(NamedTuple):
    """A list that older opsets write as an attribute and newer ones as an input, and which of them holds it here."""

    dims: Shape | None  # None if not even its length is known
    source: Operand | None

    @property
    def ints(self) -> tuple[int, ...] | None:
        return whole(self.dims)


class Arguments:
    """Attributes, with the signature's defaults, and inputs. `version` is the opset that last changed the operator."""

    def __init__(
        self, name: str, signature: Signature | None, written: Mapping[str, Any], inputs: Sequence[Tensor | None]
    ) -> None:
        self.name = name
        self.version = signature.version if signature else 1
        self.written = written
        self.inputs = inputs
        self._signature = signature

    def __getitem__(self, index: int) -> Tensor:
        """An input; unknown if it is absent."""
        return self.given(index) or UNKNOWN

    def given(self, index: int) -> Tensor | None:
        return self.inputs[index] if index < len(self.inputs) else None

    @property
    def tensors(self) -> list[Tensor]:
        return [x or UNKNOWN for x in self.inputs]

    def value(self, name: str) -> Any:
        if name in self.written:
            return self.written[name]
        return self._signature.defaults.get(name) if self._signature else None

    def accepts(self, attribute: str) -> bool:
        return self._signature is None or attribute in self._signature.attributes

    def integer(self, name: str, default: int = 0) -> int:
        value = self.value(name)
        return value if isinstance(value, int) else default

    def flag(self, name: str) -> bool:
        """For the switches that onnx and onnxruntime compare with 1."""
        return self.integer(name) == 1

    def integers(self, name: str) -> tuple[int, ...]:
        value = self.value(name)
        return value if type(value) is tuple and all(isinstance(each, int) for each in value) else ()

    def length(self, name: str) -> int:
        value = self.value(name)
        return len(value) if type(value) is tuple else 0

    def text(self, name: str, default: str = "") -> str:
        value = self.value(name)
        return value if isinstance(value, str) else default

    def positive(self, name: str, default: int = 0) -> int:
        value = self.integer(name, default)
        if value < 1:
            raise bad_operand(name, f"{name} of at least 1, but it is {value if name in self.written else 'not given'}")
        return value

    def choice(self, name: str, *options: str) -> str:
        """The first option is the default."""
        value = self.text(name, options[0])
        if value not in options:
            raise bad_operand(name, f"{name} to be {alternatives(options)}, but it is '{value}'")
        return value

    def dtype(self, name: str, default: str | None = None) -> str | None:
        """An element type, by its number. 0 leaves it open."""
        number = self.integer(name)
        if number and number not in DTYPE_BY_NUMBER:
            raise bad_operand(name, f"the number of an element type as {name}, but it is {number}")
        return DTYPE_BY_NUMBER.get(number, default)

    def listed(self, name: str, index: int) -> Listed | None:
        """The attribute `name`, or else input `index`."""
        if name in self.written:
            return Listed(self.integers(name), name)
        x = self.given(index)
        return None if x is None else Listed(dims_of(x), index)

    def require_single(self, *indices: int, likely: Sequence[Tensor] = ()) -> None:
        """Refuses these inputs unless they have one element each."""
        for index in indices:
            if differ(self[index].size, 1):
                raise misshapen(self, index, "a scalar", likely)

    def require_scalar(self, *indices: int, likely: Sequence[Tensor] = ()) -> None:
        """Refuses these inputs unless each is a scalar or a vector of one element."""
        for index in indices:
            if (self[index].rank or 0) > 1 or differ(self[index].size, 1):
                raise misshapen(self, index, "a scalar", likely)

    def require_shape(self, index: int, what: str, shape: Shape | None, likely: Sequence[Tensor] = ()) -> None:
        if shapes_differ(self[index].shape, shape):
            raise misshapen(self, index, f"{what} of {show_shape(shape)}", likely)

    def size(self, index: int) -> Dim:
        """The whole number that an input of one element holds."""
        return as_dim(scalar(self.given(index)))


class Op(Arguments):
    """Arguments during inference."""

    context: Context
    outputs: int

    def open_size(self, axis: int = 0) -> Dim:
        """A size that depends on data. It shows as unknown, but equals itself downstream."""
        return self.context.symbol(0, axis, hidden=True)

    def unsupported(self, attribute: str | None, what: str) -> None:
        """Warns of what the standard allows and onnxruntime's kernel for the CPU does not."""
        message = f"onnxruntime cannot run {OP} {what}"
        self.context.report(Failure("invalid-attribute", message, attribute=attribute, severity="warning"))

    def disputed(self, what: str, inferred: Dim, run: Dim) -> Dim:
        """A size that onnx's inference and onnxruntime work out differently, so that neither may cause an error."""
        if inferred == run or not (isinstance(inferred, int) and isinstance(run, int)):
            return run
        self.context.remark(f"onnx infers {what} as {show(inferred)}, but onnxruntime gives {show(run)}.")
        return None


def misshapen(op: Arguments, index: int, needed: str, likely: Sequence[Tensor] = (), *others: Side) -> Failure:
    """Refuses the whole shape of an input."""
    x = op[index]
    message = f"{OP} needs {needed}, but {operand(index)} is {show_shape(x.shape)}"
    sides = [*others, Side(index, 0 if x.rank == 1 else None)]
    return Failure("shape-mismatch", message, input=index, sides=sides, likely=likely, certain=likely)
