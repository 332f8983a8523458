"""What is wrong with a file's layers if its indices name other ones, without analysing any text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shapelens.engine.site import Supposed
from shapelens.repair.indices.layers import Layers, Targets
from shapelens.shapes.tensor import UNKNOWN, Tensor


class Unread(NamedTuple):
    ends: frozenset[int]  # layers that nothing reads
    wasted: int  # with those that only they depend on


class Flow(NamedTuple):
    refused: frozenset[int]
    outputs: Sequence[Tensor]


class Wirings:
    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        needs_reader, sites = layers.snapshot.dialect.needs_reader, layers.sites
        self._results = {len(sites) - 1} | {i for i, site in enumerate(sites) if not needs_reader(site.node)}
        self._supposed: dict[tuple[int, tuple[Tensor | None, ...]], Supposed] = {}
        self._flows: dict[Targets, Flow] = {}
        self._present: Flow | None = None
        self._present = self.flow(layers.targets)

    def unread(self, targets: Targets) -> Unread:
        sources = self._layers.wired(targets)
        ends = frozenset(range(len(sources))).difference(self._results, *sources)
        live = set(self._results)
        for index in range(len(sources) - 1, -1, -1) if ends else ():
            if index in live:
                live.update(sources[index])
        return Unread(ends, len(set(range(len(sources))) - live) if ends else 0)

    def flow(self, targets: Targets) -> Flow:
        if targets not in self._flows:
            self._flows[targets] = self._infer(targets)
        return self._flows[targets]

    def faults(self, targets: Targets) -> int:
        return len(self.flow(targets).refused) + len(self.unread(targets).ends)

    def _infer(self, targets: Targets) -> Flow:
        """Runs only the rules that another input reaches."""
        layers, present = self._layers, self._present
        outputs = list(present.outputs) if present else [UNKNOWN] * len(layers.sites)
        refused = set(present.refused if present else ())
        changed: set[int] = set()
        for index, sources in enumerate(layers.wired(targets)):
            if present and sources is layers.sources[index] and changed.isdisjoint(sources):
                continue
            site = layers.sites[index]
            inputs = tuple(
                own if source < 0 else outputs[source] if source < index else UNKNOWN
                for source, own in zip(sources, site.inputs, strict=True)
            )
            if (index, inputs) not in self._supposed:
                self._supposed[index, inputs] = site.suppose(inputs)
            given, refusal = self._supposed[index, inputs]
            refused.discard(index)
            if (refusal and refusal.severity in ("error", "warning")) or max(sources, default=-1) >= index:
                refused.add(index)
            if (output := given[0] if given else UNKNOWN) != outputs[index]:
                outputs[index] = output
                changed.add(index)
        return Flow(frozenset(refused), outputs)
