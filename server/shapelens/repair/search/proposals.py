"""Lists the changes that might mend one error, in rounds from the plain to the far-fetched."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import chain, combinations, islice
from operator import attrgetter
from typing import NamedTuple

from shapelens.engine.site import Site
from shapelens.graph.uses import LayoutUse, PadUse, WindowUse
from shapelens.repair import costs
from shapelens.repair.candidate import Candidate, Change, Symptom
from shapelens.repair.search import scalars, windows
from shapelens.repair.search.convention import Peers, oddness
from shapelens.repair.survey import Survey, input_sizes, window_input
from shapelens.repair.trial import Steps, Trials
from shapelens.shapes.dims import add
from shapelens.shapes.tensor import Shape
from shapelens.shapes.window import Window, output_sizes

MAX_UPSTREAM = 3_000
MAX_DOWNSTREAM = 500
_AFTER_A_COPY = 8  # nodes downstream whose windows count as peers
_MOST_PARTNERS = 4  # nodes that share weights with the failing one
_BESIDE = 2  # nodes from the error, within which a constant may have the height and width in dispute
_MOST_PAIRED = 20
_NEAREST_WINDOWS = 4  # whose parts are tried two at a time
_cost = attrgetter("cost")


class _Variant(NamedTuple):
    cost: float
    role: str
    window: Window
    sizes: Shape


class Proposals:
    def __init__(self, trials: Trials, survey: Survey, symptom: Symptom, recent: tuple[int, int] | None) -> None:
        self._trials = trials
        self._survey = survey
        self._symptom = symptom
        self._recent = recent
        self._gaps = sorted({a - b for a, b in symptom.disputes})
        self._peers = Peers()
        self._variants: dict[object, list[_Variant]] = {}
        self.seen: set[Site] = set()
        self.suspects: list[tuple[Site, int]] = []  # the nodes that have adjustable uses, with their distances

    def gather(self) -> Steps[None]:
        site, owner = self._symptom.site, self._symptom.target.holder
        starts = [site]
        if isinstance(owner, Site) and owner != site:
            starts.append(owner)
        if self._symptom.target in self._trials.across:
            starts += site.partners(_MOST_PARTNERS)
        barred = self._symptom.barred
        reach = MAX_DOWNSTREAM if barred is None else _AFTER_A_COPY
        for start in starts:
            distances = start.upstream(MAX_UPSTREAM, barred or ())
            self.seen.update(distances)
            yield
            for other in dict.fromkeys([*distances, *start.downstream(reach)]):
                if self._survey.uses(other):
                    if other in distances:
                        self.suspects.append((other, distances[other]))
                    if use := self._survey.window(other):
                        self._peers.add(_peer_keys(other, use), use.window)
                    yield
                if self._trials.spend(1):
                    yield

    def single(self, *, uneven: bool) -> Steps[Iterator[Candidate]]:
        """One use of one node, likeliest first. Only if `uneven` does an even window get unlike axes or sides."""
        found: list[Candidate] = [] if uneven else self._layouts()
        streams: list[Iterable[Candidate]] = []
        spatial = self._is_spatial()
        for site, distance in self.suspects:
            bias = self.bias(site, distance)
            for use in self._survey.uses(site):
                if isinstance(use, WindowUse):
                    stream = self._windows(site, use, bias, self._ranked(site, use, uneven))
                    streams.append(chain(list(islice(stream, 1)), stream))  # or `merge` starts them all in one step
                    yield
                    if site == self._symptom.site and not uneven:
                        found.append(Candidate(costs.SAME_WINDOW, (Change(site, use, "window", use.window),)))
                elif uneven:
                    continue
                elif isinstance(use, PadUse):
                    found += self._pads(site, use, bias)
                elif not (spatial and distance > _BESIDE and scalars.sets_channels(use)):
                    for cost, role, value in scalars.variants(site, use, self._symptom, distance):
                        found.append(Candidate(cost + bias, (Change(site, use, role, value),)))
            if self._trials.spend(1):
                yield
        return merge(sorted(found, key=_cost), *streams, key=_cost)

    def paired(self, singles: Iterable[Candidate]) -> Steps[list[Candidate]]:
        """Two parts of one window, or the likeliest changes of two nodes."""
        found: list[Candidate] = []
        nearest = [(site, use) for site, _ in self.suspects if (use := self._survey.window(site))]
        for site, use in nearest[:_NEAREST_WINDOWS]:
            sizes = input_sizes(site, use)
            for first in self._window_variants(use.window, use.learned, sizes, False):
                seconds = self._window_variants(first.window, use.learned, sizes, False)
                found += [
                    Candidate(
                        first.cost + second.cost + costs.SECOND_CHANGE, (self._change(site, use, second, first.role),)
                    )
                    for second in seconds
                    if second.role < first.role
                ]
                yield
        distinct: dict[object, Candidate] = {}
        for candidate in singles:
            change = candidate.changes[0]
            distinct.setdefault((change.site, change.shape or change.value), candidate)
            if len(distinct) == _MOST_PAIRED:
                break
        for one, other in combinations(distinct.values(), 2):
            if one.changes[0].site != other.changes[0].site:
                changes = tuple(change._replace(shape=None) for change in one.changes + other.changes)
                found.append(Candidate(one.cost + other.cost + costs.SECOND_CHANGE, changes))
        return sorted(found, key=_cost)

    def bias(self, site: Site, distance: int) -> float:
        """What speaks for or against a node, whatever is changed in it."""
        start, end = site.span
        edited = self._recent is not None and self._recent[0] <= end and start <= self._recent[1]
        return min(costs.PER_NODE_AWAY * distance, costs.MOST_FOR_DISTANCE) - costs.NODE_JUST_EDITED * edited

    def _is_spatial(self) -> bool:
        """Whether the dims in dispute lie on the axes that the nearest window slides along."""
        axes = self._symptom.axes
        for site, _ in self.suspects if axes else ():
            if use := self._survey.window(site):
                return axes <= {(site.output(0).rank, axis) for axis in use.axes}
        return False

    def _ranked(self, site: Site, use: WindowUse, uneven: bool) -> list[_Variant]:
        """A window's variants, with what the rest of the file says of them."""
        present, sizes, peer_keys = use.window, input_sizes(site, use), _peer_keys(site, use)
        key = present, use.learned, sizes, uneven, peer_keys
        if key not in self._variants:
            rounds = [uneven]
            if windows.is_uneven(present):
                rounds = [] if uneven else [False, True]
            own = self._peers.support(peer_keys, present, own=True)
            found = [variant for r in rounds for variant in self._window_variants(present, use.learned, sizes, r)]
            supported = (v._replace(cost=v.cost + own - self._peers.support(peer_keys, v.window)) for v in found)
            self._variants[key] = sorted(supported, key=_cost)
            self._trials.spend(len(found) // 4)
        return self._variants[key]

    def _windows(self, site: Site, use: WindowUse, bias: float, ranked: list[_Variant]) -> Iterator[Candidate]:
        failing = site == self._symptom.site
        bias += costs.WINDOW_TOO_LARGE * (failing and self._symptom.target.code == "window-too-large")
        now = output_sizes(use.window, input_sizes(site, use))
        for variant in ranked:
            if failing or variant.sizes != now:
                yield Candidate(variant.cost + bias, (self._change(site, use, variant, now=now),))

    def _change(
        self, site: Site, use: WindowUse, variant: _Variant, role: str = "", now: Shape | None = None
    ) -> Change:
        output = site.output(0)
        shape = None
        if output.shape and now is not None and tuple(map(output.dim, use.axes)) == now:
            dims = list(output.shape)
            for axis, size in zip(use.axes, variant.sizes, strict=True):
                if -len(dims) <= axis < len(dims):
                    dims[axis] = size
            shape = tuple(dims)
        return Change(site, use, role or variant.role, variant.window, shape)

    def _window_variants(self, present: Window, learned: bool, sizes: Shape, uneven: bool) -> list[_Variant]:
        key = present, learned, sizes, uneven
        if key not in self._variants:
            before = oddness(present, learned, sizes)
            found = self._variants[key] = []
            for role, window in windows.variants(present, sizes, self._gaps, uneven=uneven):
                outputs = output_sizes(window, sizes)
                if not any(isinstance(size, int) and size < 1 for size in outputs):
                    cost = costs.WINDOW_PART[role] + windows.distance(role, present, window)
                    cost += oddness(window, learned, sizes) - before + costs.RETRAINING * (learned and role == "kernel")
                    found.append(_Variant(cost, role, window, outputs))
            self._trials.spend(2 * len(found))
        return self._variants[key]

    def _pads(self, site: Site, use: PadUse, bias: float) -> Iterator[Candidate]:
        first = site.inputs[0] if site.inputs else None
        dims = first.shape if first and first.rank == len(use.pads) else None
        bias += costs.WINDOW_PART["pad"] - windows.pad_oddness(use.pads)
        for pads in windows.pad_variants(use.pads, self._gaps):
            shape = dims and tuple(add(dim, sum(pair)) for dim, pair in zip(dims, pads, strict=True))
            yield Candidate(bias + windows.pad_oddness(pads), (Change(site, use, "pad", pads, shape or None),))

    def _layouts(self) -> list[Candidate]:
        """The other layout for the failing node and for all that follow it in the same one."""
        site = self._symptom.site
        own = next((s for s in self._survey.uses(site) if isinstance(s, LayoutUse)), None)
        if own is None:
            return []
        followers = site.downstream(MAX_DOWNSTREAM)
        alike = [
            (other, use)
            for other in followers
            for use in self._survey.uses(other)
            if isinstance(use, LayoutUse) and use.value == own.value
        ]
        return [
            Candidate(costs.LAYOUT_ONWARD, tuple(Change(other, use, "layout", layout) for other, use in alike))
            for layout in own.others
            if len(alike) > 1
        ]


def _peer_keys(site: Site, use: WindowUse) -> tuple[object, ...]:
    tensors = (window_input(site.inputs, use), site.output(0))
    channels = tuple(
        tuple(dim for axis, dim in enumerate(tensor.shape or ()) if axis not in use.axes) if tensor else ()
        for tensor in tensors
    )
    return Peers.peer_keys(site.node, channels)
