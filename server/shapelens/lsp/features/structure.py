"""The outline, folding ranges and selection ranges."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from lsprotocol import types

from shapelens.ide.folding import folds
from shapelens.ide.outline import Symbol, outline
from shapelens.ide.selection import selections
from shapelens.lsp.registry import document_feature
from shapelens.lsp.view import View

_KINDS = {
    "operator": types.SymbolKind.Function,
    "input": types.SymbolKind.Variable,
    "constant": types.SymbolKind.Constant,
    "output": types.SymbolKind.Interface,
    "graph": types.SymbolKind.Namespace,
}


@document_feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def on_symbols(view: View, params: types.DocumentSymbolParams) -> list[Any]:
    if view.server.capability("text_document.document_symbol.hierarchical_document_symbol_support"):
        return await view.collect_json(_nested(view, symbol) for symbol in outline(view.index))
    return await view.collect_json(flat for symbol in outline(view.index) for flat in _flat(view, symbol, None))


def _nested(view: View, symbol: Symbol) -> types.DocumentSymbol:
    ranges = view.positions.range(symbol.span), view.positions.range(symbol.head)
    children = [_nested(view, child) for child in symbol.children]
    return types.DocumentSymbol(symbol.name, _KINDS[symbol.kind], *ranges, symbol.detail, children=children or None)


def _flat(view: View, symbol: Symbol, container: str | None) -> Iterator[types.SymbolInformation]:
    location = types.Location(view.document.uri, view.positions.range(symbol.span))
    yield types.SymbolInformation(location, symbol.name, _KINDS[symbol.kind], container_name=container)
    for child in symbol.children:
        yield from _flat(view, child, symbol.name)


@document_feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
async def on_folding(view: View, params: types.FoldingRangeParams) -> list[Any]:
    found = islice(folds(view.index), view.server.capability("text_document.folding_range.range_limit"))
    return await view.collect_json(types.FoldingRange(first, last) for first, last in found)


@document_feature(types.TEXT_DOCUMENT_SELECTION_RANGE)
async def on_selection(view: View, params: types.SelectionRangeParams) -> list[Any]:
    return await view.collect_json(_selection(view, position) for position in params.positions)


def _selection(view: View, position: types.Position) -> types.SelectionRange | None:
    chain = None
    for span in reversed(selections(view.index, view.positions.offset(position))):
        chain = types.SelectionRange(view.positions.range(span), chain)
    return chain
