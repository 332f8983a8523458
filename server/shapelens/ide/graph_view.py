"""One graph as boxes and arrows, with constants folded into their consumers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from shapelens.engine.places import node_place
from shapelens.engine.site import Net, Site
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Role
from shapelens.ide.costs import is_literal
from shapelens.ide.index import Index, Span, title

_SEVERITIES = ("error", "warning", "information", "hint")


class Constant(NamedTuple):
    name: str
    shape: str | None


class Box(NamedTuple):
    id: str
    name: str
    op: str
    role: str
    span: Span
    head: Span
    problem: Diagnostic | None
    suspect: bool
    constants: list[Constant]


class Arrow(NamedTuple):
    source: str
    target: str
    name: str
    shape: str | None  # None where nothing is known, and for a control dependency
    suspect: bool


class GraphView(NamedTuple):
    name: str
    total: int  # of boxes, shown or not
    selected: str | None
    boxes: list[Box]
    arrows: list[Arrow]


def graph_view(
    index: Index, diagnostics: Sequence[Diagnostic], offset: int | None = None, limit: int | None = None
) -> GraphView:
    """The graph around an offset, or the main one. Past `limit` boxes, those nearest to the offset."""
    graph = None if offset is None else index.graph_at(offset)
    net = index.net(graph)
    problems = gravest_problems(index, net, diagnostics)
    drawn = {site for site in net.sites() if site in problems or not is_hidden(site)}
    selected = None if offset is None else _drawn_for(site_at(index, net, offset), drawn)
    shown = drawn
    if limit is not None and len(drawn) > limit:
        centre = selected or _nearest(index, drawn, problems, offset)
        shown = _reach(centre, lambda site: filter(drawn.__contains__, (*_sources(site), *site.dependents())), limit)
    ids, suspects = stable_ids(shown), suspect_sites(index, net, diagnostics)
    boxes, arrows = [], []
    for site, box_id in ids.items():
        node, constants = site.node, []
        for source, name, shape in _inputs(site):
            if source in ids:
                arrows.append(Arrow(ids[source], box_id, name, shape, source in suspects and site in suspects))
            elif source not in drawn:
                constants.append(Constant(name, shape))
        spans = index.span(node.at.place), index.span(node_place(index.dialect, node, ("name", None), ("output", 0)))
        boxes.append(
            Box(
                box_id,
                title(node),
                node.written_op,
                node.role.value,
                *spans,
                problems.get(site),
                site in suspects,
                constants,
            )
        )
    name = net_name(index, net)
    return GraphView(name, len(drawn), ids[selected] if selected else None, boxes, list(dict.fromkeys(arrows)))


def net_name(index: Index, net: Net) -> str:
    return net.graph.name if net.graph else index.snapshot.filename.replace("\\", "/").rpartition("/")[2]


def _sources(site: Site) -> list[Site]:
    return [port.site for port in site.origins() if port]


def _inputs(site: Site) -> Iterator[tuple[Site, str, str | None]]:
    for name, port in zip(site.references(), site.origins(), strict=False):
        if port:
            tensor = port.site.certain.output(port.output) if port.output >= 0 else None
            yield port.site, name, str(tensor) if tensor and (tensor.dtype or tensor.shape is not None) else None


def is_hidden(site: Site) -> bool:
    """Constants, what only passes one on, and an input that a constant stands in for."""
    role = site.node.role
    if role is Role.OPERATOR:
        if is_literal(site) and site.dependents():
            return True
        producer = site.producer(0) if len(site.names_read) == 1 and site.dependents() else None
        return producer is not None and producer.node.role is Role.CONSTANT
    if role is Role.INPUT:
        writers = (other for name in site.node.outputs for other in site.net.writers(name))
        return any(other.node.role is Role.CONSTANT for other in writers)
    return role is not Role.OUTPUT


def site_at(index: Index, net: Net, offset: int) -> Site | None:
    """The node of this graph at an offset, which may lie deep inside it."""
    found = index.node_at(offset)
    if found and found.net == net:
        return found
    spans = ((site, index.span(site.node.at.place)) for site in net.callers() if site.node.role is Role.OPERATOR)
    return next((site for site, (start, end) in spans if start <= offset < end), None)


def _drawn_for(site: Site | None, drawn: set[Site]) -> Site | None:
    """A folded constant is seen in its first consumer."""
    while site is not None and site not in drawn:
        site = min((user for user in site.dependents() if user.level > site.level), default=None)
    return site


def _nearest(index: Index, drawn: set[Site], problems: dict[Site, Diagnostic], offset: int | None) -> Site:
    if offset is None:
        return min([site for site, problem in problems.items() if problem.severity == "error"] or drawn)
    return min(drawn, key=lambda site: abs(index.span(site.node.at.place)[0] - offset))


def gravest_problems(index: Index, net: Net, diagnostics: Sequence[Diagnostic]) -> dict[Site, Diagnostic]:
    """The gravest of each node."""
    problems: dict[Site, Diagnostic] = {}
    for diagnostic in sorted(diagnostics, key=lambda diagnostic: _SEVERITIES.index(diagnostic.severity)):
        if site := site_at(index, net, index.span(diagnostic.place)[0]):
            problems.setdefault(site, diagnostic)
    return problems


def suspect_sites(index: Index, net: Net, diagnostics: Sequence[Diagnostic]) -> set[Site]:
    suspects: set[Site] = set()
    for error in diagnostics:
        if error.severity == "error" and error.related:
            cause, effect = (site_at(index, net, index.span(p)[0]) for p in (error.related[0].place, error.place))
            if cause and effect and cause != effect:
                suspects |= _between(cause, effect)
    return suspects


def _between(cause: Site, effect: Site) -> set[Site]:
    before = _reach(effect, lambda site: (source for source in _sources(site) if source.level >= cause.level))
    return _reach(cause, lambda site: filter(before.__contains__, site.dependents())) if cause in before else set()


def _reach(start: Site, neighbours: Callable[[Site], Iterable[Site]], limit: int | None = None) -> set[Site]:
    """Breadth first."""
    found, waiting = {start}, [start]
    for site in waiting:
        for other in neighbours(site):
            if len(found) == limit:
                return found
            if other not in found:
                found.add(other)
                waiting.append(other)
    return found


def stable_ids(sites: Iterable[Site]) -> dict[Site, str]:
    """By name, so that they survive edits; in file order."""
    counts: Counter[str] = Counter()
    ids = {}
    for site in sorted(sites):
        key = f"{site.node.role.value}:{title(site.node)}"
        ids[site] = f"{counts[key] or ''}{key}"
        counts[key] += 1
    return ids
