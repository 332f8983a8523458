"""What the searches of one file learn from each other, so that each further copy of a mistake costs the same."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable

from shapelens.engine.site import Site
from shapelens.graph.uses import NumberUse, PadUse, WindowUse
from shapelens.repair.candidate import Repair, Symptom

FEW = 3  # errors that are always searched in full, and searches after which a node is passed over for a copy


class Copies:
    """An error is a copy if a search of its own surroundings gives the kind of fix that a full search gave before."""

    def __init__(self) -> None:
        self._kinds: dict[Hashable, bool] = {}  # whether the full search left no doubt
        self._codes: Counter[str] = Counter()
        self._looks: Counter[Site] = Counter()
        self.often_seen: set[Site] = set()  # by so many searches that the search for a copy passes them over

    def expects(self, symptom: Symptom) -> bool:
        return self._codes[symptom.target.code] >= FEW

    def learn(self, symptom: Symptom, best: Repair, clear: bool) -> None:
        self._codes[symptom.target.code] += 1
        self._kinds[_kind(symptom, best)] = clear

    def recall(self, symptom: Symptom, best: Repair) -> bool | None:
        """Whether such a fix was beyond doubt; None if there was none."""
        return self._kinds.get(_kind(symptom, best))

    def look_at(self, sites: Iterable[Site]) -> None:
        for site in sites:
            self._looks[site] += 1
            if self._looks[site] >= FEW:
                self.often_seen.add(site)


def _kind(symptom: Symptom, repair: Repair) -> Hashable:
    """Dims and widths differ from copy to copy, so only their role counts."""
    parts: list[Hashable] = [symptom.target.code, symptom.site.node.op]
    for site, use, role, value, _ in repair.changes:
        exact = isinstance(use, WindowUse | PadUse | NumberUse) and role != "width"
        parts.append((site.node.op, role, value if exact else None))
    return tuple(parts)
