"""Which of the verified fixes to offer, in what order, and whether the first is beyond doubt."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from shapelens.engine.site import Site
from shapelens.graph.uses import WindowUse
from shapelens.repair import costs
from shapelens.repair.candidate import Change, Repair
from shapelens.repair.trial import RECORD

MOST_OFFERED = 4
_CHOICES = ("input", "order")  # roles that only the author can choose


def uses_of(changes: Sequence[Change]) -> tuple[tuple[Site, str], ...]:
    return tuple((change.site, change.role) for change in changes)


def offered(found: Sequence[Repair]) -> list[Repair]:
    """The likeliest fixes, and after them those that break another variant of the file."""
    sound = _likeliest([repair for repair in found if not repair.breaks])
    if any(not repair.changes for repair in sound):  # records go stale far more often than trained weights are wrong
        sound.sort(key=lambda repair: repair.retrains and _has(repair, "constant"))
    harmful = _likeliest([repair for repair in found if repair.breaks])
    return sound + harmful[: max(MOST_OFFERED - len(sound), 1)]


def _likeliest(found: Sequence[Repair]) -> list[Repair]:
    """The fixes that leave no more errors than the best one does. Input sizes and a refresh always keep their place."""
    fewest = min(map(_errors_left, found), default=0)
    ranked = sorted((repair for repair in found if _errors_left(repair) == fewest), key=lambda repair: repair.cost)
    sizes = [repair for repair in ranked if _has(repair, "input")]
    chosen: list[Repair] = []
    for repair in ranked:
        alike = [other for other in chosen if uses_of(other.changes) == uses_of(repair.changes)]
        bar = alike[0].cost + costs.TIE if alike else ranked[0].cost + costs.SPREAD
        if not repair.changes or _has(repair, "input") or (len(chosen) < MOST_OFFERED and repair.cost <= bar):
            chosen.append(repair)
    # The sizes below and above stand together.
    return sorted(chosen, key=lambda repair: sizes[0].cost if _has(repair, "input") else repair.cost)


def is_clear(repairs: Sequence[Repair]) -> bool:
    """Whether the best fix keeps the weights, does no harm, is plausible and has no close rival."""
    best = repairs[0]
    far_fetched = best.cost > costs.PLAUSIBLE and any(isinstance(change.use, WindowUse) for change in best.changes)
    if best.retrains or best.harm or far_fetched or any(_has(best, role) for role in _CHOICES):
        return False
    return all(rival.cost - best.cost >= _lead(best, rival) for rival in repairs[1:])


def _lead(best: Repair, rival: Repair) -> float:
    """A rival that would spoil the weights is less likely. Convention cannot tell which of two strides was meant."""
    if rival.retrains:
        return 0.0
    return inf if _has(best, "stride") and _has(rival, "stride") else costs.CLEAR_LEAD


def _has(repair: Repair, role: str) -> bool:
    return any(change.role == role for change in repair.changes)


def _errors_left(repair: Repair) -> int:
    """A run of stale records counts once."""
    codes = [fault.code for fault in repair.verdict.left]
    return len(codes) - codes.count(RECORD) + (RECORD in codes)
