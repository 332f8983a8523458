"""The editor's `shapelens` settings, which apply without a restart."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from shapelens.config.layers import options_from_json
from shapelens.lsp.publishing import reconfigure
from shapelens.lsp.registry import feature
from shapelens.lsp.server import NAME, Server, Settings
from shapelens.syntax.usage import UsageError


def subscribe(server: Server) -> None:
    if server.capability("workspace.did_change_configuration.dynamic_registration"):
        method = types.WORKSPACE_DID_CHANGE_CONFIGURATION
        registration = types.Registration(method, method, {"section": NAME})
        server.client_register_capability(types.RegistrationParams([registration]))
    if server.capability("workspace.configuration"):
        server.spawn(_ask(server))


@feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def changed(server: Server, params: types.DidChangeConfigurationParams) -> None:
    section = params.settings.get(NAME) if isinstance(params.settings, dict) else None
    if isinstance(section, dict):
        adopt(server, section)
    elif server.capability("workspace.configuration"):
        server.spawn(_ask(server))


async def _ask(server: Server) -> None:
    with suppress(JsonRpcException):
        params = types.ConfigurationParams([types.ConfigurationItem(section=NAME)])
        answer: object = await server.workspace_configuration_async(params)
        if isinstance(answer, list) and answer and isinstance(answer[0], dict):
            adopt(server, answer[0])


def adopt(server: Server, section: dict[str, Any]) -> None:
    """A wrong setting is named and left out."""
    layer = {}
    if isinstance(weights := section.get("weights"), str) and weights:
        section = section | {"weights": os.path.join(*server.roots()[:1], weights)}
    for key in ("phase", "scale", "inputs", "dims", "weights"):
        try:
            options_from_json({key: section.get(key) or None})
            layer[key] = section.get(key) or None
        except UsageError as error:
            server.warn(f"the setting '{key}' is ignored: {error}")
    old = server.settings
    server.settings = Settings(layer, section.get("inlayHints") is not False, section.get("codeLens") is not False)
    if server.documents and server.settings != old:
        reconfigure(server, redraw=True)
