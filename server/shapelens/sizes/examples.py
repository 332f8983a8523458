"""Sizes that a person might use, at which the graph was inferred without an error."""

from __future__ import annotations

from collections.abc import Generator, Mapping

from shapelens.engine.snapshot import Snapshot
from shapelens.shapes.dims import evaluate
from shapelens.shapes.tensor import Shape
from shapelens.sizes.inputs import symbol_name
from shapelens.sizes.proof import Proof
from shapelens.sizes.search import nearest

_MOST_MOVED = 24  # symbols; among more, the search costs more than the proof
_USUAL_SIDE, _USUAL_LENGTH = 224, 128


def examples(
    snapshot: Snapshot, proof: Proof, present: Mapping[str, int]
) -> Generator[None, None, list[dict[str, int]]]:
    """One near the present or the usual sizes, and one about twice as large."""
    well_inside = [max(gap.entries // 4, 1) for gap in proof.gaps if gap.entries]
    first = {name: min([size, *well_inside]) for name, size in usual(proof).items()} | dict(present)
    second = {name: size if name.endswith("channels") else 2 * size for name, size in first.items()}
    found: list[dict[str, int]] = []
    for wanted in (first, second) if proof.names and not proof.clash else ():
        sizes = near(proof, wanted)
        sizes = sizes and _rounded(proof, sizes, wanted)
        yield
        if sizes and sizes not in found:
            net = yield from snapshot.supposing(shapes_at(proof, sizes))
            if not any(site.has_error for site in net.faulty()) and not net.group_faults():
                found.append(sizes)
    return found


def _rounded(proof: Proof, sizes: dict[str, int], wanted: Mapping[str, int]) -> dict[str, int]:
    """Of 16 to 19, which a stride of 4 makes alike, people mean 16."""
    for name in [name for name, size in sizes.items() if size != wanted[name]]:
        size = sizes[name]
        rounder = (sizes | {name: size - size % step} for step in (32, 16, 8, 4, 2) if size % step < size / 4)
        sizes = next((one for one in rounder if proof.broken_by(one) is None), sizes)
    return sizes


def near(proof: Proof, wanted: Mapping[str, int]) -> dict[str, int] | None:
    if proof.broken_by(wanted) is None:
        return dict(wanted)
    return nearest(proof, wanted) if len(proof.names) <= _MOST_MOVED else None


def usual(proof: Proof) -> dict[str, int]:
    """Far from the tiny sizes that work by luck, but for a batch, which leads its input."""
    sizes = dict.fromkeys(proof.names, _USUAL_LENGTH)
    for shape in proof.inputs.values():
        for name in filter(None, map(symbol_name, shape[1:] if len(shape) == 4 else ())):
            sizes[name] = _USUAL_SIDE
    leading = (symbol_name(shape[0]) for shape in proof.inputs.values() if len(shape) > 1)
    return sizes | dict.fromkeys(filter(None, leading), 1)


def shapes_at(proof: Proof, sizes: Mapping[str, int]) -> dict[str, Shape]:
    return {name: tuple(evaluate(dim, sizes) for dim in shape) for name, shape in proof.inputs.items()}
