"""Holds what an open `shapelens.yaml` claims against the graphs that it governs."""

from __future__ import annotations

import asyncio
import os
from typing import NamedTuple

from shapelens.config.claims import Claim
from shapelens.config.settings import find_config
from shapelens.custom.run import unlike
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.model import Node
from shapelens.graph.nesting import walk
from shapelens.lsp.configs import Draft, stamp_of
from shapelens.lsp.document import OpenDocument
from shapelens.lsp.server import Server
from shapelens.lsp.uris import uri_of
from shapelens.sources.opening import read_graph

MAX_CLOSED = 20  # files that are read for one claim


class _Answers(NamedTuple):
    unbound: dict[str, str]
    likenesses: dict[str, str]  # for each operator that is like another, what is wrong with that, or nothing


async def objection(server: Server, draft: Draft, claim: Claim) -> str | None:
    """A claim stands if it fits any of its graphs, or if there may be one that was not read."""
    opened = {path: each for each in server.documents.values() if (path := server.path_of(each.uri))}
    if draft.graphs is None:
        finder, folder = server.finder, os.path.dirname(draft.path)
        draft.graphs = await asyncio.to_thread(lambda: list(finder(folder) if finder else ()))
    paths = [path for path in dict.fromkeys([*opened, *draft.graphs]) if not claim.files or claim.files.verdict(path)]
    limit, objections = sum(path in opened for path in paths) + MAX_CLOSED, []
    for path in paths[:limit]:
        if find_config(path) != draft.path:
            continue
        answers = await _ask(opened[path]) if path in opened else await _ask_closed(server, draft, path)
        if answers is None or (claim.operator and claim.operator not in answers.likenesses):
            continue
        reason = answers.likenesses[claim.operator] if claim.operator else answers.unbound.get(claim.given)
        if not reason:
            return None
        objections.append(f"In {os.path.basename(path)}, {reason}")
    return objections[0] if objections and (claim.operator or len(paths) <= limit) else None


async def _ask_closed(server: Server, draft: Draft, path: str) -> _Answers | None:
    uri = uri_of(path)
    options = server.options_for(uri)
    stamp = stamp_of(path), options
    known: tuple[object, _Answers | None] = draft.answers.get(path, (None, None))
    if known[0] != stamp:
        try:
            text = await asyncio.to_thread(read_graph, path)
        except OSError:
            return None
        document = OpenDocument(uri, 0, text, options, server.files_for(uri))
        try:
            known = draft.answers[path] = stamp, await _ask(document)
        finally:
            document.close()
    return known[1]


async def _ask(document: OpenDocument) -> _Answers | None:
    """None for a file that holds no graph."""
    await document.settle()
    snapshot = Snapshot(document.analysis)
    if not snapshot.main.nodes:
        return None
    items = (found.item for listed in snapshot.items.values() for found in walk(listed))
    nodes = {item.written_op: item for item in items if isinstance(item, Node) and item.rule and item.rule.like}
    ruled = dict(snapshot.options.operators)
    likenesses = {
        name: "" if node.own_op else unlike(snapshot.dialect, node.rule.like)
        for node in nodes.values()
        for name in (node.written_op, *snapshot.dialect.operator_names(node))
        if name in ruled
    }
    return _Answers(dict(document.analysis.unbound), likenesses)
