"""A node as a rule sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from shapelens.dialects.onnx.model import NO_ATTRIBUTES, Attribute, Operation
from shapelens.dialects.onnx.signatures import Signature
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER
from shapelens.graph.arguments import Arguments
from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.graph.uses import DimsKind
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dims import Dim, show
from shapelens.shapes.failure import OP, Failure, Operand, bad_operand
from shapelens.shapes.lists import whole
from shapelens.shapes.requirements import unequal
from shapelens.shapes.tensor import Shape, Tensor, show_shape


class Listed(NamedTuple):
    """A list that older opsets write as an attribute and newer ones as an input, and which of them holds it here."""

    dims: Shape | None  # None if not even its length is known
    source: Operand | None

    @property
    def ints(self) -> tuple[int, ...] | None:
        return whole(self.dims)


class Op(Arguments):
    """`written` are the attributes, with those of a call filled in. `version` is the opset that last changed it."""

    quiet = False  # whether the rule runs only for its notes

    def __init__(
        self,
        node: Node,
        inputs: Sequence[Tensor | None],
        context: Context,
        signature: Signature | None,
        attributes: Mapping[str, Attribute],
    ) -> None:
        super().__init__(node, inputs, context)
        operation: Operation = node.data
        self.name = operation.full_name
        self.outputs = len(operation.wanted)
        self.version = signature.version if signature else 1
        own = attributes is operation.attributes
        self.written = operation.values if own else {name: attribute.value for name, attribute in attributes.items()}
        self._defaults = signature.defaults if signature else NO_ATTRIBUTES

    def value(self, name: str) -> Any:
        return self.written[name] if name in self.written else self._defaults.get(name)

    def has(self, name: str) -> bool:
        return name in self.written

    def missing(self, name: str) -> Exception:
        return bad_operand(name, f"{name}, but it is not given")

    def _typed(self, name: str, default: Any, kind: type, needed: str) -> Any:
        """Signatures refuse what is absent or of another kind. To a rule it is 0 or empty, as in protobuf."""
        value = self.value(name)
        return value if type(value) is kind else kind() if default is None else default

    def flag(self, name: str) -> bool:
        """For the switches that onnx and onnxruntime compare with 1."""
        return self.integer(name) == 1

    def length(self, name: str) -> int:
        value = self.value(name)
        return len(value) if type(value) is tuple else 0

    def dtype(self, name: str, default: str | None = None) -> str | None:
        """An element type, by its number. 0 leaves it open."""
        number = self.integer(name)
        if number and number not in DTYPE_BY_NUMBER:
            raise bad_operand(name, f"the number of an element type as {name}, but it is {number}")
        return DTYPE_BY_NUMBER.get(number, default)

    def listed(self, name: str, index: int, kind: DimsKind | None = None) -> Listed | None:
        """The attribute `name`, or else input `index`."""
        source = name if self.has(name) else index
        return Listed(self.dims(source, kind), source) if self.has(name) or self.given(index) else None

    def require_scalar(self, *indices: int, likely: Sequence[Tensor] = ()) -> None:
        """Refuses these inputs unless each is a scalar or a vector of one element."""
        for index in indices:
            if (self[index].rank or 0) > 1 or unequal(self[index].size, 1):
                raise self.misshapen(index, "a scalar", likely)

    def require_shape(self, index: int, what: str, shape: Shape | None, likely: Sequence[Tensor] = ()) -> None:
        if unequal_shapes(self[index].shape, shape):
            raise self.misshapen(index, f"{what} of {show_shape(shape)}", likely)

    def open_size(self, axis: int = 0) -> Dim:
        """A size that depends on data. It shows as unknown, but equals itself downstream."""
        return self.context.symbol(0, axis, hidden=True)

    def warn(self, failure: Failure) -> None:
        if not self.quiet:
            super().warn(failure)

    def unsupported(self, attribute: str | None, what: str) -> None:
        """Warns of what the standard allows and onnxruntime's kernel for the CPU does not."""
        message = f"onnxruntime cannot run {OP} {what}"
        self.warn(Failure("invalid-attribute", message, attribute=attribute))

    def disputed(self, what: str, inferred: Dim, run: Dim) -> Dim:
        """A size that onnx's inference and onnxruntime work out differently, so that neither may cause an error."""
        if inferred == run or not (isinstance(inferred, int) and isinstance(run, int)):
            return run
        self.context.remark(f"onnx infers {what} as {show(inferred)}, but onnxruntime gives {show(run)}.")
        return None
