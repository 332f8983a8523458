"""The conditions that leave a free dim one size, and the sizes that the graph was then traced at."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from shapelens.engine.site import Net, Site
from shapelens.graph.model import Node
from shapelens.shapes.dims import evaluate
from shapelens.shapes.expr import Expr
from shapelens.shapes.tensor import Shape
from shapelens.sizes.comparisons import Relation, meeting
from shapelens.sizes.factors import factored
from shapelens.sizes.proof import Condition, Proof
from shapelens.sizes.region import Region
from shapelens.sizes.search import nearest
from shapelens.sizes.sets import Sizes

_WIDEST = 64  # sizes that strides may round to one
_PLAIN = 64  # a size for a dim that nothing pins


class Pin(NamedTuple):
    """Dims that are frozen together: by one node, or as factors of one product."""

    names: tuple[str, ...]
    sizes: Mapping[str, Sizes]  # of those that are pinned by themselves, without the lucky ones
    products: tuple[Condition, ...]
    nodes: tuple[Node, ...]


def pins(proof: Proof, free: Collection[str]) -> list[Pin]:
    products = [c for c in proof.conditions if c.names <= set(free) and _is_product(c)]
    found = [Pin(tuple(c.names), {}, (c,), (c.node,)) for c in products]
    for name in free:
        own = [c for c in proof.conditions if c.sizes is not None and name in c.names]
        if own and (sizes := _meant(proof.solver.stated[name])):
            found.append(Pin((name,), {name: sizes}, (), tuple(c.node for c in own)))
    groups: list[Pin] = []
    for pin in found:
        for other in [g for g in groups if {*g.names} & {*pin.names} or {*g.nodes} & {*pin.nodes}]:
            groups.remove(other)
            pin = joined(other, pin)
        groups.append(pin._replace(names=tuple(name for name in proof.names if name in pin.names)))
    return sorted(groups, key=lambda pin: proof.names.index(pin.names[0]))


def joined(a: Pin, b: Pin) -> Pin:
    names = tuple(dict.fromkeys(a.names + b.names))
    return Pin(names, {**a.sizes, **b.sizes}, a.products + b.products, a.nodes + b.nodes)


def _is_product(condition: Condition) -> bool:
    return any(len(r.names) > 1 for r in condition.choice) and all(map(_is_pinned, condition.choice))


def _is_pinned(relation: Relation) -> bool:
    """`a - b == 2` only ties two dims together."""
    kind, left, right = relation
    if kind != "==" or not isinstance(right, int) or not isinstance(left, Expr):
        return False
    return len(factored(left).factors) > 1 or all(scale > 0 for monomial, scale in left.terms if monomial)


def _meant(sizes: Sizes) -> Sizes | None:
    """One size, or the few that strides round to one. Those that come out as 1 may work too, since 1 broadcasts."""
    if not sizes or sizes.endless:
        return None
    first = ((Sizes.between(1) - sizes).at_most(sizes.last) or 0) + 1
    if first == 1:
        return sizes if sizes.last == 1 else None
    top = Sizes.between(first, sizes.last)
    width, lucky = sizes.last - first + 1, sizes - top
    is_lucky = not lucky or lucky.last < 2 * width
    return top if is_lucky and width <= min(first, _WIDEST) else None


def leading(proof: Proof) -> list[str]:
    """The symbols that seem to be a batch: by name, or else as the first dim of an input with more."""
    named = [name for name in proof.names if "batch" in name.lower()]
    firsts = [shape[0] for shape in proof.inputs.values() if len(shape) > 1]
    return named or [name for name in proof.names if any(evaluate(dim, {name: 1}) == 1 != dim for dim in firsts)]


def plain_sizes(proof: Proof) -> dict[str, int]:
    batches = leading(proof)
    return {name: 1 if name in batches else _PLAIN for name in proof.names}


def traced(proof: Proof, found: Sequence[Pin]) -> tuple[dict[str, int], bool] | None:
    """The likeliest accepted size of every symbol, and whether the graph tells it from all others.

    Of the ways to split a product, that wins whose dims the pinning nodes spell out, then a batch of 1, then a square.
    """
    plain, batches = plain_sizes(proof), leading(proof)
    alone = {name: sizes for pin in found for name, sizes in pin.sizes.items()}
    names = [name for pin in found for name in pin.names]
    sites = [site for pin in found for node in pin.nodes if (site := site_of(proof.net, node))]
    ranked = {}
    for region in (*proof.solver.regions, *_with_batch_of_one(proof, found)):
        sets = {name: region[name] & alone.get(name, region[name]) for name in names}
        if all(sets.values()):
            point = plain | {name: _roundest(sizes, plain[name]) for name, sizes in sets.items()}
            if not all(product.holds(point) for pin in found for product in pin.products):
                continue
            spelt = sum(_spelt_out(site, point) for site in sites)
            others = [point[name] for name in names if name not in batches]
            key = -spelt, sum(point[name] for name in batches), others.count(1), sum(others)
            ranked[tuple(point.values())] = key
    best = sorted(ranked, key=ranked.__getitem__)
    accepted = nearest(proof, dict(zip(plain, best[0], strict=True))) if best else None
    if accepted is None:
        return None
    rivals = [point for point in best if ranked[point][0] == ranked[best[0]][0]]
    is_told = len(rivals) == 1 and all(accepted[name] == best[0][proof.names.index(name)] for name in names)
    return accepted, is_told or not any(pin.products for pin in found)


def _with_batch_of_one(proof: Proof, found: Sequence[Pin]) -> list[Region]:
    """The solver leaves a product whole if it splits in too many ways."""
    regions = [proof.solver.hull]
    for name in leading(proof):
        regions = [part for region in regions for part in region.narrowed(name, Sizes.listed([1]))]
    for product in (product for pin in found for product in pin.products):
        regions = [part for region in regions for part in meeting(product.choice, region) or ()]
    return regions


def _roundest(sizes: Sizes, plain: int) -> int:
    return sizes.nearest(plain) if sizes.endless else max(islice(sizes, _WIDEST), key=lambda size: size & -size)


def _spelt_out(site: Site, point: Mapping[str, int]) -> int:
    """How many symbolic dims of the first input are, in order, among the numbers that the node gives."""
    x = site.inputs[0] if site.inputs else None
    numbers, count = list(site.output(0).shape or ()), 0
    for dim in (x and x.shape) or ():
        if isinstance(dim, Expr) and (size := evaluate(dim, point)) in numbers:
            numbers, count = numbers[numbers.index(size) + 1 :], count + 1
    return count


def shapes_at(proof: Proof, sizes: Mapping[str, int]) -> dict[str, Shape]:
    return {name: tuple(evaluate(dim, sizes) for dim in shape) for name, shape in proof.inputs.items()}


def site_of(net: Net, node: Node) -> Site | None:
    """In the graph, or in the first body that holds it."""
    return next(filter(None, (inner.site(node) for inner in _nets(net))), None)


def _nets(net: Net) -> Iterator[Net]:
    found, seen = [net], {net}
    for outer in found:
        yield outer
        bodies = [body for caller in sorted(outer.callers()) for body in caller.bodies if body not in seen]
        seen.update(bodies)
        found += dict.fromkeys(bodies)
