"""Tries a fix on the file as it is read otherwise: at its own input sizes, and in its other phases or scales."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from shapelens.config.options import PHASES, Options
from shapelens.engine.site import Site
from shapelens.engine.snapshot import Snapshot
from shapelens.engine.trial import Trial
from shapelens.graph.model import Node
from shapelens.repair.candidate import Harm
from shapelens.repair.trial import Steps, Trials
from shapelens.repair.weights import retrains
from shapelens.syntax.tree import Edit


class _Variant(NamedTuple):
    words: str
    options: Options
    own_size: bool


def _as_written(options: Options) -> Options:
    return options._replace(inputs=(), dims=())


def _others(snapshot: Snapshot) -> Iterator[_Variant]:
    present = snapshot.options
    choices = dict(snapshot.dialect.variants(snapshot))
    if snapshot.dialect.has_phases and _differs_by_phase(snapshot):
        choices["phase"] = PHASES
    for sized in dict.fromkeys([_as_written(present), present]):
        for values in product(*choices.values()):
            changed: dict[str, Any] = {k: v for k, v in zip(choices, values, strict=True) if v != getattr(present, k)}
            words = ["at the file's own input size"] * (sized != present)
            words += [f"in {option} {value}" for option, value in changed.items()]
            if words:
                yield _Variant(" ".join(words), sized._replace(**changed), sized != present)


def _differs_by_phase(snapshot: Snapshot) -> bool:
    enabled, facts = snapshot.dialect.enabled, snapshot
    nodes = (item for items in snapshot.items.values() for item in items if isinstance(item, Node))
    return any(len({enabled(node, facts, phase) for phase in PHASES}) > 1 for node in nodes)


class Variants:
    """Each variant is analysed when a fix first needs it."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._opened: dict[_Variant, Trials] = {}

    @cached_property
    def _variants(self) -> list[_Variant]:
        return list(_others(self._trials.snapshot))

    def harm(self, edits: Sequence[Edit], *, contained: bool = False) -> Steps[Harm | None]:
        """The worst that the edits do elsewhere. Where they mend nothing, they should change no size either."""
        lesser = None
        for variant in self._variants:
            other = yield from self._open(variant)
            spent = other.spent
            verdict = yield from other.edit(self._moved(edits, other), None, contained=contained)
            self._trials.spend(other.spent - spent)
            if verdict is None:
                broken = other.obstacle.node.label if other.obstacle else (yield from self._broken(edits, other))
                if broken is not None:
                    what = f"'{broken}'" if broken else "the file"
                    return Harm(f"breaks {what} {variant.words}", True, variant.own_size)
            elif retrains(verdict.trial, ()):
                lesser = lesser or Harm(f"changes the shapes of weights {variant.words}")
            elif not verdict.removed and (site := _resized(verdict.trial)):
                lesser = lesser or Harm(f"changes '{site.node.label}' {variant.words}")
        return lesser

    def as_written(self) -> Steps[Snapshot]:
        """The file at its own input sizes."""
        snapshot = self._trials.snapshot
        own = next((variant for variant in self._variants if variant.options == _as_written(snapshot.options)), None)
        return (yield from self._open(own)).snapshot if own else snapshot

    def _open(self, variant: _Variant) -> Steps[Trials]:
        if variant not in self._opened:
            other = yield from self._trials.snapshot.under(variant.options)
            self._opened[variant] = Trials(other)
        return self._opened[variant]

    def _moved(self, edits: Sequence[Edit], other: Trials) -> list[Edit]:
        """The same text has the same blocks."""
        index, blocks = self._trials.snapshot.document.index, other.snapshot.document.blocks
        return [edit._replace(place=edit.place._replace(block=blocks[index(edit.place.block)])) for edit in edits]

    def _broken(self, edits: Sequence[Edit], other: Trials) -> Steps[str | None]:
        """The node that gets an error, from a new analysis: "" if the error has no node, None if there is none."""
        after = yield from other.snapshot.edited(self._moved(edits, other))
        self._trials.spend(len(after.buffer) // 50)
        known = set(_errors(other.snapshot))
        return next((node or "" for node, code in _errors(after) if (node, code) not in known), None)


def _errors(snapshot: Snapshot) -> list[tuple[str | None, str]]:
    said = (finding.diagnostic for finding in snapshot.findings())
    return [(diagnostic.node, diagnostic.code) for diagnostic in said if diagnostic.severity == "error"]


def _resized(trial: Trial) -> Site | None:
    """The first node with another number for a dim. One that rests on a free size may just lack its error here."""
    for site, inferred in trial.reached():
        for old, new in zip(site.outputs, inferred.outputs, strict=False):
            pairs = zip(old.shape or (), new.shape or (), strict=False)
            if any(isinstance(a, int) and isinstance(b, int) and a != b for a, b in pairs):
                return site
    return None
