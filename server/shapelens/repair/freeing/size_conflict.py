"""The error for needs that no size can meet together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from shapelens.engine.places import node_place
from shapelens.engine.site import Net
from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.context import Inputs, Outputs
from shapelens.graph.diagnostic import Diagnostic, Related
from shapelens.graph.model import Node, Role
from shapelens.repair.freeing.frozen import spelt
from shapelens.repair.trial import Steps
from shapelens.shapes.dims import symbol
from shapelens.shapes.expr import Expr
from shapelens.shapes.failure import Failure
from shapelens.sizes.clauses import condition_of
from shapelens.sizes.factors import names_in
from shapelens.sizes.pins import plain_sizes, shapes_at, site_of
from shapelens.sizes.proof import Condition, Proof, prove
from shapelens.sizes.prover import Clash, Prover
from shapelens.sizes.search import nearest

_MOST_SHOWN = 4


def conflict(snapshot: Snapshot, proof: Proof, clash: Clash) -> Steps[list[Finding]]:
    """It is verified at a size that the earlier nodes accept. An error that the file has anyway explains it."""
    site, sizes = site_of(proof.net, clash.node), nearest(proof, plain_sizes(proof))
    if site is None or sizes is None or any(faulty.has_error for faulty in snapshot.main.faulty()):
        return []
    tried = site_of((yield from snapshot.supposing(shapes_at(proof, sizes))), clash.node)
    if tried is None or not tried.has_error:
        return []
    needs = (yield from _own_needs(snapshot, proof, clash.node))[:_MOST_SHOWN]
    dims = (dim for x in site.received if x for dim in (*(x.shape or ()), *(x.value or ())) if isinstance(dim, Expr))
    names = {name for need in needs for name in need.names} or {name for dim in dims for name in names_in(dim)}
    earlier = _concerning(proof.conditions, names)[:_MOST_SHOWN]
    if not earlier and isinstance(clash.needs, Failure):
        return []
    own = " and ".join(need.expression for need in needs)
    if not own and not isinstance(clash.needs, Failure):
        own = condition_of(clash.needs)
    own = f"needs {own}" if own else f"fails at {spelt({n: size for n, size in sizes.items() if n in names})}"
    others = " and ".join(f"{_named(condition.node)} needs {condition.expression}" for condition in earlier)
    message = f"No size works: {_named(clash.node)} {own}" + f", but {others}" * bool(others)
    related = tuple(Related(node_place(snapshot.dialect, c.node), f"this needs {c.expression}") for c in earlier)
    place = node_place(snapshot.dialect, clash.node)
    diagnostic = Diagnostic("size-conflict", "error", message, place, clash.node.label, related=related)
    if shared := (yield from _runs_apart(snapshot, proof, names.union(*(c.names for c in earlier)))):
        message = f"'{shared[0]}' names two sizes in the inputs. While they are equal, n{message[1:]}"
        diagnostic = diagnostic._replace(code="frozen-dim", severity="warning", message=message)
    elif not _run_together(snapshot.main, clash.node, [condition.node for condition in earlier]):
        diagnostic = diagnostic._replace(severity="warning")
    return [Finding(diagnostic, snapshot.main.site(clash.node))]


class _OneNode(Prover):
    """Hears one node only, so that its needs are not bent by what the earlier ones settled."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node = node

    def watch(self, node: Node, inputs: Inputs, rule: Callable[[Inputs], Outputs], *, always: bool) -> Outputs:
        return super().watch(node, inputs, rule, always=always) if node is self._node else rule(inputs)


def _own_needs(snapshot: Snapshot, proof: Proof, node: Node) -> Steps[list[Condition]]:
    prover = _OneNode(node)
    yield from snapshot.supposing(proof.inputs, prover)
    return replace(proof, solver=prover.solver.tidied()).conditions


def _runs_apart(snapshot: Snapshot, proof: Proof, names: set[str]) -> Steps[list[str]]:
    """The names that stand on several axes, if the graph runs once those may differ. No runtime holds them equal."""
    dims = [dim for shape in proof.inputs.values() for dim in shape]
    shared = [name for name in proof.names if name in names and dims.count(symbol(name)) > 1]
    if not shared:
        return []
    apart = {
        key: tuple(symbol(f"{key}#{axis}") if dim in [*map(symbol, shared)] else dim for axis, dim in enumerate(shape))
        for key, shape in proof.inputs.items()
    }
    return [] if (yield from prove(snapshot, apart)).clash else shared


def _concerning(conditions: Sequence[Condition], names: set[str]) -> list[Condition]:
    """Those on these symbols, and on the symbols that are tied to them."""
    tied = names.union(*(condition.names for condition in conditions if condition.names & names))
    return [condition for condition in conditions if condition.names & tied]


def _run_together(net: Net, last: Node, earlier: Sequence[Node]) -> bool:
    """Of a graph that declares no outputs, a part may be run alone, as TensorFlow does."""
    if any(node.role is Role.OUTPUT for node in net.nodes):
        return True
    site = net.site(last)
    before = {other.node for other in site.upstream(len(net.nodes))} if site else set()
    return before.issuperset(earlier)


def _named(node: Node) -> str:
    return f"{node.written_op} '{node.label}'"
