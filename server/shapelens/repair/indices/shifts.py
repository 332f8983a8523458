"""Searches for the insertions and deletions that best explain a file's indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from shapelens.repair.indices.habits import DELETION, INSERTION, Habits
from shapelens.repair.indices.layers import Layers, Targets
from shapelens.repair.indices.wirings import Wirings
from shapelens.repair.trial import Steps

MOST_SHIFTS = 4  # unless index comments show more
MOST_LAYERS = 600
_BEAM = 6  # readings that are followed up, or in a small file as many as _WORK allows
_WORK = 600  # readings times layers
_REFUSED = 12.0  # costs, on the scale of those in habits.py
_UNREAD = 9.0
_WASTED = 0.3  # for each layer that only an unread one depends on
_COMMENT = 5.0  # for each step in the index comments that no shift explains
_FRESH_COMMENTS = 1.0  # they were renumbered, though the indices were not
_ONLY_LAST = 4.0  # all indices were renumbered but those of the last layer


class Shifts(NamedTuple):
    inserted: tuple[int, ...] = ()
    deleted: tuple[int, ...] = ()  # for each deleted layer, the index of the one that followed it
    since: int = 0  # the first layer whose indices are stale

    def former(self, count: int) -> list[int | None]:
        """The index that each of so many layers had; None for a new one."""
        former: list[int | None] = []
        shift = 0
        for index, step in sorted([*((i, -1) for i in self.deleted), *((i, 1) for i in self.inserted)]):
            former += range(len(former) - shift, index - shift)
            if step > 0:
                former.append(None)
            shift += step
        return [*former, *range(len(former) - shift, count - shift)]


class Reading(NamedTuple):
    """What the author may have meant."""

    cost: float
    shifts: Shifts
    targets: Targets


class Search:
    def __init__(self, layers: Layers, wirings: Wirings) -> None:
        self._layers = layers
        self._wirings = wirings
        self._habits = habits = Habits(layers)
        indices = range(len(layers.sites))
        self._insertions = {index: cost for index in indices if (cost := habits.insertion(index)) is not None}
        self._deletions = {index: habits.deletion(index) for index in indices}
        self._width = max(_BEAM, _WORK // len(indices))
        self._wiring_costs: dict[Targets, float] = {}
        self._are_comments_fresh = all(index == comment.number for index, comment in layers.comments.items())

    def run(self) -> Steps[list[Reading]]:
        """Other wirings than the present one, the likeliest first."""
        layers, best = self._layers, dict[Targets, Reading]()
        last = len(layers.sites) - 1
        starts = [Shifts(), self._from_comments()]
        if sum(reference.reader == last for reference in layers.references) > 1:
            starts.append(Shifts(since=last))
        for start in dict.fromkeys(starts):
            beam = yield from self._best([start])
            found = beam.copy()
            for depth in range(MOST_SHIFTS if start[:2] == ((), ()) else 1):
                hopeful = [one.shifts for one in beam if one.cost < beam[0].cost + self._width]
                following = yield from self._best({more: None for shifts in hopeful for more in self._more(shifts)})
                found += following
                # One of two shifts may seem to do harm by itself.
                is_stuck = self._width > _BEAM and self._wirings.faults(min(found).targets)
                if not following or (depth and following[0].cost > beam[0].cost and not is_stuck):
                    break
                beam = following
            for reading in found:
                best[reading.targets] = min(reading, best.get(reading.targets, reading))
        best.pop(layers.targets, None)
        return sorted(best.values())

    def is_tidier(self, reading: Reading) -> bool:
        """Whether more speaks for a reading than that the rules accept it."""
        present = self._outline(Shifts())
        own = self._outline(reading.shifts)
        return bool(present and own and own.cost - self._price(reading.shifts) < present.cost)

    def _more(self, shifts: Shifts) -> Iterator[Shifts]:
        inserted, deleted, since = shifts
        for index in self._insertions:
            if index not in inserted:
                yield Shifts(tuple(sorted((*inserted, index))), deleted, since)
        for index in self._deletions:
            yield Shifts(inserted, tuple(sorted((*deleted, index))), since)

    def _from_comments(self) -> Shifts:
        inserted: list[int] = []
        deleted: list[int] = []
        numbered = [(-1, -1), *((index, comment.number) for index, comment in self._layers.comments.items())]
        for (start, first), (end, second) in pairwise(numbered):
            step = (end - start) - (second - first)
            if abs(step) > len(self._layers.sites):
                return Shifts()
            between = range(start + 1, end + 1)
            inserted += sorted(between, key=lambda i: (i == end, self._insertions.get(i, 99)))[: max(step, 0)]
            deleted += [min(between, key=self._deletions.__getitem__)] * -step
        return Shifts(tuple(sorted(inserted)), tuple(deleted))

    def _best(self, candidates: Iterable[Shifts]) -> Steps[list[Reading]]:
        """Shapes are inferred only for those that may still be among the best."""
        outlines: dict[Targets, Reading] = {}
        for count, shifts in enumerate(candidates):
            if outline := self._outline(shifts):
                outlines[outline.targets] = min(outline, outlines.get(outline.targets, outline))
            if count % 16 == 0:
                yield
        found: list[Reading] = []
        for outline in sorted(outlines.values()):
            if len(found) == self._width and outline.cost >= found[-1].cost:
                break
            refused, outputs = self._wirings.flow(outline.targets)
            cost = outline.cost + _REFUSED * len(refused) + self._habits.unevenness(outline.targets, outputs)
            found = sorted([*found, outline._replace(cost=cost)])[: self._width]
            yield
        return found

    def _outline(self, shifts: Shifts) -> Reading | None:
        """With the costs that need no shapes. None if an index would name a deleted layer."""
        former = shifts.former(len(self._layers.sites))
        targets = self._targets(shifts, former)
        if targets is None:
            return None
        if targets not in self._wiring_costs:
            ends, count = self._wirings.unread(targets)
            self._wiring_costs[targets] = _UNREAD * len(ends) + _WASTED * min(count, 10)
        cost = self._price(shifts) + self._wiring_costs[targets] + self._habits.oddness(targets, shifts.inserted)
        return Reading(cost + self._comment_cost(shifts, former), shifts, targets)

    def _price(self, shifts: Shifts) -> float:
        inserted = [self._insertions.get(index, INSERTION) for index in shifts.inserted]
        deleted = [self._deletions.get(index, DELETION) for index in shifts.deleted]
        return sum(inserted) + sum(deleted) + _ONLY_LAST * bool(shifts.since)

    def _targets(self, shifts: Shifts, former: Sequence[int | None]) -> Targets | None:
        count = len(former)
        now = {old: new for new, old in enumerate(former) if old is not None}
        growth = len(shifts.inserted) - len(shifts.deleted)
        targets = []
        for (reader, _, written, _), present in zip(self._layers.references, self._layers.targets, strict=True):
            own = former[reader]
            if own is None or reader < shifts.since:
                targets.append(present)
                continue
            meant = own + written if written < 0 else written
            if meant in now:
                targets.append(now[meant])
            elif 0 <= meant < count - growth:
                return None
            else:
                targets.append(present if meant < 0 else meant + growth)
        return tuple(targets)

    def _comment_cost(self, shifts: Shifts, former: Sequence[int | None]) -> float:
        if self._are_comments_fresh:
            return _FRESH_COMMENTS * bool(self._layers.comments and (shifts.inserted or shifts.deleted))
        comments = self._layers.comments.items()
        offsets = [0, *(comment.number - old for index, comment in comments if (old := former[index]) is not None)]
        return _COMMENT * sum(min(abs(first - second), 2) for first, second in pairwise(offsets))
