"""The data behind the graph view."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

from lsprotocol import types

from shapelens.ide.graph_view import Box, graph_view
from shapelens.ide.overview.data import DEFAULT_LIMIT, Overview
from shapelens.lsp.collector import collector
from shapelens.lsp.document import Outdated
from shapelens.lsp.registry import feature, parameter
from shapelens.lsp.server import Server
from shapelens.lsp.slices import IDLE, drain
from shapelens.lsp.view import View


@feature("shapelens/graph")
async def on_graph(server: Server, params: Any) -> dict[str, Any] | None:
    """Of the newest version, which the answer names."""
    document = server.document(parameter(params, "uri", str))
    position = parameter(params, "position", types.Position, required=False)
    limit = max(parameter(params, "limit", int, required=False) or DEFAULT_LIMIT, 1)
    if document is None:
        return None
    diagnostics = await document.newest_diagnosed()
    view = View(server, document)
    found = graph_view(view.index, diagnostics, view.positions.offset(position) if position else None, limit)
    return {
        "version": document.version,
        "name": found.name,
        "total": found.total,
        "selected": found.selected,
        "nodes": [_node(view, box) for box in found.boxes],
        "edges": [arrow._asdict() for arrow in found.arrows],
    }


@feature("shapelens/overview")
async def on_overview(server: Server, params: Any) -> dict[str, Any] | None:
    """Of the newest version. A client that names the `key` of what it has drawn is spared the same graph again."""
    uri, drawn = parameter(params, "uri", str), parameter(params, "drawn", str, required=False)
    position = parameter(params, "position", types.Position, required=False)
    limit = parameter(params, "limit", int, required=False) or DEFAULT_LIMIT
    while document := server.document(uri):
        diagnostics = await document.newest_diagnosed()
        view = View(server, document)
        index, offset = view.index, view.positions.offset(position) if position else None
        graph = None if offset is None else index.graph_at(offset)
        locate = partial(index.document.buffer.position, encoding=view.positions.encoding)
        overview = Overview(index, index.net(graph), locate)
        key = f"{document.stamp}:{limit}:{index.span(graph.at.place)[0] if graph else ''}"
        answer = {
            "version": document.version,
            "key": key,
            "selected": None if offset is None else overview.number_at(offset),
        }
        if key == drawn:
            return answer | {"graph": None}
        with suppress(Outdated), collector.paused(replaces=False):
            return answer | {"graph": await drain(overview.steps(diagnostics, limit), IDLE, view.check)}
    return None


def _node(view: View, box: Box) -> dict[str, Any]:
    return {
        "id": box.id,
        "name": box.name,
        "op": box.op,
        "role": box.role,
        "range": view.positions.range(box.span),
        "selectionRange": view.positions.range(box.head),
        "severity": box.problem.severity if box.problem else None,
        "message": box.problem.message if box.problem else None,
        "suspect": box.suspect,
        "constants": [constant._asdict() for constant in box.constants],
    }
