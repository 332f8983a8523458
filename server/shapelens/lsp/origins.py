"""The lines of the user's code that a document's nodes were exported from."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from time import monotonic

from lsprotocol import types

from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.ide.markup import one_line
from shapelens.ide.origins import Exports, origin_at
from shapelens.lsp.configs import stamp_of
from shapelens.lsp.server import Server
from shapelens.lsp.uris import model_uri, uri_of
from shapelens.sources.opening import open_source
from shapelens.sources.origins import Frame, NamedNotes
from shapelens.sources.user_code import UserCode

LISTING_LIFE = 30  # seconds; a keystroke must not list the workspace


def exports(server: Server, uri: str) -> Exports:
    """A remote client gets neither notes nor links, having no paths here."""
    path = server.path_of(uri) if model_uri(uri) else None
    return Exports(_notes(path, stamp_of(path)) if path else None, partial(_link, server))


def code_locations(
    server: Server, uri: str, analysis: Analysis, found: Diagnostic
) -> list[types.DiagnosticRelatedInformation]:
    snapshot, notes = Snapshot(analysis), exports(server, uri).notes
    places = found.place, *(related.place for related in found.related)
    locations = []
    for frame in dict.fromkeys(origin_at(snapshot, place, notes).frame for place in places):
        if frame and (file := _file(server, frame)):
            start = types.Position(frame.line - 1, 0)
            location = types.Location(file, types.Range(start, start))
            locations.append(types.DiagnosticRelatedInformation(location, f"exported from {one_line(frame.words())}"))
    return locations


def _link(server: Server, frame: Frame) -> str | None:
    file = _file(server, frame)
    return file and f"{file}#L{frame.line}"


def _file(server: Server, frame: Frame) -> str | None:
    path = _finder(tuple(server.roots()), monotonic() // LISTING_LIFE)(frame)
    return uri_of(str(path)) if path else None


@lru_cache(maxsize=1)
def _finder(roots: tuple[str, ...], period: float) -> Callable[[Frame], Path | None]:
    return cache(UserCode(roots).find)


@lru_cache(maxsize=8)
def _notes(path: str, stamp: object) -> NamedNotes:
    return NamedNotes(lambda: open_source(path).noted_nodes())
