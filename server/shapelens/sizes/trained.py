"""The sizes at which trained weights still fit, where the file only implies their shapes."""

from __future__ import annotations

from collections.abc import Generator

from shapelens.engine.snapshot import Snapshot
from shapelens.graph.model import Node
from shapelens.shapes.dims import Expr
from shapelens.sizes.comparisons import Relation
from shapelens.sizes.proof import Proof
from shapelens.sizes.region import Region
from shapelens.sizes.solver import Solver

_BATCH = 200  # nodes between two yields
_MOST_JOINT = 12  # conditions on several symbols that are replayed to simplify


def fitting(snapshot: Snapshot, proof: Proof) -> Generator[None, None, Proof | None]:
    """The proof, narrowed to the sizes that give each weight its present shape. None if that adds nothing."""
    needs: dict[Relation, Node] = {}
    for count, site in enumerate(proof.net.in_file_order(), 1):
        present = snapshot.main.site(site.node) if site.weights else None
        for old, new in zip(present.certain.weights if present else (), site.weights, strict=False):
            for size, dim in zip(old.shape or (), new.shape or (), strict=False):
                if isinstance(size, int) and isinstance(dim, Expr) and not dim.hidden:
                    needs.setdefault(Relation("==", dim, size), site.node)
        if count % _BATCH == 0:
            yield
    if not needs:
        return None
    solver: Solver[Node] = Solver(Region(proof.solver.stated))
    for joint in proof.solver.joint[:_MOST_JOINT]:
        solver.add(*joint)
        yield
    solver.history = {name: list(steps) for name, steps in proof.solver.history.items()}
    for relation, node in needs.items():
        if not solver.add((relation,), node):
            return None
        yield
    return Proof(
        proof.inputs,
        solver.tidied() if len(solver.joint) <= _MOST_JOINT else solver,
        proof.gaps,
        proof.clash,
        proof.net,
    )
