"""One proof for each version of a file, shared by all who ask."""

from __future__ import annotations

from collections.abc import Generator, Mapping

from shapelens.engine.snapshot import Snapshot
from shapelens.shapes.tensor import Shape
from shapelens.sizes.inputs import inputs_of, shapes_of
from shapelens.sizes.proof import Proof, prove


def proof_of(snapshot: Snapshot, inputs: Mapping[str, Shape] | None = None) -> Generator[None, None, Proof]:
    """Without `inputs`, for the shapes that the file declares or the user gave."""
    inputs = shapes_of(inputs_of(snapshot)) if inputs is None else inputs
    key = Proof, frozenset(inputs.items())
    if key not in snapshot.derived:
        snapshot.derived[key] = yield from prove(snapshot, inputs)
    proof: Proof = snapshot.derived[key]
    return proof
