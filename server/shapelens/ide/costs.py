"""What a node, or a whole graph, costs in parameters, arithmetic and memory."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from shapelens.engine.analysis import Analysis
from shapelens.engine.site import Site
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.model import Role
from shapelens.graph.uses import Contraction, Holder, Untrained, WeightUse
from shapelens.shapes.dims import Dim, ceildiv, is_known, mul, product, show, total
from shapelens.shapes.dtypes import is_float, item_bits
from shapelens.shapes.tensor import Tensor

MAX_READ_CHAIN = 4  # nodes between a constant and its use, such as a read, a cast and a transpose


class Cost(NamedTuple):
    """Each is a number, an expression over the inputs' symbols, or None for unknown."""

    parameters: Dim = 0
    multiply_adds: Dim = 0
    activation_bytes: Dim = 0


def node_cost(site: Site) -> Cost:
    figures = _parameters(site), _multiply_adds(site), _activation_bytes(site)
    return Cost(*(figure if is_known(figure) else None for figure in figures))


def node_costs(analysis: Analysis) -> Iterator[tuple[Site, Cost]]:
    """Each node's share of the total, in file order.

    Weights that nodes share count once. Of a graph other than the main one only the parameters count, since how often
    it runs is not known.
    """
    counted: set[Hashable] = set()
    for net in Snapshot(analysis).nets():
        for site in net.in_file_order():
            cost = node_cost(site)
            weights = site.certain.weights
            keys = [weight.key for weight in weights if weight.key is not None]
            if not counted.isdisjoint(keys) and not _was_refused(site):
                cost = cost._replace(parameters=_elements(weight for weight in weights if weight.key not in counted))
            counted.update(keys)
            yield site, cost if net.graph is None else Cost(cost.parameters)


def sum_costs(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(total, zip(*costs, strict=True)))


def show_count(count: Dim) -> str:
    """As "61.1 M"."""
    return _scaled(count, 1000, ("", " K", " M", " G", " T", " P"))


def show_bytes(size: Dim) -> str:
    """As "3.1 MiB"."""
    if size is not None and not isinstance(size, int):
        return f"{show(size)} bytes"
    return _scaled(size, 1024, (" B", " KiB", " MiB", " GiB", " TiB", " PiB"))


def _scaled(figure: Dim, step: int, units: tuple[str, ...]) -> str:
    if not isinstance(figure, int):
        return show(figure) if is_known(figure) else "unknown"
    power = sum(figure >= step**power for power in range(1, len(units)))
    return f"{figure / step**power:.1f}{units[power]}" if power else f"{figure}{units[0]}"


def _was_refused(site: Site) -> bool:
    """Whether the rule failed or is missing, so that it may not have told all."""
    tells_only_shapes = site.node.rule is not None and not site.node.own_op
    return tells_only_shapes or site.certain.refusal is not None


def _parameters(site: Site) -> Dim:
    if _is_constant(site):
        if _is_untrained(site):
            return 0
        outputs = [listed.tensor for listed in site.tensors()]
        tensors = [held for output in outputs for held in output.inner or (output,)]
        return total(None if t.dtype is None else t.size if _is_trained(t.dtype) else 0 for t in tensors)
    if _was_refused(site):
        return None
    return _elements(site.certain.weights)


def _elements(weights: Iterable[WeightUse]) -> Dim:
    count = total(None if weight.shape is None else product(weight.shape) for weight in weights)
    return count if is_known(count) else None


def _multiply_adds(site: Site) -> Dim:
    if site.node.role is not Role.OPERATOR:
        return 0
    if _was_refused(site) or site.bodies:
        return None
    counts = [product(use.factors) for use in site.uses if isinstance(use, Contraction)]
    if not counts:
        return 0
    return total(counts) if site.certain.received == site.received else None


def _activation_bytes(site: Site) -> Dim:
    if _is_weight(site):
        return 0
    fresh = (listed for listed in site.tensors() if listed.name not in site.node.inputs)
    return total(_bytes(listed.tensor) for listed in fresh)


def _is_weight(site: Site) -> bool:
    """Whether it is a constant, or only passes one on."""
    for _ in range(MAX_READ_CHAIN):
        if len(site.names_read) != 1 or (producer := site.producer(0)) is None:
            break
        site = producer
    return _is_constant(site)


def _is_constant(site: Site) -> bool:
    if any(isinstance(use, Holder) for use in site.uses):
        return all(map(is_literal, site.producers()))
    return site.node.role is Role.CONSTANT


def is_literal(site: Site) -> bool:
    """Whether it is a constant whose elements the file holds."""
    uses = site.uses
    return site.node.role is Role.CONSTANT or any(isinstance(use, Holder) and use.literal for use in uses)


def _is_untrained(site: Site) -> bool:
    """Whether all its readers take it as something other than a weight."""
    users = site.dependents()
    reads = ((user, i) for user in users for i, port in enumerate(user.origins()) if port and port.site == site)
    return bool(users) and all(
        any(isinstance(use, Untrained) and use.input == index for use in user.uses) for user, index in reads
    )


def _is_trained(dtype: str) -> bool:
    """Quantised weights have 8 bits or fewer. Wider integers are mostly shapes and indices."""
    return is_float(dtype) or ("int" in dtype and (item_bits(dtype) or 64) <= 8)


def _bytes(tensor: Tensor) -> Dim:
    if tensor.dtype == "resource":
        return 0
    return ceildiv(mul(tensor.size, item_bits(tensor.dtype)), 8)
