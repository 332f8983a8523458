"""One graph as the JSON that the page draws. page/overview.d.ts describes it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from shapelens.engine.site import Net, Site
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Role
from shapelens.ide.graph_view import gravest_problems, net_name, site_at, stable_ids, suspect_sites
from shapelens.ide.index import Index, title
from shapelens.ide.origins import node_origin
from shapelens.ide.overview import words
from shapelens.ide.overview.arithmetic import hosts
from shapelens.ide.overview.groups import Member, Part, group
from shapelens.repair.trial import Steps
from shapelens.shapes.tensor import show_shape
from shapelens.sources.origins import Annotated
from shapelens.syntax.tree import Place

Json: TypeAlias = dict[str, Any]

DEFAULT_LIMIT = 300


class Overview:
    """`locate` turns an offset into what the reader of the JSON takes for a position."""

    def __init__(
        self, index: Index, net: Net, locate: Callable[[int], object], source: Annotated | None = None
    ) -> None:
        self._index = index
        self._net = net
        self._locate = locate
        self._source = source or index.exports.notes
        self._sites = sorted(net.sites(), key=lambda site: (site.level, site.order))
        self._numbers = {site: number for number, site in enumerate(self._sites)}

    def number_at(self, offset: int) -> int | None:
        site = site_at(self._index, self._net, offset)
        return None if site is None else self._numbers.get(site)

    def steps(self, diagnostics: Sequence[Diagnostic], limit: int = DEFAULT_LIMIT) -> Steps[Json]:
        index, net = self._index, self._net
        yield from index.spelling.prepare()
        problems, suspects = gravest_problems(index, net, diagnostics), suspect_sites(index, net, diagnostics)
        folded = hosts(self._sites, {site for site, problem in problems.items() if problem.severity != "hint"})
        ids, nodes = stable_ids(self._sites), []
        drawn: dict[Site, int] = {}
        members = []
        for site in self._sites:
            yield from site.ascertain()
            yield
            node: Json = self._node(site) | {"id": ids[site], "suspect": site in suspects}
            nodes.append(node)
            if site in folded:
                host = folded[site]
                node |= {"folded": True, "host": host and self._numbers[host]}
                continue
            module, frame = node_origin(index.snapshot, site.node, self._source)
            node |= {"note": words.note(index.spelling, site, folded), "code": frame and frame.words()}
            sources = [drawn[port.site] for port in site.origins() if port and port.site in drawn]
            shapes = (held and held.shape for held in (*site.received, *site.outputs))
            likeness = site.node.op, *shapes, *(weight.shape for weight in site.weights)
            tensor, stays_out = next(iter(site.node.outputs), ""), site.node.role is not Role.OPERATOR
            members.append(Member(node["name"], node["op"], module, tensor, likeness, sources, stays_out))
            drawn[site] = len(drawn)
        groups: list[Json] = []
        sites, taken = list(drawn), Counter[str]()
        for part, parent in _flattened(group(members, max(limit, 2))):
            if part.parts:
                path = f"{'' if parent is None else groups[parent]['id']}/{part.label}"
                groups.append(
                    {"id": f"{path}#{taken[path]}", "label": part.label, "parent": parent, "repeats": part.repeats}
                )
                taken[path] += 1
            else:
                site = sites[part.members[0]]
                nodes[self._numbers[site]] |= {"group": parent, "label": words.short_name(site, part.label)}
        return {
            "name": net_name(index, net),
            "nodes": nodes,
            "groups": groups,
            "problems": [self._problem(found) for found in diagnostics if found.severity != "hint"],
        }

    def _node(self, site: Site) -> Json:
        spelling, node, certain = self._index.spelling, site.node, site.certain
        received = zip(site.references(), site.origins(), certain.received, strict=False)
        return {
            "name": title(node),
            "op": node.written_op,
            "kind": words.kind(site),
            # The dialect's marks would find the name too, but nearly double the time.
            "at": self._position((node.at.get("name") or node.at).place),
            "attributes": words.attributes(spelling, site) if node.role is Role.OPERATOR else [],
            "weights": [(weight.name, show_shape(weight.shape)) for weight in certain.weights],
            "inputs": [
                {
                    "name": name,
                    "shape": tensor and words.shape_text(spelling, tensor),
                    "node": port and self._numbers.get(port.site),
                    "port": port and port.output,
                }
                for name, port, tensor in received
                if name
            ],
            "outputs": [
                {
                    "name": listed.name,
                    "port": listed.output,
                    "shape": words.shape_text(spelling, listed.tensor),
                    "value": words.value_text(spelling, listed.tensor),
                }
                for listed in site.tensors()
            ],
        }

    def _problem(self, found: Diagnostic) -> Json:
        related = [self._remark(one.message, one.place) for one in found.related]
        return self._remark(found.message, found.place) | {"severity": found.severity, "related": related}

    def _remark(self, message: str, place: Place) -> Json:
        return {"message": message, "node": self.number_at(self._index.span(place)[0]), "at": self._position(place)}

    def _position(self, place: Place) -> object:
        return self._locate(self._index.span(place)[0])


def _flattened(parts: list[Part]) -> Iterator[tuple[Part, int | None]]:
    """Each part with the number of its group, where groups are numbered as they come."""
    waiting: list[tuple[Part, int | None]] = [(part, None) for part in parts]
    groups = 0
    for part, parent in waiting:
        yield part, parent
        waiting += [(inner, groups) for inner in part.parts]
        groups += bool(part.parts)
