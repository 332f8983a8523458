"""Rename."""

from __future__ import annotations

from lsprotocol import types

from shapelens.ide.rename import RenameError, rename, target
from shapelens.lsp.registry import RequestFailed, document_feature
from shapelens.lsp.view import View


@document_feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
async def on_prepare(view: View, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    try:
        found = target(view.index, view.positions.offset(params.position))
    except RenameError as error:
        raise RequestFailed(str(error)) from error
    return types.PrepareRenamePlaceholder(view.positions.range(found[0]), found[1]) if found else None


@document_feature(types.TEXT_DOCUMENT_RENAME)
async def on_rename(view: View, params: types.RenameParams) -> types.WorkspaceEdit:
    try:
        return view.workspace_edit(rename(view.index, view.positions.offset(params.position), params.new_name))
    except RenameError as error:
        raise RequestFailed(str(error)) from error
