"""Input shapes, a phase and a scale that are tried on one document, without touching its text."""

from __future__ import annotations

from functools import partial
from typing import Any

from shapelens.config.layers import Layer, options_from_json
from shapelens.config.options import Options, show_binding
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
    # What was tried before may have lost its input to a rename, and must not stand in the way.
    texts = _texts(asked) - _texts(options_from_json(before))
    errors = list(dict.fromkeys(reason for text, reason in document.analysis.unbound.items() if text in texts))
    if errors and document.tried is tried:
        _try(server, document, before)
    return {"errors": errors}


def _texts(options: Options) -> set[str]:
    return {*map(str, options.inputs), *(show_binding(*binding) for binding in options.dims)}


def _untried(server: Server, uri: str) -> Options:
    path = server.path_of(uri)
    return options_from_json(server.settings.layer, server.configs.options_for(path) if path else Options())


def _try(server: Server, document: OpenDocument, tried: Layer) -> None:
    document.tried, document.untried = tried, partial(_untried, server, document.uri)
    reconfigure(server)
    announce(server, document)  # the status tells what is tried, even where that changes no shape
