"""The stale records of a file whose graphs call each other.

A wrong record in a body hides those after its caller, and a body's records must hold for every call of it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelens.engine.site import Net, Site
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.model import Fact, Graph, Node, Record, Role
from shapelens.graph.nesting import graphs_of, walk
from shapelens.graph.promises import Promises
from shapelens.repair.trial import Steps
from shapelens.shapes.dims import Dim
from shapelens.shapes.tensor import Tensor


def contradicted_in_calls(present: Snapshot, original: Snapshot) -> Steps[dict[Record, Tensor]]:
    """What `present` contradicts, as records of `original`, whose text differs only in recorded shapes."""
    seen: dict[Record, list[Tensor]] = {}
    promised = _promised(present)
    for net in (yield from _copies(present.main)):
        parameters = promised.get(net.graph, {}) if net.graph else {}
        for position, record in parameters.items():
            if net.graph and (site := net.site(net.graph.parameters[position])):
                seen.setdefault(record, []).append(site.output(0))
        for site in net.sites():
            yield from site.ascertain()
            for output in range(len(site.outputs)):
                for record in site.records(output):
                    seen.setdefault(record, []).append(site.certain.output(output))
            for position, record in promised.get(site.node, {}).items():
                seen.setdefault(record, []).extend(_results(site, position))
            yield
    same = dict(zip(_stated(present, promised), _stated(original, _promised(original)), strict=False))
    reconcile = present.dialect.reconcile
    return {
        same[record]: _common(tensors, record.tensor)
        for record, tensors in seen.items()
        if record in same and any(reconcile(tensor, record.tensor) is None for tensor in tensors)
    }


def _promised(snapshot: Snapshot) -> dict[Graph | Node, dict[int, Record]]:
    dialect = snapshot.dialect
    if not isinstance(dialect, Promises):
        return {}
    items = list(_items(snapshot))
    holders: list[Graph | Node] = [item for item in items if isinstance(item, Node) and item.calls]
    holders += [graph for item in items for graph in graphs_of(item)]
    return {holder: dialect.promises(holder) for holder in holders}


def _items(snapshot: Snapshot) -> Iterator[Node | Record | Fact]:
    return (found.item for block in snapshot.document.blocks for found in walk(snapshot.items.get(block, ())))


def _stated(snapshot: Snapshot, promised: dict[Graph | Node, dict[int, Record]]) -> Iterator[Record]:
    """In an order that no change of a shape disturbs."""
    for item in _items(snapshot):
        if isinstance(item, Record):
            yield item
        elif isinstance(item, Node):
            yield from filter(None, item.records)
    for records in promised.values():
        yield from records.values()


def _copies(main: Net) -> Steps[list[Net]]:
    """Each graph as often as it is called with tensors that are no guess, or else as it stands alone."""
    called: set[Graph | None] = set()
    for net in (yield from _reached(main, set(), sure=False)):
        called.update(body.graph for s in net.callers() if s.node.role is not Role.DEFINITION for body in s.bodies)
    return (yield from _reached(main, called, sure=True))


def _reached(main: Net, called: set[Graph | None], *, sure: bool) -> Steps[list[Net]]:
    nets, seen = [main], {main}
    for net in nets:
        for site in sorted(net.callers()):
            yield from site.ascertain() if sure else ()
            if sure and site.certain.received != site.received:
                continue
            for body in site.bodies:
                if body not in seen and not (site.node.role is Role.DEFINITION and body.graph in called):
                    seen.add(body)
                    nets.append(body)
    return nets


def _results(site: Site, position: int) -> Iterator[Tensor]:
    """What its bodies give for an output. A loop's condition gives another number or type of results."""
    if site.certain.received != site.received:
        return
    for body in site.bodies:
        ends = [end for end in body.in_file_order() if end.node.role is Role.OUTPUT and end.node.inputs]
        result = ends[position].certain.received[0] if len(ends) == len(site.outputs) > position else None
        if result and result.dtype == site.output(position).dtype:
            yield result


def _common(tensors: Sequence[Tensor], recorded: Tensor) -> Tensor:
    """What holds for them all. A dim that none of them knows stays as it is recorded."""
    shapes = [tensor.shape for tensor in tensors if tensor.shape is not None]
    typed = next((tensor for tensor in tensors if tensor.dtype), tensors[0])
    if len({len(shape) for shape in shapes}) != 1:
        return typed.with_shape(None if shapes else recorded.shape)
    old = recorded.shape if recorded.shape and recorded.rank == len(shapes[0]) else (None,) * len(shapes[0])
    return typed.with_shape(tuple(map(_common_dim, zip(*shapes, strict=True), old)))


def _common_dim(dims: Sequence[Dim], recorded: Dim) -> Dim:
    if len(set(dims)) > 1:
        return None
    return recorded if dims[0] is None else dims[0]
