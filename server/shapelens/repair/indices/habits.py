"""How unusual a wiring is, and how likely it is that a layer was inserted or deleted. Costs are in about nats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from math import lgamma, log

from shapelens.engine.site import Site
from shapelens.graph.uses import WindowUse
from shapelens.repair.indices.layers import Layers, Targets
from shapelens.shapes.tensor import UNKNOWN, Tensor

INSERTION = 4.0
DELETION = 5.0
_LEAST = 1.5  # for either, however well it explains the order of the layers
_ORDER = 0.5  # the weight of that explanation
_OTHER_CHANNELS = 2.5  # an inserted layer mostly keeps its input's shape
_STAPLE = 1.5  # and is seldom the block that the network is built of
_OTHER_SIZE = 6.0
_MID_STAGE = 2.5  # a far reference mostly names the last layer at its resolution
_FAR = 4  # layers
_RAW_JOIN = 1.0  # and seldom a concatenation
_TWICE = 4.0
_UNEVEN = 2.5
_NEW_PATTERN = 0.7
_PATTERNS = 0.6


class Habits:
    """Networks repeat themselves, so the file's other layers tell what is usual."""

    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        numbers: dict[Hashable, int] = {}
        self._kinds = [numbers.setdefault(_kind(site), len(numbers)) for site in layers.sites]
        self._ops = [site.node.op for site in layers.sites]
        self._effects = list(_effects(layers))
        self._widens = [_widens(site) for site in layers.sites]
        blocks = Counter(site.node.op for site in layers.sites if _kind(site) == (site.node.op,))
        self._staples = {op for op, count in blocks.items() if count > 2}
        self._order = [-1, -1, *self._kinds, -1, -1]
        self._triples = Counter(_triples(self._order))
        self._pairs = Counter(triple[:2] for triple in self._triples.elements())

    def insertion(self, index: int) -> float | None:
        """None for a layer that reads another than the one before it."""
        if self._layers.sources[index] != [index - 1]:
            return None
        around = self._order[index : index + 5]
        gain = self._gain(around, around[:2] + around[3:])
        resizes, changes_channels = self._effects[index]
        cost = max(INSERTION - _ORDER * gain, _LEAST) + _STAPLE * (self._ops[index] in self._staples)
        return cost + _OTHER_SIZE * resizes + _OTHER_CHANNELS * changes_channels

    def deletion(self, index: int) -> float:
        """Of a layer before this one."""
        around = self._order[index : index + 4]
        gain = max(self._gain(around, [*around[:2], kind, *around[2:]]) for kind in set(self._kinds))
        return max(DELETION - _ORDER * gain, _LEAST)

    def _gain(self, present: Sequence[int], former: Sequence[int]) -> float:
        """How much likelier one run of layers is than another, going by the rest of the file."""
        own = _triples(present)
        starts = [triple[:2] for triple in own]

        def likelihood(run: Sequence[int]) -> float:
            return sum(
                log((self._triples[t] - own.count(t) + 0.2) / (self._pairs[t[:2]] - starts.count(t[:2]) + 1))
                for t in _triples(run)
            )

        return likelihood(former) - likelihood(present)

    def oddness(self, targets: Targets, inserted: Collection[int]) -> float:
        """Of the wiring as it was before these layers came."""
        sources, cost = self._layers.sources, 0.0
        patterns: list[Hashable] = []
        read: set[tuple[int, int]] = set()
        for (reader, _, written, _), target in zip(self._layers.references, targets, strict=True):
            if not 0 <= target < reader:
                patterns += [(reader, target), (target, reader)]
                continue
            following = self._next(target, inserted)
            is_far = not -_FAR <= written < 0
            if is_far and following != reader and not self._ends_stage(following, inserted):
                cost += _MID_STAGE
            is_twice = (reader, target) in read or (
                following == reader and sources[reader][0:1] == [reader - 1] and len(sources[reader]) > 1
            )
            cost += _RAW_JOIN * self._widens[target] + _TWICE * is_twice
            read.add((reader, target))
            near = 0 if is_far else written
            op = self._ops[reader]
            patterns += [(op, near, self._ops[target]), (op, near, self._kinds[target], self._kinds[following])]
        return cost + _PATTERNS * sum(_NEW_PATTERN - lgamma(count) for count in Counter(patterns).values())

    def unevenness(self, targets: Targets, outputs: Sequence[Tensor]) -> float:
        """Of the joins of a layer and the one before the reader, where these differ in channels."""
        layers, cost = self._layers, 0.0
        for (reader, input, _, _), target in zip(layers.references, targets, strict=True):
            if input and 0 <= target < reader and layers.sources[reader][0] == reader - 1:
                ours, theirs = outputs[reader - 1].dim(1), outputs[target].dim(1)
                cost += _UNEVEN * (ours is not None and theirs is not None and ours != theirs)
        return cost

    def _ends_stage(self, following: int, inserted: Collection[int]) -> bool:
        """Whether the size changes at this layer, or after it has set the channels for that, or a branch starts."""
        after = self._next(following, inserted)
        is_branch = self._layers.sources[following][:1] != [following - 1]
        prepares = self._effects[following][1] and self._effects[after] == (True, False)
        return self._effects[following][0] or is_branch or prepares

    def _next(self, index: int, inserted: Collection[int]) -> int:
        index += 1
        while index in inserted:
            index += 1
        return min(index, len(self._kinds) - 1)


def _triples(kinds: Sequence[int]) -> list[tuple[int, int, int]]:
    return list(zip(kinds, kinds[1:], kinds[2:], strict=False))


def _kind(site: Site) -> Hashable:
    return site.node.op, *((use.window.kernel, use.window.stride) for use in site.uses if isinstance(use, WindowUse))


def _widens(site: Site) -> bool:
    channels = site.output(0).dim(1)
    return len(site.inputs) > 1 and channels is not None and all(x and x.dim(1) != channels for x in site.inputs)


def _effects(layers: Layers) -> Iterator[tuple[bool, bool]]:
    """Whether each layer changes the size, and the channels. Past a custom one, the last known tensor stands in."""
    known = UNKNOWN
    for site in layers.sites:
        x, y = (site.inputs or (None,))[0] or UNKNOWN, site.output(0)
        is_known = x.shape is not None and None not in x.shape
        if is_known:
            known = x
        elif len(site.inputs) == 1:
            x, y = known, (*site.suppose((known,)).outputs, UNKNOWN)[0]
        if x.shape is None or y.shape is None or None in y.shape or len(site.inputs) > 1:
            yield False, False
        else:
            yield x.shape[2:] != y.shape[2:], is_known and x.shape[:2] != y.shape[:2]
