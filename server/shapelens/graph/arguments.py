"""A node as a rule sees it, in every dialect."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.graph.uses import Contraction, DimsKind, DimsUse, NumberKind, NumberUse, PadUse, Use, WindowUse
from shapelens.shapes.checks import limit_rank, normalise_axis, require_rank
from shapelens.shapes.convolution import Convolution, Sliding, convolve, convolve_back, multiply_adds
from shapelens.shapes.dims import Dim, show
from shapelens.shapes.failure import OP, Failure, Operand, Side, bad_operand, operand
from shapelens.shapes.lists import paired, whole
from shapelens.shapes.matmul import matmul
from shapelens.shapes.requirements import below, unequal
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor, show_shape
from shapelens.shapes.values import dims_of
from shapelens.shapes.window import slide
from shapelens.text.wording import alternatives

_LONGEST_SHOWN = 60  # characters of an attribute's value


class Undecided(Exception):
    """Too little is known to give a result or to refuse. `lacking` says what, where the rule can tell."""

    def __init__(self, lacking: str = "") -> None:
        super().__init__(lacking)
        self.lacking = lacking


class Arguments(ABC):
    """`op[1]` is an input, and `op.integer("axis")` an attribute. A dialect adds its defaults and its refusals."""

    def __init__(self, node: Node, inputs: Sequence[Tensor | None], context: Context) -> None:
        self.node = node
        self.name = node.op
        self.inputs = inputs
        self.context = context

    # Inputs

    def __getitem__(self, index: int) -> Tensor:
        """Unknown if it is absent."""
        return self.given(index) or UNKNOWN

    def given(self, index: int) -> Tensor | None:
        return self.inputs[index] if index < len(self.inputs) else None

    @property
    def tensors(self) -> list[Tensor]:
        return [self[index] for index in range(len(self.inputs))]

    def ranked(self, index: int, exact: int | None = None, *, min: int | None = None, max: int | None = None) -> Tensor:
        return require_rank(self[index], exact, min=min, max=max, input=index)

    def misshapen(self, index: int, needed: str, likely: Sequence[Tensor] = (), *others: Side) -> Failure:
        """Refuses the whole shape of an input."""
        x = self[index]
        message = f"{OP} needs {needed}, but {operand(index)} is {show_shape(x.shape)}"
        sides = [*others, Side(index, 0 if x.rank == 1 else None)]
        return Failure("shape-mismatch", message, input=index, sides=sides, likely=likely, certain=likely)

    def require_single(self, *indices: int, likely: Sequence[Tensor] = ()) -> None:
        """Refuses these inputs unless they have one element each."""
        for index in indices:
            if unequal(self[index].size, 1):
                raise self.misshapen(index, "a scalar", likely)

    # Attributes

    @abstractmethod
    def value(self, name: str) -> Any:
        """An attribute as written, or else its default: a number, a string, a tuple of those, or the dialect's own.

        None if there is neither.
        """

    def has(self, name: str) -> bool:
        """Whether an attribute is written."""
        return name in self.node.attrs

    def missing(self, name: str) -> Exception:
        """What to raise for an attribute that has no value."""
        return Failure("missing-attribute", f"{OP} needs the attribute '{name}'")

    def invalid(self, name: str, needed: str) -> Failure:
        value = self.value(name)
        found = f"'{value}'" if isinstance(value, str) else str(list(value) if type(value) is tuple else value)
        found = found if len(found) <= _LONGEST_SHOWN else f"{found[: _LONGEST_SHOWN - 3]}..."
        return bad_operand(name, f"{needed} for {name}, but it is {found}")

    def _typed(self, name: str, default: Any, kind: type, needed: str) -> Any:
        value = self.value(name)
        if value is None:
            if default is None:
                raise self.missing(name)
            return default
        if not isinstance(value, kind):
            raise self.invalid(name, needed)
        return value

    def integer(self, name: str, default: int | None = None, *, least: int | None = None) -> int:
        number = int(self._typed(name, default, int, "an integer"))
        if least is not None and number < least:
            raise self.invalid(name, f"at least {least}") if self.has(name) else self.missing(name)
        return number

    def integers(
        self, name: str, default: tuple[int, ...] | None = None, *, least: int | None = None
    ) -> tuple[int, ...]:
        numbers: tuple[int, ...] = self._typed(name, default, tuple, "a list of integers")
        if not all(isinstance(number, int) for number in numbers):
            raise self.invalid(name, "a list of integers")
        if least is not None and min(numbers, default=least) < least:
            raise self.invalid(name, f"values of at least {least}")
        return numbers

    def flag(self, name: str) -> bool:
        return bool(self._typed(name, None, int, "true or false"))

    def text(self, name: str, default: str | None = None) -> str:
        return str(self._typed(name, default, str, "a string"))

    def choice(self, name: str, *options: str) -> str:
        """The first option is the default."""
        word = self.text(name, options[0])
        if word not in options:
            raise self.invalid(name, alternatives(options))
        return word

    # Operands, which are attributes or constant inputs

    def dims(self, source: Operand, kind: DimsKind | None = None) -> Shape | None:
        """The elements of a list, each None if unknown; None if their number is. With a `kind`, it notes the use."""
        dims = self.integers(source) if isinstance(source, str) else dims_of(self.given(source))
        if kind and dims:
            self.note(DimsUse(kind, dims, source))
        return dims

    def number(self, source: Operand, kind: NumberKind | None = None, *, least: int | None = None) -> Dim:
        """An integer, or the only element of an input. With a `kind`, it notes the use."""
        dims = (self.integer(source),) if isinstance(source, str) else dims_of(self.given(source))
        number = dims[0] if dims is not None and len(dims) == 1 else None
        if kind and isinstance(number, int):
            self.note(NumberUse(kind, number, source))
        if least is not None and isinstance(source, str):
            return self.integer(source, least=least)
        if isinstance(source, int) and least is not None and below(number, least):
            raise bad_operand(source, f"{operand(source)} to be at least {least}, but it is {show(number)}")
        return number

    def axis(self, rank: int | None, name: str = "axis") -> int:
        """An attribute that names an axis, counted from the start where the rank is known. It notes the use."""
        axis = self.integer(name)
        self.note(NumberUse("axis", axis, name))
        return normalise_axis(axis, rank, source=name)

    def pads(self, source: Operand) -> tuple[tuple[Dim, Dim], ...] | None:
        """The amounts of a Pad, written as a pair for each axis. It notes the use."""
        dims = self.dims(source)
        if dims is None or len(dims) % 2:
            return None
        limit_rank(len(dims) // 2)
        if amounts := whole(dims):
            self.note(PadUse(paired(amounts), source))
        return paired(dims)

    # What a rule says besides its result

    def note(self, use: Use) -> None:
        self.context.note(use)

    def warn(self, failure: Failure) -> None:
        self.context.report(failure.as_warning())

    def contract(self, *factors: Dim) -> None:
        """Notes a count of multiply-adds."""
        self.note(Contraction(factors))

    def note_window(self, c: Convolution) -> None:
        """For a rule with checks of its own before `convolve`. Noting a use twice does no harm."""
        self.note(WindowUse(c.window, c.axes, c.data, learned=True, filter=c.filter.input))

    def convolve(self, x: Tensor, c: Convolution, sliding: Sliding = slide) -> Tensor:
        """A convolution, or a transposed one, with its uses noted."""
        self.note_window(c)
        y = (convolve_back if c.window.transposed else convolve)(x, c, sliding)
        self.contract(*multiply_adds(x, y, c))
        return y

    def matmul(
        self,
        a: Tensor,
        b: Tensor,
        *,
        transpose_a: bool = False,
        transpose_b: bool = False,
        broadcast: bool = True,
        indices: Sequence[int] = (0, 1),
    ) -> Tensor:
        """A matrix product, with its multiply-adds noted."""
        y = matmul(a, b, transpose_a=transpose_a, transpose_b=transpose_b, broadcast=broadcast, indices=indices)
        self.contract(y.size, a.dim(-2 if transpose_a and a.rank != 1 else -1))
        return y


A = TypeVar("A", bound=Arguments)
Rule: TypeAlias = Callable[[A], Tensor | Sequence[Tensor]]


def apply_rule(rule: Rule[A], op: A) -> Sequence[Tensor]:
    result = rule(op)
    return (result,) if isinstance(result, Tensor) else result
