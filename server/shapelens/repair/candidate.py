"""A change that might mend an error, and what is known of that error."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from shapelens.engine.site import Site, WrongRecord
from shapelens.graph.diagnostic import Related
from shapelens.graph.uses import Adjustable
from shapelens.repair.trial import ErrorKey, Verdict
from shapelens.shapes.dims import differ
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.syntax.tree import Edit


@dataclass(frozen=True)
class Symptom:
    site: Site
    target: ErrorKey
    fault: Failure | WrongRecord | None  # None where the node's text could not be read
    mended: Set[ErrorKey]  # the errors that have their fixes already, and no longer count
    barred: Set[Site] | None = None  # for what may be a copy of an earlier mistake: the nodes to pass over

    @cached_property
    def _sides(self) -> list[tuple[Tensor, int]]:
        """The dims at fault, with those that should be equal side by side."""
        fault, inputs = self.fault, self.site.received
        if isinstance(fault, WrongRecord):
            both = fault.inferred, fault.record.tensor
            axes = [axis for axis in range(both[0].rank or 0) if differ(both[0].dim(axis), both[1].dim(axis))]
            return [(tensor, axis) for axis in axes for tensor in both]
        sides = [side for side in (fault.sides if fault else ()) if side.input < len(inputs)]
        return [(tensor, axis) for index, axis in sides if axis is not None and (tensor := inputs[index])]

    @cached_property
    def axes(self) -> set[tuple[int | None, int]]:
        """Each axis at fault, after the rank of its tensor."""
        return {(tensor.rank, axis % (tensor.rank or 1)) for tensor, axis in self._sides}

    @cached_property
    def disputes(self) -> list[tuple[int, int]]:
        """The pairs of sizes that should be equal; each pair is there in both orders."""
        dims = [tensor.dim(axis) for tensor, axis in self._sides]
        if isinstance(self.fault, Failure) and self.fault.dispute:
            dims = list(self.fault.dispute)
        stated = self.fault.sizes if isinstance(self.fault, Failure) else ()
        pairs = stated or list(zip(dims[::2], dims[1::2], strict=False))
        known = [(a, b) for a, b in pairs if isinstance(a, int) and isinstance(b, int) and a != b]
        return list(dict.fromkeys([*known, *(pair[::-1] for pair in known)]))


class Change(NamedTuple):
    """A new value for one use of one node."""

    site: Site
    use: Adjustable
    role: str  # such as "pad", "stride" or "width"
    value: Any
    shape: Shape | None = None  # of the node's output afterwards, where that can be told without its rule


class Candidate(NamedTuple):
    cost: float  # see costs.py
    changes: tuple[Change, ...]


class Harm(NamedTuple):
    """What a fix does away from its mistake, or to another variant of the file."""

    words: str  # for its title
    breaks: bool = False  # it adds an error, rather than only changing a shape
    own_size: bool = False  # it adds one without the input shapes that were asked for


class Repair(NamedTuple):
    """A candidate that has been verified with its edits."""

    cost: float
    changes: tuple[Change, ...]
    title: str
    edits: tuple[Edit, ...]
    verdict: Verdict
    retrains: bool = False
    suspect: Related | None = None
    harm: Harm | None = None

    @property
    def breaks(self) -> bool:
        return self.harm is not None and self.harm.breaks
