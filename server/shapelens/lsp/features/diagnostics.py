"""Diagnostics for a client that pulls them."""

from __future__ import annotations

from lsprotocol import types

from shapelens.lsp.progress import progress
from shapelens.lsp.publishing import to_lsp
from shapelens.lsp.registry import feature
from shapelens.lsp.server import Server


@feature(types.TEXT_DOCUMENT_DIAGNOSTIC)
async def pull(server: Server, params: types.DocumentDiagnosticParams) -> types.RelatedFullDocumentDiagnosticReport:
    document = server.document(params.text_document.uri)
    if document is None:
        return types.RelatedFullDocumentDiagnosticReport(items=[])
    await document.settle()
    with progress(server, "Looking for fixes"):
        diagnostics = await document.newest_diagnosed()
    return types.RelatedFullDocumentDiagnosticReport(items=to_lsp(server, document.uri, document.analysis, diagnostics))
