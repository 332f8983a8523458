"""How dims are written for people. A graph with only plain dims needs no proof, and imports nothing of `sizes`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from shapelens.engine.snapshot import Snapshot
from shapelens.repair.trial import Steps, finish
from shapelens.shapes.dims import Dim, Expr, show, to_json
from shapelens.shapes.tensor import Shape, Tensor

Simplifier = Callable[[Expr], tuple[Dim, str]]


class Spelling:
    """Simplifies dims under the graph's requirements, once `prepare` has run for this version of the file.

    With `wait` it prepares itself when it must. Without, it writes dims as they are and notes that it is `behind`.
    """

    def __init__(self, snapshot: Snapshot, *, wait: bool = False) -> None:
        self._snapshot = snapshot
        self._wait = wait
        self.behind = False

    def prepare(self) -> Steps[None]:
        from shapelens.sizes.cache import proof_of
        from shapelens.sizes.inputs import inputs_of, is_free
        from shapelens.sizes.readable import as_product, simplest
        from shapelens.sizes.region import Region

        proof = (yield from proof_of(self._snapshot)) if is_free(inputs_of(self._snapshot)) else None
        # After a clash no size is accepted, so the conditions would prove anything.
        region = proof.solver.hull if proof and not proof.clash else Region()

        def simplified(dim: Expr) -> tuple[Dim, str]:
            form = simplest(dim, region)
            return form, as_product(form)

        self._snapshot.derived.setdefault(Spelling, cache(simplified))
        self.behind = False

    def _simplified(self, dim: Dim) -> tuple[Dim, str]:
        if isinstance(dim, Expr) and not dim.hidden and _is_compound(dim):
            if self._wait and Spelling not in self._snapshot.derived:
                finish(self.prepare())
            simplifier: Simplifier | None = self._snapshot.derived.get(Spelling)
            if simplifier:
                return simplifier(dim)
            self.behind = True
        return dim, show(dim)

    def dim(self, dim: Dim) -> Dim:
        return self._simplified(dim)[0]

    def text(self, dim: Dim, limit: int | None = None) -> str:
        """Past the limit, only its two ends."""
        text = self._simplified(dim)[1]
        return text if limit is None or len(text) <= limit else f"{text[: limit // 2]} … {text[-limit // 4 :]}"

    def tensor(self, tensor: Tensor, limit: int | None = None) -> str:
        if tensor.shape is None or Expr not in map(type, tensor.shape):
            return str(tensor)
        return f"{tensor.dtype or '?'}[{', '.join(self.text(dim, limit) for dim in tensor.shape)}]"

    def json(self, shape: Shape | None) -> list[int | str | None] | None:
        if shape is None:
            return None
        pairs = map(self._simplified, shape)
        return [text if isinstance(dim, Expr) and not dim.hidden else to_json(dim) for dim, text in pairs]


def _is_compound(dim: Expr) -> bool:
    """Whether it divides, clamps, or is a sum with a product in it."""
    monomials = [monomial for monomial, _ in dim.terms]
    has_product = len(monomials) > 1 and len(monomials[0]) > 1
    return has_product or any(atom.kind != "symbol" for monomial in monomials for atom in monomial)
