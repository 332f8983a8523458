"""What a rule sees of its instruction."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.migraphx import notation
from shapelens.dialects.migraphx.catalog import value_of, written_name
from shapelens.dialects.migraphx.dtypes import DTYPES, NUMBERED
from shapelens.dialects.migraphx.sizes import Sizes, is_dynamic, show_sizes, sizes_of
from shapelens.dialects.migraphx.tensors import reconcile
from shapelens.graph.arguments import Arguments, Undecided
from shapelens.shapes.checks import limit_rank, normalise_axes
from shapelens.shapes.failure import OP, Failure, operand
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.migraphx.cursor import Broken
from shapelens.syntax.migraphx.shapes import MAX_DIGITS, parse_shape
from shapelens.text.wording import alternatives


class Instruction(Arguments):
    inputs: Sequence[Tensor]  # the notation cannot leave one out

    # Inputs

    def count(self, *counts: int, at_least: int = 0) -> None:
        given = len(self.inputs)
        if given < at_least or (counts and given not in counts):
            needed = " or ".join(map(str, counts)) or f"at least {at_least}"
            plural = "s" * (max(counts, default=at_least) != 1)
            raise Failure("wrong-arity", f"{OP} needs {needed} input{plural}, but has {given}")

    def take(self, *counts: int, at_least: int = 0) -> Sequence[Tensor]:
        """The inputs, all of known rank."""
        self.count(*counts, at_least=at_least)
        for index, x in enumerate(self.inputs):
            if x.inner is not None:
                message = f"{OP} needs a tensor, but {operand(index)} is a tuple; read it with get_tuple_elem"
                raise Failure("invalid-input", message, input=index)
        if any(x.shape is None for x in self.inputs):
            raise Undecided
        return self.inputs

    def take_static(self, *counts: int, at_least: int = 0) -> Sequence[Tensor]:
        self.take(*counts, at_least=at_least)
        self.require_static(*range(len(self.inputs)))
        return self.inputs

    def require_static(self, *indices: int) -> None:
        for index in indices:
            if is_dynamic(x := self.inputs[index]):
                found = f"{operand(index)} is dynamic: {show_sizes(sizes_of(x))}"
                raise self.unsupported(f"{OP} needs a static shape, but {found}", index)

    # Releases

    def unsupported(self, message: str, input: int) -> Exception:
        """Refuses a dynamic shape, unless a printed result shows that some release took it."""
        return Undecided() if self.printed_dynamic() else Failure("invalid-input", message, input=input)

    def printed_dynamic(self) -> bool:
        printed = self.context.recorded(0) or Tensor()
        return any(map(is_dynamic, printed.inner or (printed,)))

    def either(self, usual: Tensor, newer: Tensor) -> Tensor:
        """Where releases give two different results, the printed one tells which is meant."""
        printed = None if usual == newer else self.context.recorded(0)
        return newer if printed and not reconcile(usual, printed) and reconcile(newer, printed) else usual

    # Attributes

    def raw(self, name: str) -> str:
        return value_of(self.node, name)

    def value(self, name: str) -> int | tuple[int, ...] | str:
        raw = self.raw(name)
        numbers = notation.integers(raw) if raw.startswith("{") else notation.integer(raw)
        return raw if numbers is None else numbers

    def has(self, name: str) -> bool:
        """An optional attribute is printed even where it has no value."""
        return self.raw(name) not in ("", "nullopt")

    def invalid(self, name: str, needed: str) -> Failure:
        raw, written = self.raw(name), written_name(self.node, name)
        if any(len(part) > MAX_DIGITS and part.lstrip("+-").isdigit() for part in notation.elements(raw) or [raw]):
            return Failure("limit-exceeded", f"A number may have at most {MAX_DIGITS} digits", attribute=name)
        shown = raw if len(raw) <= 80 else f"{raw[:77]}..."
        if written in self.node.attrs:
            message = f"{OP} needs {needed} for {written}, but it is {shown or 'empty'}"
            return Failure("invalid-attribute", message, attribute=name)
        default = f" and defaults to {shown}" if shown else ""
        return Failure("missing-attribute", f"{OP} needs {needed} for {written}, but it is not given{default}")

    def lens(self, name: str) -> tuple[int, ...]:
        self.dims(name, "size")
        numbers = self.integers(name, least=0)
        limit_rank(len(numbers), source=name)
        return numbers

    def flag(self, name: str) -> bool:
        raw = self.raw(name)
        return raw == "true" if raw in ("true", "false") else super().flag(name)

    def choice(self, name: str, *options: str) -> str:
        """A member of an enum, by name or by number."""
        value = self.value(name)
        if isinstance(value, int) and 0 <= value < len(options):
            return options[value]
        if value not in options:
            raise self.invalid(name, alternatives(options))
        return str(value)

    def axes(self, x: Tensor) -> tuple[int, ...]:
        return normalise_axes(self.integers("axes"), x.rank or 0, unique=False, source="axes")

    def permutation(self, x: Tensor) -> tuple[int, ...]:
        order, rank = self.integers("permutation"), x.rank or 0
        if sorted(order) != list(range(rank)):
            raise self.invalid("permutation", f"each of the {rank} axes of {operand(0)} once")
        return order

    def dtype(self, name: str) -> str | None:
        """None for a number that a later release may have given to a type."""
        if self.raw(name) in DTYPES:
            return DTYPES[self.raw(name)]
        number = self.integer(name, least=0)
        return NUMBERED[number] if number < len(NUMBERED) else None

    def sizes(self, name: str) -> Sizes:
        parts = notation.elements(self.raw(name))
        try:
            if parts is not None:
                return tuple(map(notation.parse_size, parts))
        except ValueError:
            pass
        raise self.invalid(name, "sizes or ranges in braces")

    def shape(self, name: str) -> Tensor:
        try:
            tensor = notation.decode(parse_shape(self.raw(name))).tensor
        except Broken:
            raise self.invalid(name, "a shape") from None
        if tensor.shape is None and tensor.inner is None:
            raise self.invalid(name, "a shape")
        return tensor
