"""Diagnostics for a client that pulls them."""

from __future__ import annotations

import os

from lsprotocol import types

from shapelens.lsp.features.workspace import from_disk
from shapelens.lsp.progress import progress
from shapelens.lsp.publishing import to_lsp
from shapelens.lsp.registry import feature
from shapelens.lsp.server import Server


@feature(types.TEXT_DOCUMENT_DIAGNOSTIC)
async def pull(server: Server, params: types.DocumentDiagnosticParams) -> types.RelatedFullDocumentDiagnosticReport:
    uri = params.text_document.uri
    document = server.document(uri)
    if document is None:
        # VS Code asks once more after closing a file, and keeps that answer among the workspace's.
        path = server.path_of(uri)
        found = await from_disk(server, uri, path) if path and os.path.isfile(path) else []
        return types.RelatedFullDocumentDiagnosticReport(items=found)
    await document.settle()
    with progress(server, "Looking for fixes"):
        diagnostics = await document.newest_diagnosed()
    return types.RelatedFullDocumentDiagnosticReport(items=to_lsp(server, document.uri, document.analysis, diagnostics))
