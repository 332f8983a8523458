"""A handle for a graph with something changed, which leaves the analysis as it is."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import inf

from shapelens.engine.fork import Fork
from shapelens.engine.site import Inference, Net, Site
from shapelens.engine.view import has_error
from shapelens.graph.diagnostic import Diagnostic
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Block


class Trial:
    """Nothing is inferred until `steps` is run. `Snapshot.trial` makes one from text edits."""

    def __init__(self, net: Net, fork: Fork, said: Mapping[Block, Sequence[Diagnostic]] | None = None) -> None:
        self.net = net
        self.said = said or {}  # by the reader, of each edited block
        self._fork = fork

    @classmethod
    def forcing(cls, site: Site, outputs: tuple[Tensor, ...], *, stale: bool = False) -> Trial:
        """With other outputs for a node. With `stale`, records are set aside downstream of every change."""
        return cls(site.net, Fork(site._scope, outputs={site._cell: outputs}, stale=stale))

    def contain(self) -> None:
        """A change then goes no further than a node that fails with and without it."""
        self._fork.contained = True

    def revisit_errors(self) -> None:
        """The steps then include each node with an error, though no change reaches it."""
        self._fork.enqueue(cell for cell in self._fork.base.faulty if has_error(cell.state))

    def steps(self, level: float = inf) -> Iterator[tuple[Site, Inference]]:
        """Infers what the changes reach, up to a level. It can be stopped and resumed."""
        document, scope = self.net._document, self._fork.base
        for cell, state in self._fork.steps(level):
            yield Site(document, scope, cell), Inference(document, state)

    def cost(self, site: Site) -> int:
        """How many nodes the step of a site stands for, with those of its bodies."""
        return self._fork.cost(site._cell)

    @property
    def narrow(self) -> bool:
        """Whether all that is still to change follows from the outputs of the latest step."""
        return self._fork.narrow

    def of(self, site: Site) -> Inference:
        return Inference(site._document, self._fork.state(site._cell))

    def has_reached(self, site: Site) -> bool:
        return site._cell in self._fork.states

    def reached(self) -> Iterator[tuple[Site, Inference]]:
        """The steps so far."""
        document, scope = self.net._document, self._fork.base
        return ((Site(document, scope, cell), Inference(document, state)) for cell, state in self._fork.states.items())

    def is_edited(self, site: Site) -> bool:
        return site._cell in self._fork.nodes

    def is_rewired(self, site: Site) -> bool:
        """Whether the edits change which tensors it reads."""
        return site._cell in self._fork.rewired

    def replaced_producers(self, site: Site) -> list[tuple[Site, Inference]]:
        """Each node that it no longer reads, with what it reads instead."""
        if site._cell not in self._fork.rewired:
            return []
        pairs = zip(site._cell.links, self._fork.rewired[site._cell].links, strict=False)
        return [
            (Site(site._document, site._scope, old[0]), Inference(site._document, new[0].state))
            for old, new in pairs
            if old and new and old != new
        ]

    def group_faults(self) -> list[tuple[Site, Failure]]:
        """The faults across nodes, as far as it has been inferred."""
        document, scope = self.net._document, self._fork.base
        return [(Site(document, scope, cell), failure) for cell, failure in self._fork.group_faults()]
