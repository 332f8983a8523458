"""What a graph requires of sizes that fail, and the nearest that work. The proof proposes, and inference decides."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeAlias

from shapelens.repair.trial import Steps, Trials
from shapelens.shapes.tensor import Shape
from shapelens.sizes.proof import Proof, prove
from shapelens.sizes.search import Direction, nearest

Point: TypeAlias = Mapping[str, int]

_MOST_TRIALS = 4  # on each side; more than one is needed only where the proof has a gap
_MOST_TOLD = 2  # requirements
_STEPS_A_NODE = 2  # of a proof


def proved(trials: Trials, shapes: Mapping[str, Shape]) -> Steps[Proof]:
    trials.spend(_STEPS_A_NODE * len(trials.net.nodes))
    return prove(trials.snapshot, shapes)


def requirement(proof: Proof, present: Point) -> str:
    """In words, what these sizes break. Empty if the proof does not see it."""
    broken = [c for c in proof.conditions if c.names <= present.keys() and not c.holds(present)]
    return ", and ".join(c.words for c in broken[:_MOST_TOLD])


def around(proof: Proof, present: Point, works: Callable[[Point], Steps[bool]]) -> Steps[list[Point]]:
    """The nearest sizes below and above that work; failing both, those where one axis grows and another shrinks."""
    found: list[Point] = []
    directions: tuple[Direction, ...] = (-1, 1, 0)
    for direction in directions:
        start = present
        for _ in range(_MOST_TRIALS if direction else not found):
            yield
            sizes = nearest(proof, start, direction)
            if sizes is None or sizes in found:
                break
            if sizes != present and (yield from works(sizes)):
                found.append(sizes)
                break
            start = {name: max(size + direction, 1) for name, size in sizes.items()}
    return found
