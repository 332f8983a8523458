"""The actions that add a starting rule for an unknown operator to `shapelens.yaml`."""

from __future__ import annotations

import os

from lsprotocol import types
from pygls.uris import from_fs_path

from shapelens.config.reader import MAX_CONFIG_BYTES
from shapelens.config.settings import FILENAME, find_config
from shapelens.custom.starter import add_likeness, add_rule
from shapelens.graph.diagnostic import Diagnostic
from shapelens.lsp.server import Server
from shapelens.lsp.view import View
from shapelens.text.buffer import Buffer
from shapelens.text.edits import Replacement
from shapelens.text.files import read_text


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
    try:
        text = read_text(config, MAX_CONFIG_BYTES).removeprefix("\ufeff") if config else ""
    except OSError:
        return []
    uri = from_fs_path(config or os.path.join(_home(server, path), FILENAME))
    if uri is None:
        return []
    title = f"Add a rule for '{name[:80]}' to {'' if config else 'a new '}{FILENAME}"
    likenesses = view.index.dialect.likenesses(node)
    changes = {title + ": keeps its shape" * (likenesses is not None): add_rule(text, name, inputs, len(node.outputs))}
    changes |= {f"{title}: like {op}": add_likeness(text, name, op) for op in likenesses or ()}

    def action(title: str, change: Replacement) -> types.CodeAction:
        edits = server.positions(Buffer(text)).edits([change])
        edit = types.WorkspaceEdit(changes={uri: edits})
        if config is None:
            filled = types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri=uri), edits)
            edit = types.WorkspaceEdit(document_changes=[types.CreateFile(uri), filled])
        return types.CodeAction(title, types.CodeActionKind.QuickFix, edit=edit, data={"safe": False})

    return [action(title, change) for title, change in changes.items() if change]


def _home(server: Server, path: str) -> str:
    """The innermost workspace folder around a file, or else the file's own folder."""
    roots = [root for root in server.roots() if path.startswith(os.path.join(root, ""))]
    return max(roots, key=len, default=os.path.dirname(path))
