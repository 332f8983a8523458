"""One file's analysis as the JSON from which every report is rendered."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from shapelens.dialects.models import is_model
from shapelens.engine.analysis import Analysis
from shapelens.engine.places import node_place
from shapelens.engine.site import NamedTensor
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Record
from shapelens.ide.origins import origin_at
from shapelens.reports.data import BOM, Json
from shapelens.reports.origins import origin_json
from shapelens.shapes.dims import to_json
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.syntax.tree import Place

if TYPE_CHECKING:
    from shapelens.repair.sizing.spelling import Spelling


def file_json(analysis: Analysis, diagnostics: Iterable[Diagnostic], path: str, tensors: bool = False) -> Json:
    """The analysis must be settled."""
    diagnostics = list(diagnostics)
    result: Json = {
        "path": path,
        "dialect": analysis.dialect.name,
        "diagnostics": [_diagnostic_json(analysis, diagnostic) for diagnostic in diagnostics],
    }
    if analysis.dialect.name:
        result["coverage"] = _coverage_json(analysis)
    if not analysis.dialect.is_checked:
        result["skipped"] = True
    if is_model(path):
        result["binary"] = True
    if usage_errors(analysis, diagnostics):
        result["usage_errors"] = analysis.usage_errors
        result["unused_inputs"] = list(analysis.unbound)
    if tensors:
        from shapelens.repair.sizing.spelling import Spelling

        spelling = Spelling(Snapshot(analysis), wait=True)
        result["tensors"] = [_listed_json(analysis, listed, spelling) for listed in Snapshot(analysis).tensors()]
        result["tensors"] += [_record_json(analysis, *found) for found in Snapshot(analysis).bare_records()]
    return result


def plain_json(analysis: Analysis, path: str, tensors: bool = False) -> Json:
    """Without root causes and fixes, which take a search."""
    return file_json(analysis, (finding.diagnostic for finding in analysis.findings()), path, tensors)


def usage_errors(analysis: Analysis, diagnostics: Iterable[Diagnostic]) -> list[str]:
    """None after a syntax error, which may have swallowed the input that was named."""
    return [] if any(found.code == "syntax-error" for found in diagnostics) else analysis.usage_errors


def ends(analysis: Analysis, place: Place) -> list[tuple[int, int]]:
    """The line and column of a place's start and end, from 1."""
    buffer = analysis.buffer
    found = []
    for line, column in map(buffer.position, analysis.document.span(place)):
        after_mark = line == 0 and column > 0 and buffer.slice(0, 1) == BOM
        found.append((line + 1, column + 1 - after_mark))
    return found


def range_json(analysis: Analysis, place: Place) -> Json:
    start, end = ({"line": line, "column": column} for line, column in ends(analysis, place))
    return {"start": start, "end": end}


def shape_json(shape: Shape | None) -> list[int | str | None] | None:
    return None if shape is None else [to_json(dim) for dim in shape]


def tensor_json(analysis: Analysis, tensor: Tensor) -> Json:
    plain = {"dtype": tensor.dtype, "shape": shape_json(tensor.shape), "layout": tensor.layout}
    return plain | analysis.dialect.json_fields(tensor)


def _coverage_json(analysis: Analysis) -> Json:
    found = Snapshot(analysis).coverage()
    reasons = [
        {
            "kind": reason.kind,
            "tensors": count,
            "message": reason.message,
            "node": reason.site.node.label,
            "range": range_json(analysis, node_place(analysis.dialect, reason.site.node)),
        }
        for reason, count in found.reasons
    ]
    unknown = sum(count for _, count in found.reasons)
    return {"tensors": found.tensors, "unknown": unknown, "unchecked_nodes": found.unchecked_nodes, "reasons": reasons}


def _listed_json(analysis: Analysis, listed: NamedTensor, spelling: Spelling) -> Json:
    node = listed.site.node
    result: Json = {"id": listed.id, "name": listed.name, "node": node.label, "op": node.written_op}
    if listed.graph is not None:
        result["graph"] = listed.graph
    if listed.assumed:
        result["assumed"] = True
    return result | tensor_json(analysis, listed.tensor) | {"shape": spelling.json(listed.tensor.shape)}


def _record_json(analysis: Analysis, graph: str | None, record: Record) -> Json:
    result = {"id": record.name, "name": record.name, "node": record.name, "op": analysis.dialect.record_op}
    if graph is not None:
        result["graph"] = graph
    return result | tensor_json(analysis, record.tensor)


def _marked_json(analysis: Analysis, place: Place) -> Json:
    return {"range": range_json(analysis, place), **origin_json(origin_at(Snapshot(analysis), place))}


def _diagnostic_json(analysis: Analysis, diagnostic: Diagnostic) -> Json:
    return {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "node": diagnostic.node,
        "message": diagnostic.message,
        "label": diagnostic.label,
        **_marked_json(analysis, diagnostic.place),
        "related": [{"message": one.message, **_marked_json(analysis, one.place)} for one in diagnostic.related],
        "fixes": [
            {
                "title": fix.title,
                "safe": fix.safe,
                "edits": [{"range": range_json(analysis, edit.place), "text": edit.text} for edit in fix.edits],
            }
            for fix in diagnostic.fixes
        ],
    }
