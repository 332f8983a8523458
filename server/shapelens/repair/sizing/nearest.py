"""The nearest sizes of a graph's input that make an error go away."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from shapelens.engine.site import Site
from shapelens.engine.trial import Trial
from shapelens.graph.uses import DimsUse
from shapelens.repair import costs
from shapelens.repair.candidate import Candidate, Change, Symptom
from shapelens.repair.search.convention import is_usual
from shapelens.repair.survey import Survey
from shapelens.repair.trace import entering, history
from shapelens.repair.trial import Steps, Trials
from shapelens.shapes.dims import Dim, symbol
from shapelens.shapes.layout import axis_word
from shapelens.shapes.tensor import Shape, Tensor

if TYPE_CHECKING:
    from shapelens.repair.sizing.working import Point
    from shapelens.sizes.proof import Proof

_MOST_SHRUNK = 4  # times; many a wrong stride goes unnoticed once the maps have shrunk to one cell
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


def axis_names(tensor: Tensor, axes: Sequence[int]) -> dict[int, str]:
    """Symbols for spatial axes. Two or three of them are an image's, whatever is known of the layout."""
    if len(axes) in (2, 3):
        return dict(zip(axes, ("depth", "height", "width")[-len(axes) :], strict=True))
    return {axis: axis_word(tensor, axis).replace(" ", "_") for axis in axes}


def resized(shape: Shape, axes: Iterable[int], sizes: Iterable[Dim]) -> Shape:
    new = dict(zip(axes, sizes, strict=True))
    return tuple(new.get(axis, dim) for axis, dim in enumerate(shape))


def trial_with(site: Site, output: int, shape: Shape) -> Trial:
    """The graph with another shape for an input, and without the records that this makes stale."""
    outputs = list(site.outputs)
    outputs[output] = site.dialect.override(outputs[output], shape, None)
    return Trial.forcing(site, tuple(outputs), stale=True)


class Sized(NamedTuple):
    """A change of an input to sizes that work, and in words what the present ones break."""

    candidate: Candidate
    requirement: str


class Resizer:
    """One proof for an input serves all the errors of a file."""

    def __init__(self, trials: Trials, survey: Survey) -> None:
        self._trials = trials
        self._survey = survey
        self._proofs: dict[str, Proof] = {}

    def nearest(self, symptom: Symptom, site: Site, use: DimsUse) -> Steps[list[Sized]]:
        """The nearest sizes below and above the written ones."""
        from shapelens.repair.sizing.working import around, proved, requirement

        trials, tensor = self._trials, site.output(use.output)
        shape, axes = tensor.shape or (), spatial_axes(self._survey, site, use.output)
        words = axis_names(tensor, axes)
        present = {word: size for axis, word in words.items() if isinstance(size := shape[axis], int)}
        name = next((name for name, port in trials.net.named_inputs().items() if port == (site, use.output)), None)
        if name is None or not axes or len(present) < len(axes) or len(shape) != len(use.dims):
            return []
        if name not in self._proofs:
            self._proofs[name] = yield from proved(trials, {name: resized(shape, axes, map(symbol, present))})
        proof = self._proofs[name]
        needs = requirement(proof, present)
        if (proof.clash and proof.clash.node is symptom.site.node) or (proof.complete and not needs):
            return []

        def works(sizes: Point) -> Steps[bool]:
            if any(sizes[word] * _MOST_SHRUNK < size for word, size in present.items()):
                return False
            trial = trial_with(site, use.output, resized(shape, axes, map(sizes.get, present)))
            return (yield from trials.run(trial, symptom.target)) is not None

        found = []
        for sizes in (yield from around(proof, present, works)):
            new = [sizes[word] for word in present]
            change = Change(site, use, "input", resized(use.dims, axes, new))
            found.append(Sized(Candidate(_cost(list(present.values()), new), (change,)), needs))
        return found


def _cost(present: Sequence[int], sizes: Sequence[int]) -> float:
    if set(present) == {1}:
        return costs.RESIZE_PLACEHOLDER
    moved = max(abs(new - old) / max(old, 1) for old, new in zip(present, sizes, strict=True))
    cost = costs.RESIZE + min(costs.PER_SHARE_RESIZED * moved, costs.MOST_FOR_RESIZING)
    return cost + costs.FROM_USUAL_SIZE * is_usual(present) - costs.TO_USUAL_SIZE * is_usual(sizes)
