"""Blames the input size that the user gave, where the graph is sound and only that size fails."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.graph.uses import DimsUse
from shapelens.repair import costs
from shapelens.repair.candidate import Repair
from shapelens.repair.search.search import Bench
from shapelens.repair.sizing.nearest import axis_names, spatial_axes
from shapelens.repair.sizing.working import Point, around, proved, requirement
from shapelens.repair.trial import Steps, is_sound
from shapelens.shapes.dims import evaluate, show, symbol
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.sizes.inputs import all_free, inputs_of

_WINDOW_ROLES = ("pad", "rounding", "output_padding", "stride", "kernel", "dilation", "window")


class WrongSize(NamedTuple):
    cause: Related
    sound: bool  # the file has no error at its own sizes
    cramped: bool  # a free axis that windows slide along has a largest size, as after a wrong stride or pad

    def is_at_fault(self, repairs: Sequence[Repair]) -> bool:
        """Not if a likely fix frees a frozen dim, or mends a window that lets only small inputs through."""
        likely = [repair for repair in repairs if not (repair.harm or repair.retrains or repair.verdict.left)]
        mends_window = any(_moves_window(repair) and repair.cost <= costs.GOOD for repair in likely)
        return self.sound and not any(map(_frees, likely)) and not (self.cramped and mends_window)

    def blamed(self, diagnostic: Diagnostic, repairs: Sequence[Repair]) -> Diagnostic:
        """With the size first, and only the fixes that leave the network as it was trained."""
        sparing = (repair for repair in repairs if not (repair.retrains or repair.breaks) and _sets_target(repair))
        fixes = tuple(Fix(repair.title, repair.edits) for repair in sparing)
        short = self.cause._replace(message="the size given for this input is at fault")
        related = tuple(short if one == self.cause else one for one in diagnostic.related)
        return diagnostic._replace(message=f"{self.cause.message} ({diagnostic.message})", related=related, fixes=fixes)


def _moves_window(repair: Repair) -> bool:
    return any(change.role in _WINDOW_ROLES for change in repair.changes)


def _sets_target(repair: Repair) -> bool:
    return all(isinstance(c.use, DimsUse) and c.use.kind in ("reshape", "size") for c in repair.changes)


def _frees(repair: Repair) -> bool:
    return any(isinstance(c.use, DimsUse) and -1 in c.value and -1 not in c.use.dims for c in repair.changes)


def wrong_size(bench: Bench) -> Steps[WrongSize | None]:
    """None unless other sizes for the given inputs leave the graph without an error."""
    trials = bench.trials
    snapshot, own = trials.snapshot, (yield from bench.variants.as_written())
    shapes, present, spatial = _symbolic(bench, own)
    if not present:
        return None
    proof = yield from proved(trials, shapes)

    def works(sizes: Point) -> Steps[bool]:
        trials.spend(len(trials.net.nodes))
        return is_sound((yield from snapshot.supposing(_at(shapes, sizes))))

    if proof.clash or (yield from works(present)) or not (found := (yield from around(proof, present, works))):
        return None
    given, others = _at(shapes, present), [_at(shapes, sizes) for sizes in found]
    moved = [name for name in shapes if any(other[name] != given[name] for other in others)]

    def told(inputs: Mapping[str, Shape]) -> str:
        return " with ".join(f"{name}=" * (len(moved) > 1) + show_shape(inputs[name]) for name in moved)

    subject = f"'{moved[0]}' cannot be" if len(moved) == 1 else "the inputs cannot be"
    needs = requirement(proof, present)
    offer = "the nearest sizes that work are" if len(others) > 1 else "the nearest size that works is"
    message = f"{subject} {told(given)}{f': {needs}' if needs else ''}; {offer} {' and '.join(map(told, others))}"
    cause = Related(trials.net.named_inputs()[moved[0]].site.node.at.name_place, message)
    sound = all(finding.diagnostic.severity != "error" for finding in own.findings())
    return WrongSize(cause, sound, any(not proof.solver.hull[name].endless for name in spatial))


def _symbolic(bench: Bench, own: Snapshot) -> tuple[dict[str, Shape], dict[str, int], set[str]]:
    """The inputs with a symbol for each dim that is not as written, the sizes of those, and the free spatial ones."""
    written = inputs_of(own)
    shapes: dict[str, Shape] = {}
    present: dict[str, int] = {}
    spatial: set[str] = set()
    ports = bench.trials.net.named_inputs()
    tensors = inputs_of(bench.trials.snapshot)
    alike = {name: x for name, x in written.items() if name in tensors and x.rank == tensors[name].rank}
    for name, free in all_free(tensors | alike).items():
        dims = list(tensors[name].shape or ())
        axes = spatial_axes(bench.survey, *ports[name]) if name in bench.trials.snapshot.given else ()
        words = axis_names(tensors[name], axes) if len(tensors) == 1 else {}
        for axis, size in enumerate(dims):
            before = alike[name].dim(axis) if name in alike else None
            if isinstance(size, int) and size != before:
                word = show(free[axis]) if free[axis] == before else words.get(axis, show(free[axis]))
                if not word.isidentifier() or present.get(word, size) != size:
                    word = f"{name}_{axis}"
                dims[axis], present[word] = symbol(word), size
                shapes[name] = tuple(dims)
                if not isinstance(before, int) and axis in axes:
                    spatial.add(word)
    return shapes, present, spatial


def _at(shapes: Mapping[str, Shape], sizes: Point) -> dict[str, Shape]:
    return {name: tuple(evaluate(dim, sizes) for dim in shape) for name, shape in shapes.items()}
