"""Tells the client what a change of text or options has brought."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Any

from lsprotocol import types

from shapelens.config.options import parse_input
from shapelens.engine.analysis import Analysis
from shapelens.graph.diagnostic import Diagnostic
from shapelens.ide import lenses
from shapelens.ide.index import Index
from shapelens.lsp.document import OpenDocument
from shapelens.lsp.origins import code_locations
from shapelens.lsp.progress import progress
from shapelens.lsp.server import NAME, Server

STATUS = "shapelens/status"
SEARCH_DELAY = 0.025  # seconds; in a burst of edits, the next would wait on a search that it then drops

_SEVERITIES = {severity.name.lower(): severity for severity in types.DiagnosticSeverity}
_REFRESHES = {
    "workspace.inlay_hint.refresh_support": types.WORKSPACE_INLAY_HINT_REFRESH,
    "workspace.code_lens.refresh_support": types.WORKSPACE_CODE_LENS_REFRESH,
    "workspace.diagnostics.refresh_support": types.WORKSPACE_DIAGNOSTIC_REFRESH,
}


def to_lsp(server: Server, uri: str, analysis: Analysis, diagnostics: Sequence[Diagnostic]) -> list[types.Diagnostic]:
    positions, span = server.positions(analysis.buffer), analysis.document.span
    return [
        types.Diagnostic(
            positions.range(span(found.place)),
            found.message,
            _SEVERITIES[found.severity],
            found.code,
            source=NAME,
            related_information=[
                types.DiagnosticRelatedInformation(types.Location(uri, positions.range(span(place))), message)
                for place, message in found.related
            ]
            + code_locations(server, uri, analysis, found)
            or None,
        )
        for found in diagnostics
    ]


def pulls(server: Server) -> bool:
    return server.capability("text_document.diagnostic") is not None


def announce(server: Server, document: OpenDocument) -> None:
    """The work starts once the messages that wait have been read, so their edits are followed as one."""
    if document.publishing:
        document.publishing.cancel()
    document.publishing = server.spawn(_publish(server, document))


def reconfigure(server: Server, *, redraw: bool = False) -> None:
    """Gives each document the options that hold now."""
    for document in server.documents.values():
        if document.configure(server.options_for(document.uri)):
            announce(server, document)
            redraw = True
    for capability, method in _REFRESHES.items() if redraw else ():
        if server.capability(capability):
            server.protocol.send_request(method)


async def _publish(server: Server, document: OpenDocument) -> None:
    """The findings at once, and again where the search for causes changes them."""
    pushes, sent = not pulls(server), dict[str, object]()

    def send(method: str, params: object) -> None:
        if sent.get(method) != params:
            sent[method] = params
            server.protocol.notify(method, params)

    async def tell(diagnostics: Sequence[Diagnostic]) -> None:
        if pushes:
            found = to_lsp(server, document.uri, document.analysis, diagnostics)
            params = types.PublishDiagnosticsParams(document.uri, found, document.version)
            send(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
        if server.wants_status:
            await document.settle()
            send(STATUS, _status(document, diagnostics))

    with progress(server, f"Analysing {document.analysis.filename.rpartition('/')[2]}"):
        await document.settle(findings_only=True)
        await tell(document.findings())
        if pushes or server.wants_status:
            await asyncio.sleep(SEARCH_DELAY)
            await document.settle()
            await tell(await document.diagnosed())


def _status(document: OpenDocument, findings: Sequence[Diagnostic]) -> dict[str, Any]:
    analysis, counts = document.analysis, Counter(found.severity for found in findings)
    index = Index(analysis)
    inputs, tried = lenses.inputs(index), document.tried.get("inputs") or []
    return {
        "uri": document.uri,
        "version": document.version,
        "dialect": analysis.dialect.name,
        "phase": analysis.options.phase,
        "scale": analysis.dialect.choices(index.snapshot).get("scale"),
        "scales": list(analysis.dialect.variants(index.snapshot).get("scale", ())),
        "errors": counts["error"],
        "warnings": counts["warning"],
        "tried": tried,
        "unfit": [spec for spec in tried if str(parse_input(str(spec))) in analysis.unbound],
        "inputs": [{"name": found.name, "shape": str(found.tensor), "spec": found.spec} for found in inputs],
    }
