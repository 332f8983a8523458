"""Follows each `shapelens.yaml` that is open. It takes effect unsaved, and its mistakes show as it is typed."""

from __future__ import annotations

import asyncio
import os

from lsprotocol import types

from shapelens.config.settings import FILENAME, ConfigError, load_config
from shapelens.lsp.configs import Draft
from shapelens.lsp.publishing import reconfigure
from shapelens.lsp.server import NAME, Server
from shapelens.text.buffer import Buffer

PAUSE = 0.2  # seconds after a keystroke, since other options mean that each graph is analysed anew


def draft_at(server: Server, uri: str) -> Draft | None:
    return server.configs.drafts.get(server.path_of(uri) or "")


def open_draft(server: Server, item: types.TextDocumentItem) -> bool:
    """Whether it is such a file."""
    path = server.path_of(item.uri) if item.uri.startswith("file:") else None
    if path is None or os.path.basename(path) != FILENAME:
        return False
    close_draft(server, item.uri)
    server.configs.drafts[path] = Draft(path, item.uri, item.version, Buffer(item.text))
    return True


def edit_draft(server: Server, draft: Draft, params: types.DidChangeTextDocumentParams) -> None:
    for change in params.content_changes:
        if isinstance(change, types.TextDocumentContentChangePartial):
            draft.buffer = draft.buffer.edited(*server.positions(draft.buffer).span(change.range), change.text)
        else:
            draft.buffer = Buffer(change.text)
    draft.version = params.text_document.version


def close_draft(server: Server, uri: str) -> None:
    if draft := draft_at(server, uri):
        if draft.checking:
            draft.checking.cancel()
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(draft.uri, []))
        server.configs.close(draft.path)
        reconfigure(server)


def check_drafts(server: Server) -> None:
    """After any edit, since one to a graph may mend or break what a draft says of it."""
    for draft in server.configs.drafts.values():
        if draft.checking:
            draft.checking.cancel()
        draft.checking = server.spawn(_check(server, draft))


async def _check(server: Server, draft: Draft) -> None:
    from shapelens.config.claims import claims
    from shapelens.lsp.config_checks import objection

    await asyncio.sleep(PAUSE)
    reconfigure(server)
    buffer, found = draft.buffer, []

    def say(span: tuple[int, int], message: str, severity: types.DiagnosticSeverity) -> None:
        found.append(types.Diagnostic(server.positions(buffer).range(span), message, severity, source=NAME))

    try:
        config = load_config(draft.path, buffer.text)
    except ConfigError as error:
        start = buffer.offset(error.line - 1, error.column - 1, "utf-32")
        say((start, min(start + 1, len(buffer))), error.message, types.DiagnosticSeverity.Error)
    else:
        for claim in claims(buffer.text, config):
            if message := await objection(server, draft, claim):
                say(claim.span, message, types.DiagnosticSeverity.Warning)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(draft.uri, found, draft.version))
