"""The nearest sizes of a graph's input that make an error go away."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shapelens.engine.site import Site
from shapelens.engine.trial import Trial
from shapelens.graph.uses import DimsUse
from shapelens.repair import costs
from shapelens.repair.candidate import Candidate, Change, Symptom
from shapelens.repair.convention import is_usual
from shapelens.repair.survey import Survey
from shapelens.repair.trace import entering, history
from shapelens.repair.trial import Steps, Trials
from shapelens.shapes.dims import Dim, evaluate, symbol
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Shape, Tensor

REACH = 64  # sizes tried on each side of the present one
_MOST_TRIALS = 6
_NEAR = 40  # nodes after an input among which its first windows are looked for


def spatial_axes(survey: Survey, site: Site, output: int) -> tuple[int, ...]:
    """The axes of an input that windows slide along; failing that, those that its layout calls so."""
    for other in site.downstream(_NEAR)[1:_NEAR]:
        use = survey.window(other)
        threads = [entering(other, use.input, axis) for axis in use.axes] if use else []
        reached = [step.thread for thread in threads if thread for step in history([thread])]
        axes = {source.axis for source in reached if source[:2] == (site, output) and not source.element}
        if axes:
            return tuple(sorted(axes))
    tensor = site.output(output)
    layout = tensor.layout if tensor.layout and len(tensor.layout) == tensor.rank else ""
    return tuple(axis for axis, letter in enumerate(layout) if letter in "DHW")


def resized(shape: Shape, axes: Iterable[int], sizes: Iterable[Dim]) -> Shape:
    new = dict(zip(axes, sizes, strict=True))
    return tuple(new.get(axis, dim) for axis, dim in enumerate(shape))


def trial_with(site: Site, output: int, shape: Shape) -> Trial:
    """The graph with another shape for an input, and without the records that this makes stale."""
    outputs = list(site.outputs)
    outputs[output] = site.dialect.override(outputs[output], shape, None)
    return Trial.forcing(site, tuple(outputs), stale=True)


class SizeFilter:
    """Rules out sizes cheaply: the graph is inferred once on symbols, and then only the nodes that objected are run."""

    def __init__(self, site: Site, output: int, axes: Sequence[int], shape: Shape) -> None:
        self._names = [f"tried_size_{axis}" for axis in axes]
        self._trial = trial_with(site, output, resized(shape, axes, map(symbol, self._names)))
        self._objectors: list[Site] = []

    def learn(self, trials: Trials, site: Site) -> Steps[bool]:
        """Takes on a node that refused a size. Returns whether some other size might please it."""
        if site in self._objectors:
            return True
        for _ in self._trial.steps(site.level):
            if trials.spend(2):
                yield
        self._objectors.append(site)
        inferred = self._trial.of(site)
        return inferred.received != site.received and not _refuses(inferred.refusal)

    def passes(self, sizes: Sequence[int | None]) -> bool:
        """A size of None stays open."""
        bindings = {name: size for name, size in zip(self._names, sizes, strict=True) if size is not None}
        for site in self._objectors:
            inputs = tuple(tensor and _bound(tensor, bindings) for tensor in self._trial.of(site).received)
            if _refuses(site.suppose(inputs).refusal):
                return False
        return True


def _refuses(failure: Failure | None) -> bool:
    return failure is not None and failure.severity == "error"


def _bound(tensor: Tensor, bindings: dict[str, int]) -> Tensor:
    shape = tensor.shape and tuple(evaluate(dim, bindings) for dim in tensor.shape)
    plain = tensor.value is None or all(isinstance(element, int | float | str) for element in tensor.value)
    return tensor._replace(shape=shape, value=tensor.value if plain else None, strides=None)


class Sized(NamedTuple):
    """Sizes that work. They cannot be written where the user's own --input stands in for the file's."""

    candidate: Candidate
    sizes: tuple[int, ...]
    overridden: bool


def nearest(trials: Trials, survey: Survey, symptom: Symptom, site: Site, use: DimsUse) -> Steps[list[Sized]]:
    """The nearest sizes below and above the present ones."""
    shape = site.output(use.output).shape or ()
    axes = spatial_axes(survey, site, use.output)
    present = [size for axis in axes if isinstance(size := shape[axis], int)]
    goal = symptom.target.holder
    if not axes or len(present) < len(axes) or len(shape) != len(use.dims) or not isinstance(goal, Site):
        return []
    size_filter = SizeFilter(site, use.output, axes, shape)
    if not (yield from size_filter.learn(trials, goal)):
        return []
    found = []
    for direction in (-1, 1):
        refused: set[tuple[int, ...]] = set()
        while len(refused) < _MOST_TRIALS and (
            sizes := (yield from _next(trials, size_filter, present, direction, refused))
        ):
            if (yield from trials.run(trial_with(site, use.output, resized(shape, axes, sizes)), symptom.target)):
                change = Change(site, use, "input", resized(use.dims, axes, sizes))
                found.append(Sized(Candidate(_cost(present, sizes), (change,)), sizes, site.is_overridden(use.output)))
                break
            refused.add(sizes)
            if trials.obstacle:
                yield from size_filter.learn(trials, trials.obstacle)
    return found


def _next(
    trials: Trials, size_filter: SizeFilter, present: list[int], direction: int, refused: set[tuple[int, ...]]
) -> Steps[tuple[int, ...] | None]:
    """Equal sizes move together. Others move each by itself first, so that a sound one can stay."""
    start = list(present)
    for i, size in enumerate(present if len(set(present)) > 1 else ()):
        moves = (size + direction * step for step in range(REACH + 1) if size + direction * step > 0)
        alone = (new for new in moves if size_filter.passes([new if j == i else None for j in range(len(present))]))
        start[i] = next(alone, size)
        if trials.spend(3 * abs(start[i] - size)):
            yield
    for step in range(REACH + 1):
        sizes = tuple(size + direction * step for size in start)
        if min(sizes) < 1:
            break
        if trials.spend(3):
            yield
        if list(sizes) != present and sizes not in refused and size_filter.passes(sizes):
            return sizes
    return None


def _cost(present: Sequence[int], sizes: Sequence[int]) -> float:
    moved = max(abs(new - old) / max(old, 1) for old, new in zip(present, sizes, strict=True))
    cost = costs.RESIZE + min(costs.PER_SHARE_RESIZED * moved, costs.MOST_FOR_RESIZING)
    return cost + costs.FROM_USUAL_SIZE * is_usual(present) - costs.TO_USUAL_SIZE * is_usual(sizes)
