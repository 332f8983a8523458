"""Input shapes, a phase and a scale that are tried on one document, without touching its text."""

from __future__ import annotations

from typing import Any

from shapelens.config.layers import Layer, options_from_json
from shapelens.config.options import show_binding
from shapelens.lsp.document import OpenDocument
from shapelens.lsp.publishing import announce, reconfigure
from shapelens.lsp.registry import feature, parameter
from shapelens.lsp.server import Server
from shapelens.syntax.usage import UsageError


@feature("shapelens/setOptions")
async def set_options(server: Server, params: Any) -> dict[str, list[str]]:
    """With errors, what was tried before stays."""
    document = server.document(parameter(params, "uri", str))
    if document is None:
        return {"errors": ["the document is not open"]}
    changes = {key: params[key] for key in ("inputs", "dims", "phase", "scale") if key in params}
    try:
        asked = options_from_json(changes)
    except UsageError as error:
        return {"errors": [str(error)]}
    before, tried = document.tried, {**document.tried, **changes}
    _try(server, document, tried)
    await document.settle()
    texts = {*map(str, asked.inputs), *(show_binding(*binding) for binding in asked.dims)}
    errors = list(dict.fromkeys(reason for text, reason in document.analysis.unbound.items() if text in texts))
    if errors and document.tried is tried:
        _try(server, document, before)
    return {"errors": errors}


def _try(server: Server, document: OpenDocument, tried: Layer) -> None:
    document.tried = tried
    reconfigure(server)
    announce(server, document)  # the status tells what is tried, even where that changes no shape
