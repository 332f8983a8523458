"""Einstein summation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from shapelens.shapes.broadcast import broadcast_dim, broadcast_shapes, clash
from shapelens.shapes.checks import position, require_rank
from shapelens.shapes.dims import Dim, merge, show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.requirements import unequal
from shapelens.shapes.tensor import Shape, Tensor, show_shape

_TERM = re.compile(r"[A-Za-z]*(?:\.\.\.[A-Za-z]*)?")


def _parse(equation: str, count: int) -> tuple[list[str], str]:
    """The inputs' terms and the output's, with "." for an ellipsis."""

    def refuse(requirement: str) -> Failure:
        return bad_operand("equation", requirement)

    left, arrow, output = "".join(equation.split()).partition("->")
    terms = left.split(",")
    for term in (*terms, output):
        if not _TERM.fullmatch(term):
            raise refuse(f"terms of letters and at most one '...', but one is {term!r}")
    if len(terms) != count:
        raise refuse(f"a term for each of its {count} inputs, but the equation has {len(terms)}")
    terms, output = [term.replace("...", ".") for term in terms], output.replace("...", ".")
    uses = Counter("".join(terms))
    if not arrow:
        return terms, "." + "".join(sorted(label for label, n in uses.items() if n == 1 and label != "."))
    for label, n in Counter(output.replace(".", "")).items():
        if label not in uses:
            raise refuse(f"output labels that an input has, but none has {label!r}")
        if n > 1:
            raise refuse(f"distinct output labels, but {label!r} is repeated")
    return terms, output


def einsum(
    equation: str,
    tensors: Sequence[Tensor],
    indices: Sequence[int] | None = None,
    *,
    broadcast: bool = True,
) -> Tensor:
    """With `broadcast`, a label may be 1 in one input and larger in another. Axes under "..." always broadcast."""
    terms, output = _parse(equation, len(tensors))
    sizes: dict[str, tuple[Dim, Side]] = {}
    batches: list[Shape | None] = []
    fault: tuple[str, list[Side]] | None = None
    disputed = set()
    for i, (term, x) in enumerate(zip(terms, tensors, strict=True)):
        index = position(indices, i)
        head, dots, tail = term.partition(".")
        shape = require_rank(x, None if dots else len(term), min=len(head + tail), input=index).shape
        rank = len(head + tail) if shape is None else len(shape)
        batches.append(None if shape is None else shape[len(head) : rank - len(tail)])
        for axis, label in (*enumerate(head), *enumerate(tail, rank - len(tail))):
            dim, side = x.dim(axis), Side(index, axis)
            known, owner = sizes.setdefault(label, (dim, side))
            stretches = broadcast and owner.input != index
            if clash(known, dim) if stretches else unequal(known, dim):
                found = f"{operand(owner.input)} has {show(known)} and {operand(index)} has {show(dim)}"
                fault = fault or (f"{OP} needs one size for {label!r}, but {found}", [owner, side])
                disputed.add(label)
            elif (better := broadcast_dim(known, dim) if stretches else merge(known, dim)) != known:
                sizes[label] = better, side
    batch, clashes = broadcast_shapes([shape or () for shape in batches])
    if clashes:
        a, b = (position(indices, i) for i in clashes[0][:2])
        p, q = (show_shape(batches[i]) for i in clashes[0][:2])
        found = f"{operand(a)} has {p} and {operand(b)} has {q}"
        fault = fault or (f"{OP} needs sizes under '...' that are equal or 1, but {found}", [Side(a), Side(b)])
        disputed.add(".")

    def result(unknown: set[str]) -> Tensor:
        if "." in output and None in batches:
            return Tensor(tensors[0].dtype)
        parts = ((label, batch if label == "." else (sizes[label][0],)) for label in output)
        return Tensor(tensors[0].dtype, tuple(None if label in unknown else d for label, part in parts for d in part))

    if fault is None:
        return result(set())
    message, sides = fault
    likely, certain = [result(set())], [result(disputed)]
    raise Failure("shape-mismatch", message, input=sides[1].input, sides=sides, likely=likely, certain=certain)


def summed(equation: str, tensors: Sequence[Tensor]) -> Shape:
    """The sizes of the labels that the output lacks."""
    terms, output = _parse(equation, len(tensors))
    sizes: dict[str, Dim] = {}
    for term, x in zip(terms, tensors, strict=True):
        head, _, tail = term.partition(".")
        for axis, label in (*enumerate(head), *enumerate(tail, -len(tail))):
            if label not in output and sizes.get(label) in (None, 1):
                sizes[label] = x.dim(axis)
    return tuple(sizes.values())
