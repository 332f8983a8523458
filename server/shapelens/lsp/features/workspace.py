"""The disk, for a local client: configuration files that change, and diagnostics of files that are not open."""

from __future__ import annotations

import asyncio
from time import monotonic
from typing import Any
from weakref import WeakKeyDictionary

from lsprotocol import types

from shapelens.config.settings import FILENAME
from shapelens.dialects.models import may_be_model
from shapelens.dialects.recognize import OWN_SUFFIXES, SHARED_SUFFIXES
from shapelens.lsp import wire
from shapelens.lsp.configs import stamp_of
from shapelens.lsp.document import OpenDocument
from shapelens.lsp.progress import progress
from shapelens.lsp.publishing import reconfigure, to_lsp
from shapelens.lsp.registry import feature
from shapelens.lsp.server import NAME, Server
from shapelens.lsp.slices import IDLE, paced
from shapelens.lsp.uris import identity, uri_of
from shapelens.lsp.watching import follow_neighbours
from shapelens.text.files import cause, read_text

POLL_INTERVAL = 1.0  # seconds; not every editor watches files, and none watches above its folder
SLOW_WALK = 0.25  # seconds
REST = 30  # times as long as a slow walk took, before the next; VS Code asks again every two seconds

_listings: WeakKeyDictionary[Server, tuple[float, list[str]]] = WeakKeyDictionary()


def watch(server: Server) -> None:
    server.spawn(_poll(server))
    if server.capability("workspace.did_change_watched_files.dynamic_registration"):
        globs = [FILENAME, ".gitignore", *(f"*{suffix}" for suffix in (*OWN_SUFFIXES, *SHARED_SUFFIXES))]
        method, watchers = types.WORKSPACE_DID_CHANGE_WATCHED_FILES, [{"globPattern": f"**/{glob}"} for glob in globs]
        registration = types.Registration(method, method, {"watchers": watchers})
        server.client_register_capability(types.RegistrationParams([registration]))


async def _poll(server: Server) -> None:
    while True:
        await asyncio.sleep(POLL_INTERVAL)
        server.configs.recheck_faulty()
        reconfigure(server)
        follow_neighbours(server)


@feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, local=True)
def folders_changed(server: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    """pygls has removed only the folders whose drive letter is written as it was when they were added."""
    removed, added = ({identity(each.uri) for each in side} for side in (params.event.removed, params.event.added))
    for folder in list(server.workspace.folders.values()):
        if identity(folder.uri) in removed - added:
            server.workspace.remove_folder(folder.uri)
    disk_changed(server, params)


@feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, local=True)
def disk_changed(server: Server, params: Any) -> None:
    _listings.pop(server, None)
    server.configs.recheck_faulty()
    reconfigure(server)
    follow_neighbours(server)
    if server.capability("workspace.diagnostics.refresh_support"):
        server.workspace_diagnostic_refresh(None)


@feature(types.WORKSPACE_DIAGNOSTIC, local=True)
async def diagnose(server: Server, params: types.WorkspaceDiagnosticParams) -> dict[str, Any]:
    """Open documents are left to their own diagnostics, and a binary model has no lines to show them on."""
    previous = {identity(known.uri): known async for known in paced(params.previous_result_ids, IDLE)}
    items = []
    report: types.WorkspaceDocumentDiagnosticReport
    async for path in paced(await _graph_files(server), IDLE):
        uri, stamp = uri_of(path), stamp_of(path)
        if stamp is None or server.document(uri) or may_be_model(path):
            continue
        known = previous.pop(identity(uri), None)
        own = stamp, repr(server.options_for(uri))
        result = str(hash((own, _answers(server, uri))))
        if known and known.value == result:
            report = types.WorkspaceUnchangedDocumentDiagnosticReport(uri=uri, result_id=result)
        else:
            found = await from_disk(server, uri, path)
            result = str(hash((own, _answers(server, uri))))
            report = types.WorkspaceFullDocumentDiagnosticReport(uri=uri, items=found, result_id=result)
        items.append(wire.converter().unstructure(report))
    gone = [known.uri for known in previous.values() if not server.document(known.uri)]
    return {"items": [*items, *(types.WorkspaceFullDocumentDiagnosticReport(uri=uri, items=[]) for uri in gone)]}


def _answers(server: Server, uri: str) -> str:
    """Changes when another file does that this one read."""
    questions = server.questions.get(identity(uri))
    return repr(list(map(server.files_for(uri).answer, questions))) if questions else ""


async def _graph_files(server: Server) -> list[str]:
    valid_until, paths = _listings.get(server, (0.0, []))
    finder, start = server.finder, monotonic()
    if finder and start >= valid_until:
        roots = server.roots()
        paths = await asyncio.to_thread(lambda: list(dict.fromkeys(path for root in roots for path in finder(root))))
        if (taken := monotonic() - start) > SLOW_WALK:
            _listings[server] = start + REST * taken, paths
    return paths


async def from_disk(server: Server, uri: str, path: str) -> list[types.Diagnostic]:
    try:
        text = await asyncio.to_thread(read_text, path)
    except OSError as error:
        start = types.Position(0, 0)
        return [types.Diagnostic(types.Range(start, start), cause(error), types.DiagnosticSeverity.Error, source=NAME)]
    # An editor shows no byte order mark, and counts no column for it.
    document = OpenDocument(uri, 0, text.removeprefix("\ufeff"), server.options_for(uri), server.files_for(uri))
    try:
        with progress(server, f"Checking {path}"):
            return to_lsp(server, uri, document.analysis, await document.newest_diagnosed())
    finally:
        server.questions[identity(uri)] = list(document.analysis.reads.answers)
        document.close()
