"""The actions that add a starting rule for an unknown operator to `shapelens.yaml`."""

from __future__ import annotations

import os

from lsprotocol import types
from pygls.uris import from_fs_path

from shapelens.config.reader import MAX_CONFIG_BYTES
from shapelens.config.settings import FILENAME, find_config
from shapelens.custom.starter import add_likeness, add_rule, rule_start
from shapelens.graph.diagnostic import Diagnostic
from shapelens.lsp.registry import command
from shapelens.lsp.server import Server
from shapelens.lsp.view import View
from shapelens.text.buffer import Buffer
from shapelens.text.edits import Replacement, apply
from shapelens.text.files import read_text

SHOW_RULE = "shapelens.showRule"


def rule_actions(view: View, diagnostic: Diagnostic) -> list[types.CodeAction]:
    """None for a remote client, whose disk is never read, and where the client could not make the file."""
    server, found = view.server, view.index.node_at(view.index.span(diagnostic.place)[0])
    path = server.path_of(view.document.uri) if view.document.uri.startswith("file:") else None
    if path is None or found is None:
        return []
    node, inputs = found.node, found.inputs
    name = next(iter(view.index.dialect.operator_names(node)), "")
    config = find_config(path)
    can_create = types.ResourceOperationKind.Create in (
        server.capability("workspace.workspace_edit.resource_operations") or ()
    )
    if not name or node.rule or not (config or can_create):
        return []
    draft = server.configs.drafts.get(config or "")
    try:
        text = draft.buffer.text if draft else _saved(config)
    except OSError:
        return []
    uri = draft.uri if draft else from_fs_path(config or os.path.join(_home(server, path), FILENAME))
    if uri is None:
        return []
    title = f"Add a rule for '{name[:80]}' to {'' if config else 'a new '}{FILENAME}"
    likenesses = view.index.dialect.likenesses(node)
    changes = {title + ": keeps its shape" * (likenesses is not None): add_rule(text, name, inputs, len(node.outputs))}
    changes |= {f"{title}: like {op}": add_likeness(text, name, op) for op in likenesses or ()}

    def action(title: str, change: Replacement) -> types.CodeAction:
        edits = server.positions(Buffer(text)).edits([change])
        edit = types.WorkspaceEdit(changes={uri: edits})
        identifier = types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=draft.version if draft else None)
        filled = types.TextDocumentEdit(identifier, edits)
        if config is None:
            edit = types.WorkspaceEdit(document_changes=[types.CreateFile(uri), filled])
        elif draft and server.capability("workspace.workspace_edit.document_changes"):
            edit = types.WorkspaceEdit(document_changes=[filled])
        made = types.CodeAction(title, types.CodeActionKind.QuickFix, edit=edit, data={"safe": False})
        if server.capability("window.show_document.support"):
            new = apply(text, [change])
            start = server.positions(Buffer(new)).range((rule_start(new, name),) * 2).start
            made.command = types.Command("Show the rule", SHOW_RULE, arguments=[uri, start.line, start.character])
        return made

    return [action(title, change) for title, change in changes.items() if change]


@command(SHOW_RULE)
def show_rule(server: Server, uri: str, line: int, character: int) -> None:
    """A client runs it after the edit."""
    at = types.Position(line, character)
    server.window_show_document(types.ShowDocumentParams(uri, take_focus=True, selection=types.Range(at, at)))


def _saved(config: str | None) -> str:
    return read_text(config, MAX_CONFIG_BYTES).removeprefix("\ufeff") if config else ""


def _home(server: Server, path: str) -> str:
    """The innermost workspace folder around a file, or else the file's own folder."""
    roots = [root for root in server.roots() if path.startswith(os.path.join(root, ""))]
    return max(roots, key=len, default=os.path.dirname(path))
