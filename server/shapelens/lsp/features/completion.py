"""Completion. An operator's documentation comes when its item is selected."""

from __future__ import annotations

from typing import Any

from lsprotocol import types

from shapelens.engine.snapshot import Snapshot
from shapelens.ide.completion import Choice, Completion, complete
from shapelens.lsp import wire
from shapelens.lsp.registry import document_feature, feature
from shapelens.lsp.server import Server
from shapelens.lsp.view import View, content, markup_for

_KINDS = {
    "field": types.CompletionItemKind.Field,
    "value": types.CompletionItemKind.EnumMember,
    "attribute": types.CompletionItemKind.Property,
    "operator": types.CompletionItemKind.Function,
    "tensor": types.CompletionItemKind.Variable,
}
_ITEM = "text_document.completion.completion_item"
_OPTIONS = types.CompletionOptions(trigger_characters=['"', "("], resolve_provider=True)


@document_feature(types.TEXT_DOCUMENT_COMPLETION, _OPTIONS)
async def on_completion(view: View, params: types.CompletionParams) -> dict[str, Any]:
    found = complete(view.index, view.positions.offset(params.position))
    # A closing quote is a trigger too, but asks for no field.
    if found is None or (found.kind == "field" and params.context and params.context.trigger_character):
        return {"isIncomplete": False, "items": []}
    where = wire.converter().unstructure(view.positions.range(found.span))
    snippets = bool(view.server.capability(f"{_ITEM}.snippet_support"))
    items = [_item(found, choice, where, snippets, view.document.uri) for choice in found.choices]
    return {"isIncomplete": found.partial, "items": [item | {"sortText": f"{n:04}"} for n, item in enumerate(items)]}


def _item(found: Completion, choice: Choice, where: Any, snippets: bool, uri: str) -> dict[str, Any]:
    """As JSON, since hundreds of typed items would take longer to convert than to find."""
    word = choice.word
    snippet = word.snippet if snippets else None
    item = {
        "label": word.text,
        "kind": _KINDS[found.kind].value,
        "detail": word.detail,
        "documentation": word.doc,
        "filterText": found.opening and found.opening + word.text,
        "textEdit": {"range": where, "newText": snippet or choice.insert},
        "insertTextFormat": snippet and types.InsertTextFormat.Snippet.value,
        "data": {"uri": uri} if found.kind == "operator" else None,
    }
    return {key: value for key, value in item.items() if value}


@feature(types.COMPLETION_ITEM_RESOLVE)
async def on_resolve(server: Server, item: types.CompletionItem) -> types.CompletionItem:
    document = server.document(str(item.data.get("uri"))) if isinstance(item.data, dict) else None
    if document:
        await document.settle()
        if word := document.analysis.dialect.document(item.label, Snapshot(document.analysis)):
            markup = markup_for(server, f"{_ITEM}.documentation_format")
            item.detail, item.documentation = word.detail or None, content(markup, markup.prose(word.doc))
    return item
