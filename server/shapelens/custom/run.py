"""Runs a custom operator's rule: matches the inputs to their patterns, checks, and works out the outputs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelens.custom import formulas
from shapelens.custom.formulas import Number, Value, as_number, equal, evaluate, listed, value_of
from shapelens.custom.needs import require_equal, require_true
from shapelens.custom.rules import Pattern, Rule, Written, is_type_name
from shapelens.graph.context import Context
from shapelens.graph.dialect import Dialect
from shapelens.graph.model import Node
from shapelens.shapes.checks import require_rank
from shapelens.shapes.dims import Dim, floordiv, merge
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import below, indivisible, unstated
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor, show_shape
from shapelens.syntax.spelling import closest, did_you_mean


def run_rule(dialect: Dialect, node: Node, inputs: Sequence[Tensor | None], context: Context) -> list[Tensor]:
    rule: Rule = node.rule
    if rule.like:
        message = f"The rule for {OP} says that it is like {rule.like}, but {unlike(dialect, rule.like)}"
        raise Failure("unknown-operator", message, severity="warning")
    if rule.is_guess:
        context.assume(f"the starting rule for {node.written_op} is a guess")
    shown = [", ".join(map(str, patterns)) or "nothing" for patterns in (rule.inputs, rule.outputs)]
    context.remark(f"By your rule, it takes {shown[0]} and gives {shown[1]}")
    for requirement in rule.require:
        context.remark(f"It requires {requirement.text}")
    match = _Match(rule, [tensor or UNKNOWN for tensor in inputs])
    match.read_attributes(dialect, node, context)
    match.bind()
    outputs = [match.output(dialect, index, context) for index in range(len(rule.outputs))]
    if match.faults:
        match.faults[0].likely = tuple(outputs)
        raise match.faults[0]
    return outputs


def unlike(dialect: Dialect, like: str) -> str:
    """Why nothing can be like this operator."""
    return f"{dialect.name} has no such operator" + did_you_mean(closest(like, dialect.operators()))


class _Match:
    def __init__(self, rule: Rule, inputs: Sequence[Tensor]) -> None:
        self.rule = rule
        self.inputs = inputs
        self.values: dict[str, Value] = {}
        self.sides: dict[str, list[Side]] = {}  # where each dim's name got its value
        self.types: dict[str, int] = {}  # the first input of each named type
        self.faults: list[Failure] = []

    def read_attributes(self, dialect: Dialect, node: Node, context: Context) -> None:
        for name, default in self.rule.attributes.items():
            try:
                self.values[name] = value_of(dialect.attribute(node, name))
            except KeyError:
                self.values[name] = value_of(default)
                if default is None:
                    message = f"{OP} lacks '{name}', for which its rule has no default"
                    context.report(Failure("missing-attribute", message, severity="warning"))

    def bind(self) -> None:
        """Names first, so that an expression may use those of a later input."""
        parts = []
        for index, (pattern, tensor) in enumerate(zip(self.rule.inputs, self.inputs, strict=False)):
            self._check_type(index, pattern.type, tensor.dtype)
            try:
                parts += [(dim, index, axes) for dim, axes in _spread(pattern, tensor, index)]
            except Failure as failure:
                self.faults.append(failure)
        for dim, index, axes in sorted(parts, key=lambda part: part[0].name is None):
            self._bind(dim, index, axes)
        for requirement in self.rule.require:
            if requirement.term and formulas.truth(evaluate(requirement.term, self.values)) is False:
                self._refuse(f"{OP} needs {requirement.text}", requirement)
            elif requirement.term:
                require_true(requirement.term, self.values)

    def _check_type(self, index: int, wanted: str | None, found: str | None) -> None:
        reason = ""
        if wanted and found and is_type_name(wanted):
            first = self.types.setdefault(wanted, index)
            wanted, reason = self.inputs[first].dtype, f" to match {operand(first)}"
        if wanted and found and wanted != found:
            message = f"{OP} needs {wanted}{reason}, but {operand(index)} is {found}"
            self.faults.append(Failure("type-mismatch", message, input=index))

    def _bind(self, dim: Written, index: int, axes: range) -> None:
        if dim.term is None:
            return
        tensor, name = self.inputs[index], dim.name
        sizes, sides = [Number(tensor.dim(axis)) for axis in axes], [Side(index, axis) for axis in axes]
        known = evaluate(dim.term, self.values)
        if name and name not in self.values:
            self.values[name], self.sides[name] = list(sizes), sides
            return
        wanted = listed(known) if dim.many else [known]
        if wanted is None:
            unstated(None)
            return
        pairs = list(zip(wanted, sizes, strict=False))
        wrong = [i for i, pair in enumerate(pairs) if equal(*pair) is False]
        for pair in pairs:
            require_equal(*pair)
        if wrong or len(wanted) != len(sizes):
            self._disagree(dim, known, index, sides, wrong[0] if len(wanted) == len(sizes) else None)
        elif name and name in self.sides:
            for i, (old, new) in enumerate(pairs):
                if merge(as_number(old).top, new.top) != as_number(old).top:
                    self.sides[name][i] = sides[i]
            self.values[name] = [Number(merge(as_number(old).top, new.top)) for old, new in pairs]

    def _disagree(self, dim: Written, known: Value, index: int, sides: list[Side], wrong: int | None) -> None:
        others = self._sides_of(dim)
        if dim.many and wrong is not None:
            others, sides = others[wrong : wrong + 1], sides[wrong : wrong + 1]
        source = f" from {operand(others[0].input)}" if others else ""
        value = formulas.show(known if dim.many else as_number(known))
        where = "" if value == dim.text else f", where {dim.text} is {value}{source}"
        pattern, shape = self.rule.inputs[index]._replace(type=None), show_shape(self.inputs[index].shape)
        message = f"{OP} needs {operand(index)} to be {pattern}{where}, but it is {shape}"
        code = "rank-mismatch" if wrong is None else "shape-mismatch"
        self.faults.append(Failure(code, message, input=index, sides=[*others[:1], *sides, *others[1:]]))

    def _sides_of(self, written: Written) -> list[Side]:
        return [side for name in _names(written) for side in self.sides.get(name, ())]

    def _refuse(self, needed: str, written: Written) -> None:
        names, sides = _names(written), self._sides_of(written)
        values = [self.values.get(name) for name in names]
        shown = [formulas.show(v[0] if isinstance(v, list) and len(v) == 1 else v) for v in values]
        found = " and ".join(f"{name} is {value}" for name, value in zip(names, shown, strict=True))
        message = f"{needed}, but {found}" if found else needed
        if sides:
            self.faults.append(Failure("shape-mismatch", message, input=sides[0].input, sides=sides))
        else:
            self.faults.append(Failure("invalid-attribute", message, attribute=names[0] if names else None))

    def output(self, dialect: Dialect, index: int, context: Context) -> Tensor:
        pattern, first = self.rule.outputs[index], self.inputs[0] if self.inputs else UNKNOWN
        dtype = pattern.type
        if dtype is None:
            dtype = (context.recorded(index) or UNKNOWN).dtype or first.dtype
        elif is_type_name(dtype):
            dtype = self.inputs[self.types[dtype]].dtype if dtype in self.types else None
        return dialect.made(dtype, self._shape(pattern))

    def _shape(self, pattern: Pattern) -> Shape | None:
        shape: list[Dim] = []
        for dim in pattern.dims:
            value = evaluate(dim.term, self.values) if dim.term else None
            values = listed(value) if dim.many else [value]
            if values is None:
                return None
            shape += [self._size(as_number(one), dim) for one in values]
        return tuple(shape)

    def _size(self, number: Number, dim: Written) -> Dim:
        if below(number.top, 0) or indivisible(*number):
            self._refuse(f"{OP} needs {dim.text} to be a size, not {formulas.show(number)}", dim)
            return None
        return floordiv(*number)


def _names(written: Written) -> list[str]:
    return list(dict.fromkeys(written.term.names())) if written.term else []


def _spread(pattern: Pattern, tensor: Tensor, index: int) -> Iterator[tuple[Written, range]]:
    """The axes that each dim of a pattern stands for."""
    fixed = sum(not dim.many for dim in pattern.dims)
    require_rank(tensor, min=fixed, max=fixed if fixed == len(pattern.dims) else None, input=index)
    start = 0
    for dim in pattern.dims if tensor.rank is not None else ():
        stop = start + ((tensor.rank or 0) - fixed if dim.many else 1)
        yield dim, range(start, stop)
        start = stop
