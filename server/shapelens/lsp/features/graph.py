"""The data behind the graph view."""

from __future__ import annotations

from typing import Any

from lsprotocol import types

from shapelens.ide.graph_view import Box, graph_view
from shapelens.lsp.registry import feature, parameter
from shapelens.lsp.server import Server
from shapelens.lsp.view import View

DEFAULT_LIMIT = 300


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
