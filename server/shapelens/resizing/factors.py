"""Where the input axes that change lie in a tensor, and the ways in which a node may pass them on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from shapelens.engine.site import Site
from shapelens.graph.flows import Change
from shapelens.shapes.dims import Dim, floordiv, mul, product
from shapelens.shapes.failure import Operand
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.values import dims_of


class Factor(NamedTuple):
    """A part of a dim that changes. In row-major order, the old dim is `before * size * the rest`."""

    axis: int
    before: Dim
    size: Dim
    new: Dim  # None until the node's rule has told
    name: str  # of the input axis that it comes from, for messages
    batch: bool = False  # it counts samples, which no node may mix


Factors = tuple[Factor, ...]


class Moved(NamedTuple):
    """A tensor at the new input shapes."""

    tensor: Tensor
    factors: Factors = ()

    def along(self, axis: int) -> Factors:
        return tuple(factor for factor in self.factors if factor.axis == axis)


class Refusal(Exception):
    """Why a graph cannot be resized."""

    def __init__(self, site: Site | None, reason: str) -> None:
        super().__init__(reason)
        self.site = site
        self.reason = reason


class Way(NamedTuple):
    """One way through a node. Ways with equal `meaning`s compute the same, in another arrangement."""

    factors: Sequence[Factors]  # by output
    changes: tuple[Change, ...] = ()
    meaning: Hashable = None
    given: Mapping[int, Tensor] | None = None  # inputs as the changes leave them; None if the rule is not to be asked
    parts: tuple[tuple[Dim, int], ...] = ()  # sizes that it cuts up, each with its divisor
    misfit: str = ""  # why the new sizes do not fit it, though others would


class Scene(NamedTuple):
    """A node as it was, with its inputs as they become."""

    site: Site
    inputs: Sequence[Moved | None]
    batches: Factors
    extents: Callable[[Dim], Factors]  # the whole dims of earlier tensors that had this size, and change

    def moved(self, index: int) -> Moved:
        return self.inputs[index] or Moved(Tensor())

    def old(self, index: int) -> Shape:
        tensor = self.site.received[index]
        return (tensor and tensor.shape) or ()

    @property
    def result(self) -> Shape:
        return self.site.output(0).shape or ()

    def listed(self, operand: Operand, written: Shape) -> Shape:
        """What a list holds at the new shapes, which differs where the graph computes it."""
        dims = written if isinstance(operand, str) else dims_of(self.moved(operand).tensor)
        return dims if dims is not None and len(dims) == len(written) else (None,) * len(written)

    def refuse(self, reason: str) -> Refusal:
        return Refusal(self.site, f"{self.site.node.written_op} {reason}")

    def arisen(self, axis: int, old: Dim, new: Dim) -> Factor:
        """The factor of a dim that the graph computes from other tensors' shapes."""
        for batch in self.batches:
            if quotient(new, batch.new) is not None:
                return batch._replace(axis=axis)
        known = (factor.name for factor in self.extents(old) if factor.new == new)
        return Factor(axis, 1, old, new, next(known, "a size that changes"))


def quotient(a: Dim, b: Dim) -> Dim:
    """None unless `b` surely divides `a`."""
    if a is None or b is None or b == 0:
        return None
    result = 1 if a == b else floordiv(a, b)
    return result if mul(result, b) == a else None


def new_dim(old: Dim, factors: Iterable[Factor]) -> Dim:
    factors = list(factors)
    if not factors:
        return old
    return mul(quotient(old, product(f.size for f in factors)), product(f.new for f in factors))


def new_shape(old: Shape, factors: Factors) -> Shape:
    return tuple(new_dim(dim, (f for f in factors if f.axis == axis)) for axis, dim in enumerate(old))


def placed(factors: Iterable[Factor], axis: int) -> Factors:
    return tuple(factor._replace(axis=axis) for factor in factors)
