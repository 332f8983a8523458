"""A document's result as `check` has it, for the headless client."""

from __future__ import annotations

from typing import Any

from shapelens.config.layers import options_from_json
from shapelens.lsp.publishing import announce
from shapelens.lsp.registry import RequestFailed, feature, parameter
from shapelens.lsp.server import Server
from shapelens.lsp.slices import URGENT, drain
from shapelens.lsp.view import View
from shapelens.neighbours.sent import Sent
from shapelens.repair.diagnose import diagnose_steps
from shapelens.reports.data import Json
from shapelens.reports.result import file_json
from shapelens.syntax.usage import UsageError


@feature("shapelens/report")
async def report(server: Server, params: Any) -> Json:
    uri, options = parameter(params, "uri", str), parameter(params, "options", dict, required=False)
    document = server.document(uri)
    if document is None:
        raise RequestFailed("The document is not open")
    if options is not None:
        try:
            document.pinned = options_from_json(options)
        except UsageError as error:
            raise RequestFailed(str(error)) from error
        if document.configure(document.pinned):
            announce(server, document)
    rows, sent = parameter(params, "files", list, required=False), document.analysis.reads.files
    if rows and isinstance(sent, Sent):
        try:
            sent.add(rows)
        except ValueError as error:
            raise RequestFailed(str(error)) from error
    if document.recheck():
        announce(server, document)
    view = await View.of(server, document)
    diagnostics = await drain(diagnose_steps(document.analysis), URGENT, view.check)
    file = file_json(document.analysis, diagnostics, uri)
    if rows is not None and isinstance(sent, Sent):
        needs = [list(question) for question in document.analysis.reads.answers if question not in sent.answers]
        return file | {"needs": needs} if needs else file
    return file
