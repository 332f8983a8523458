"""Quick fixes, the inserting and deleting of layers, and the refreshing of recorded shapes."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types

from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.graph.model import Role
from shapelens.ide.index import Span
from shapelens.ide.layer_edits import layer_edits
from shapelens.lsp.publishing import to_lsp
from shapelens.lsp.registry import document_feature
from shapelens.lsp.rule_action import rule_actions
from shapelens.lsp.slices import URGENT, drain
from shapelens.lsp.view import View
from shapelens.repair.records.refresh import has_wrong_record, refresh_all

QUICK_FIX = types.CodeActionKind.QuickFix.value
REFACTOR = types.CodeActionKind.RefactorRewrite.value
SOURCE = "source.refreshShapes"


@document_feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([QUICK_FIX, REFACTOR, SOURCE]))
async def on_actions(view: View, params: types.CodeActionParams) -> list[types.CodeAction]:
    span, only = view.positions.span(params.range), params.context.only
    actions: list[types.CodeAction] = []
    if _is_wanted(QUICK_FIX, only):
        fixes = _quick_fixes(view, await view.document.diagnosed(all_fixes=True), span)
        if _is_on_input(view, span[0]) and has_wrong_record(view.index.snapshot):
            fix = await drain(refresh_all(view.index.snapshot, missing=False), URGENT, view.check)
            if fix:
                fixes = {fix.edits: _action(view, fix, QUICK_FIX), **fixes}
        actions += fixes.values()
    if _is_wanted(REFACTOR, only):
        edits = layer_edits(view.index, span[0])
        actions += [types.CodeAction(title, REFACTOR, edit=view.workspace_edit(made)) for title, made in edits]
    # Editors ask at each move of the cursor, and refreshing reads the whole file.
    is_asked = bool(only) or params.context.trigger_kind == types.CodeActionTriggerKind.Invoked
    if _is_wanted(REFACTOR, only) and _lacks_shape(view, span[0]):
        actions += await _refresh(view, REFACTOR)
    elif is_asked and _is_wanted(SOURCE, only):
        actions += await _refresh(view, SOURCE)
    return actions


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(wanted in ("", kind) or kind.startswith(wanted + ".") for wanted in only)


def _quick_fixes(view: View, diagnostics: Sequence[Diagnostic], span: Span) -> dict[object, types.CodeAction]:
    """Of the diagnostics on the same lines, those that touch the span first."""
    buffer = view.positions.buffer
    lines = buffer.line_start(buffer.position(span[0])[0]), buffer.line_end(buffer.position(span[1])[0])

    def touches(diagnostic: Diagnostic, other: Span) -> bool:
        start, end = view.index.span(diagnostic.place)
        return start <= other[1] and other[0] <= end

    near = sorted((found for found in diagnostics if touches(found, lines)), key=lambda found: not touches(found, span))
    actions: dict[object, types.CodeAction] = {}
    for found in near:
        offers: list[tuple[object, types.CodeAction]] = [(f.edits, _action(view, f, QUICK_FIX)) for f in found.fixes]
        if found.code == "unknown-operator":
            offers += [(offer.title, offer) for offer in rule_actions(view, found)]
        for key, action in offers:
            action.diagnostics = to_lsp(view.server, view.document.uri, view.document.analysis, [found])
            action.is_preferred = bool(action.data and action.data["safe"])
            actions.setdefault(key, action)
    return actions


def _action(view: View, fix: Fix, kind: str) -> types.CodeAction:
    edit = view.workspace_edit(map(view.index.document.replacement, fix.edits))
    return types.CodeAction(fix.title, kind, edit=edit, data={"safe": fix.safe})


def _is_on_input(view: View, offset: int) -> bool:
    found = view.index.node_at(offset)
    return found is not None and found.node.role is Role.INPUT


def _lacks_shape(view: View, offset: int) -> bool:
    """Whether a record of the node at an offset could state a shape and does not."""
    found = view.index.node_at(offset)
    if found is None:
        return False
    known = [output for output, tensor in enumerate(found.outputs) if tensor.shape is not None]
    return any(record.tensor.shape is None for output in known for record in found.records(output))


async def _refresh(view: View, kind: str) -> list[types.CodeAction]:
    fix = await drain(refresh_all(view.index.snapshot), URGENT, view.check)
    if fix and kind == SOURCE:
        fix = fix._replace(title="Refresh recorded shapes")
    return [_action(view, fix, kind)] if fix else []
