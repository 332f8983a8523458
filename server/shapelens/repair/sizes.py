"""Which sizes of its inputs a graph accepts, found by trying them one axis at a time."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from shapelens.engine.site import Site
from shapelens.engine.snapshot import Snapshot
from shapelens.repair.input_sizes import REACH, SizeFilter, resized, spatial_axes, trial_with
from shapelens.repair.patterns import pattern
from shapelens.repair.survey import Survey
from shapelens.repair.trial import Steps, Trials
from shapelens.repair.weights import changes_weights
from shapelens.shapes.layout import axis_word
from shapelens.shapes.tensor import Shape

BUDGET = 400_000  # steps for each axis
USUAL_LIMIT = 512
_BATCHES = 16


class Accepted(NamedTuple):
    axis: int
    word: str
    tried: range
    sizes: tuple[int, ...]
    trained: tuple[int, ...]  # those that keep the shapes of the weights

    @property
    def rule(self) -> str:
        rule = pattern(self.sizes, self.tried)
        if self.trained != self.sizes and self.trained:
            rule += f"; trained weights fit {pattern(self.trained, self.tried)}"
        return rule

    def __str__(self) -> str:
        return f"{self.word}: {self.rule} (tried {self.tried[0]} to {self.tried[-1]})"


def sized_inputs(snapshot: Snapshot) -> Iterator[tuple[str, Site, int]]:
    """The graph's inputs that have axes, each with its node and output."""
    for name, (site, output) in snapshot.main.named_inputs().items():
        if site.output(output).shape and site.dependents():
            yield name, site, output


def accepted(
    snapshot: Snapshot, site: Site, output: int, *, limit: int | None = None, budget: int = BUDGET
) -> Steps[list[Accepted]]:
    """For the batch and each spatial axis; for every axis of an input that meets no window.

    The other axes keep their present sizes, or the nearest that work. Sizes are tried outward from the present one,
    up to `limit` or until the budget is spent.
    """
    prober = _Prober(snapshot, site, output)
    tensor = site.output(output)
    spatial = spatial_axes(Survey(snapshot), site, output)
    shape = yield from prober.working(tensor.shape or (), spatial, budget)
    found = []
    for axis in sorted({0, *spatial}) if spatial else range(len(shape)):
        size = shape[axis]
        present = size if isinstance(size, int) and size > 0 else 1
        usual = _BATCHES if spatial and axis not in spatial else limit or USUAL_LIMIT
        last = max(usual, present) if limit else max(usual, 2 * present)
        verdicts = yield from prober.sweep(shape, axis, present, last, budget)
        tried = range(min(verdicts), max(verdicts) + 1)
        sizes = tuple(size for size in tried if verdicts[size] is not None)
        found.append(Accepted(axis, axis_word(tensor, axis), tried, sizes, tuple(filter(verdicts.get, sizes))))
    return found


class _Prober:
    def __init__(self, snapshot: Snapshot, site: Site, output: int) -> None:
        self._trials = Trials(snapshot)
        self._site = site
        self._output = output
        self._known: dict[Hashable, bool | None] = {}
        self._obstacle: Site | None = None

    def working(self, shape: Shape, axes: tuple[int, ...], budget: int) -> Steps[Shape]:
        sizes = [size for axis in axes if isinstance(size := shape[axis], int)]
        limit = self._trials.spent + budget
        for step in sorted(range(-REACH, REACH + 1), key=abs) if axes and len(sizes) == len(axes) else ():
            moved = resized(shape, axes, [size + step for size in sizes])
            if self._trials.spent < limit and min(sizes) + step > 0 and (yield from self._judge(moved)) is not None:
                return moved
        return shape

    def sweep(self, shape: Shape, axis: int, present: int, last: int, budget: int) -> Steps[dict[int, bool | None]]:
        trials, verdicts = self._trials, dict[int, bool | None]()
        size_filter, limit = SizeFilter(self._site, self._output, [axis], shape), trials.spent + budget
        for step in range(max(present, last - present + 1)):
            for size in {present - step, present + step}:
                if 1 <= size <= last:
                    verdicts[size] = None
                    if size_filter.passes([size]):
                        verdicts[size] = yield from self._judge(resized(shape, [axis], [size]))
                        if verdicts[size] is None and self._obstacle:
                            yield from size_filter.learn(trials, self._obstacle)
            if trials.spend(6):
                yield
            if trials.spent > limit:
                break
        return verdicts

    def _judge(self, shape: Shape) -> Steps[bool | None]:
        """None if the graph refuses the shape; else whether its weights keep theirs.

        Many sizes meet again after a stride, so a verdict is kept for each tensor through which all changes pass.
        """
        trial, passed = trial_with(self._site, self._output, shape), list[Hashable]()
        trial.revisit_errors()
        self._obstacle = None
        rest: bool | None = True
        spoilt = None  # how many of the tensors passed come before a change of weights
        for site, inferred in trial.steps():
            if self._trials.spend(trial.cost(site)):
                yield
            if inferred.has_error:
                rest, self._obstacle = None, site
                break
            if changes_weights(trial, site, inferred):
                spoilt = len(passed)
            if trial.narrow:
                passed.append((site, inferred.outputs))
                if passed[-1] in self._known:
                    rest = self._known[passed[-1]]
                    break
        self._known.update((key, rest and index >= (spoilt or 0)) for index, key in enumerate(passed))
        return None if trial.group_faults() else rest and spoilt is None
