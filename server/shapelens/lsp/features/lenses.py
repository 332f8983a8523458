"""Code lenses. The totals and the accepted sizes of a large graph wait until their line is in sight."""

from __future__ import annotations

from lsprotocol import types

from shapelens.ide import input_sizes, lenses
from shapelens.ide.costs import node_costs
from shapelens.lsp.document import Outdated
from shapelens.lsp.registry import document_feature, feature, parameter
from shapelens.lsp.server import Server
from shapelens.lsp.slices import IDLE, drain
from shapelens.lsp.view import View

MAX_COUNTED_AT_ONCE = 1_000  # nodes
MAX_PROVED_AT_ONCE = 100


@document_feature(types.TEXT_DOCUMENT_CODE_LENS)
async def on_lenses(view: View, params: types.CodeLensParams) -> list[types.CodeLens]:
    head, uri, commands = lenses.head(view.index), view.document.uri, view.server.has_commands
    if head is None or not view.server.settings.code_lens:
        return []
    top = view.positions.range((head, head))
    is_small = len(view.index.snapshot.main.nodes) <= MAX_COUNTED_AT_ONCE
    found = [types.CodeLens(top, await _totals(view) if is_small else None, {"uri": uri})]
    if commands:
        found.append(types.CodeLens(top, types.Command("Show graph", "shapelens.showGraph", arguments=[uri])))
    for given in lenses.inputs(view.index):
        command = types.Command(given.title, "")
        if commands:
            title = f"{given.title} · try another shape"
            command = types.Command(title, "shapelens.tryInput", arguments=[uri, given.name, given.spec])
        line = view.positions.range((given.offset, given.offset))
        if given.tensor.shape:
            sizes = (
                await _sizes(view, given.name) if len(view.index.snapshot.main.nodes) <= MAX_PROVED_AT_ONCE else None
            )
            found.append(types.CodeLens(line, sizes, {"uri": uri, "input": given.name}))
        found.append(types.CodeLens(line, command))
    return found


@feature(types.CODE_LENS_RESOLVE)
async def on_resolve(server: Server, lens: types.CodeLens) -> types.CodeLens:
    if lens.command:
        return lens
    document = server.document(parameter(lens.data, "uri", str))
    if document is None:
        raise Outdated("The document was closed")
    view = await View.of(server, document)
    is_input = isinstance(lens.data, dict) and "input" in lens.data
    command = await (_sizes(view, parameter(lens.data, "input", str)) if is_input else _totals(view))
    return types.CodeLens(lens.range, command, lens.data)


async def _sizes(view: View, name: str) -> types.Command:
    return types.Command(await drain(input_sizes.title(view.index, name), IDLE, view.check), "")


async def _totals(view: View) -> types.Command:
    costs = await view.collect(cost for _, cost in node_costs(view.document.analysis))
    return types.Command(lenses.totals(view.index, costs), "")
