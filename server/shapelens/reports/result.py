"""One file's analysis as the JSON from which every report is rendered."""

from __future__ import annotations

from collections.abc import Iterable

from shapelens.dialects.models import is_model
from shapelens.engine import listing
from shapelens.engine.analysis import Analysis
from shapelens.engine.coverage import coverage
from shapelens.engine.places import node_place
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Record
from shapelens.reports.data import BOM, Json
from shapelens.shapes.dims import to_json
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.syntax.tree import Place


def file_json(analysis: Analysis, diagnostics: Iterable[Diagnostic], path: str, tensors: bool = False) -> Json:
    """The analysis must be settled."""
    result: Json = {
        "path": path,
        "dialect": analysis.dialect.name,
        "diagnostics": [_diagnostic_json(analysis, diagnostic) for diagnostic in diagnostics],
    }
    if analysis.dialect.name:
        result["coverage"] = _coverage_json(analysis)
    if is_model(path):
        result["binary"] = True
    # A syntax error may have swallowed the input that was named.
    if analysis.usage_errors and not any(found["code"] == "syntax-error" for found in result["diagnostics"]):
        bound = analysis.environment.overrides.values()
        result["usage_errors"] = analysis.usage_errors
        result["unused_inputs"] = [str(given) for given in analysis.options.inputs if given not in bound]
    if tensors:
        result["tensors"] = [_listed_json(analysis, listed) for listed in listing.tensors(analysis)]
        result["tensors"] += [_record_json(analysis, *found) for found in listing.bare_records(analysis)]
    return result


def plain_json(analysis: Analysis, path: str, tensors: bool = False) -> Json:
    """Without root causes and fixes, which take a search."""
    return file_json(analysis, (finding.diagnostic for finding in analysis.findings()), path, tensors)


def range_json(analysis: Analysis, place: Place) -> Json:
    buffer = analysis.buffer

    def position(offset: int) -> Json:
        line, column = buffer.position(offset)
        if line == 0 and column and buffer.slice(0, 1) == BOM:
            column -= 1
        return {"line": line + 1, "column": column + 1}

    start, end = analysis.document.span(place)
    return {"start": position(start), "end": position(end)}


def shape_json(shape: Shape | None) -> list[int | str | None] | None:
    return None if shape is None else [to_json(dim) for dim in shape]


def tensor_json(analysis: Analysis, tensor: Tensor) -> Json:
    plain = {"dtype": tensor.dtype, "shape": shape_json(tensor.shape), "layout": tensor.layout}
    return plain | analysis.dialect.json_fields(tensor)


def _coverage_json(analysis: Analysis) -> Json:
    found = coverage(analysis)
    reasons = [
        {
            "kind": reason.kind,
            "tensors": count,
            "message": reason.message,
            "node": reason.cell.node.label,
            "range": range_json(analysis, node_place(analysis.dialect, reason.cell.node)),
        }
        for reason, count in found.reasons
    ]
    unknown = sum(count for _, count in found.reasons)
    return {"tensors": found.tensors, "unknown": unknown, "unchecked_nodes": found.unchecked_nodes, "reasons": reasons}


def _listed_json(analysis: Analysis, listed: listing.Listed) -> Json:
    node = listed.cell.node
    result = {"id": listed.id, "name": listed.name, "node": node.label, "op": node.written_op}
    if listed.graph is not None:
        result["graph"] = listed.graph
    return result | tensor_json(analysis, listed.tensor)


def _record_json(analysis: Analysis, graph: str | None, record: Record) -> Json:
    result = {"id": record.name, "name": record.name, "node": record.name, "op": analysis.dialect.record_op}
    if graph is not None:
        result["graph"] = graph
    return result | tensor_json(analysis, record.tensor)


def _diagnostic_json(analysis: Analysis, diagnostic: Diagnostic) -> Json:
    return {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "node": diagnostic.node,
        "message": diagnostic.message,
        "label": diagnostic.label,
        "range": range_json(analysis, diagnostic.place),
        "related": [
            {"message": related.message, "range": range_json(analysis, related.place)} for related in diagnostic.related
        ],
        "fixes": [
            {
                "title": fix.title,
                "safe": fix.safe,
                "edits": [{"range": range_json(analysis, edit.place), "text": edit.text} for edit in fix.edits],
            }
            for fix in diagnostic.fixes
        ],
    }
