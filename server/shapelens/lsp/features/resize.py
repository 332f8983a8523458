"""The edits that give a graph other input shapes."""

from __future__ import annotations

from typing import Any

from shapelens.engine.analysis import Analysis
from shapelens.graph.model import Role
from shapelens.lsp.registry import feature, parameter
from shapelens.lsp.server import Server
from shapelens.lsp.slices import URGENT, drain
from shapelens.lsp.view import View
from shapelens.repair.sizing.resize_request import requested
from shapelens.resizing.factors import Refusal
from shapelens.resizing.resize import resize
from shapelens.syntax.usage import UsageError


@feature("shapelens/resize")
async def on_resize(server: Server, params: Any) -> dict[str, Any]:
    """With errors, there are no edits."""
    document = server.document(parameter(params, "uri", str))
    if document is None:
        return _refused("the document is not open")
    layer = {key: parameter(params, key, list, required=False) or [] for key in ("inputs", "dims")}
    if not any(layer.values()):
        return _refused("give an input's new shape")
    view, shown = await View.of(server, document), document.analysis
    # An analysis of its own, since it is configured anew.
    analysis = Analysis(shown.buffer.text, shown.filename, shown.options, server.files_for(document.uri))
    try:
        await drain(analysis.work(), URGENT, view.check)
        resized = await drain(resize(*requested(analysis, layer)), URGENT, view.check)
        edits = view.positions.edits(map(analysis.document.replacement, resized.edits))
        return {"errors": [], "version": document.version, "edits": await view.collect_json(edits)}
    except UsageError as error:
        return _refused(str(error))
    except Refusal as refusal:
        site = refusal.site
        where = f"at '{site.node.label}': " if site and site.node.role is not Role.OUTPUT else ""
        return _refused(where + refusal.reason)
    finally:
        analysis.release()


def _refused(reason: str) -> dict[str, Any]:
    return {"errors": [reason], "version": None, "edits": []}
