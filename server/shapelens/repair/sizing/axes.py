"""The sizes that one axis accepts while the others keep theirs, or the nearest that work."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from shapelens.repair.sizing.accepted import Accepted, SizedInput
from shapelens.repair.sizing.patterns import pattern
from shapelens.shapes.dims import evaluate
from shapelens.shapes.layout import axis_word
from shapelens.sizes.clauses import clauses
from shapelens.sizes.comparisons import Relation, meeting
from shapelens.sizes.examples import near, usual
from shapelens.sizes.inputs import symbol_name
from shapelens.sizes.proof import Proof
from shapelens.sizes.region import Region
from shapelens.sizes.sets import NONE, Sizes

USUAL_LIMIT = 512
_BATCHES = 16
_MOST_LISTED = 400_000  # sizes, for all axes together


class AxisSizes(NamedTuple):
    axis: int
    word: str
    tried: range
    sizes: tuple[int, ...]  # those of `tried`
    rule: str


def axis_sizes(found: Accepted, inputs: Mapping[str, SizedInput], limit: int | None) -> dict[str, list[AxisSizes]]:
    """`found` has a symbol for each of the inputs' `axes`."""
    proof, others = found.proof, found.present
    if proof.broken_by(others) and (moved := near(proof, usual(proof) | dict(others))):
        others = {name: moved[name] for name in others}
    reach = max(_MOST_LISTED // (1 + sum(len(one.axes) for one in inputs.values())), 2)

    def along(name: str, one: SizedInput, axis: int) -> AxisSizes:
        symbol = symbol_name(proof.inputs[name][axis]) or ""
        present = found.present.get(symbol, 1)
        last = _BATCHES if one.spatial and axis not in one.spatial else limit or USUAL_LIMIT
        last = max(last, present if limit else 2 * present)
        first = max(min(present - reach // 2, last - reach + 1), 1)
        tried = range(first, min(last, first + reach - 1) + 1)
        sizes = _exactly(proof, symbol, others, tried)
        rule = _rule(sizes, tried)
        fit = sizes & _exactly(found.trained, symbol, others, tried) if found.trained else sizes
        if fit and not sizes <= fit:
            rule += f"; trained weights fit {_rule(fit, tried)}"
        return AxisSizes(axis, axis_word(one.tensor, axis), tried, _among(sizes, tried), rule)

    return {name: [along(name, one, axis) for axis in one.axes] for name, one in inputs.items()}


def _exactly(proof: Proof, name: str, others: Mapping[str, int], tried: range) -> Sizes:
    """A condition that the solver cannot turn into a set is judged at the tried sizes alone."""
    sizes = NONE if proof.clash else proof.solver.hull[name]
    for joint in proof.conditions:
        if name not in joint.names or not joint.choice or not sizes or not joint.names - {name} <= others.keys():
            continue
        bound = {other: others[other] for other in joint.names - {name}}
        sides = [(kind, evaluate(left, bound), evaluate(right, bound)) for kind, left, right in joint.choice]
        choice = tuple(Relation(kind, a, b) for kind, a, b in sides if a is not None and b is not None)
        parts = meeting(choice, Region({name: sizes}))
        if parts is None:
            sizes = Sizes.listed(n for n in _among(sizes, tried) if any(r.holds({name: n}) for r in choice))
        else:
            sizes = NONE
            for part in parts:
                sizes |= part[name]
    return sizes


@lru_cache(maxsize=16)
def _among(sizes: Sizes, tried: range) -> tuple[int, ...]:
    return tuple(sizes & Sizes.between(tried[0], tried[-1]))


@lru_cache(maxsize=16)
def _rule(sizes: Sizes, tried: range) -> str:
    """A limit or a period that the tried sizes do not show is told all the same."""
    listed = _among(sizes, tried)
    if sizes and sizes.last >= tried[-1] and not (sizes.endless and len(listed) > 2):
        return " and ".join(clause.words for clause in clauses("size", sizes)) or "any size"
    return pattern(listed, tried)
