"""The failing nodes of a graph, with the keys of Ascend GE's `ge_check_op.json`."""

from __future__ import annotations

import json
from collections.abc import Iterable

from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.reports.data import Json
from shapelens.reports.result import range_json, tensor_json
from shapelens.shapes.tensor import Tensor


def failures_json(analysis: Analysis, path: str) -> list[Json]:
    errors = (finding for finding in Snapshot(analysis).findings() if finding.diagnostic.severity == "error")
    return [_failure(analysis, finding, path) for finding in errors]


def render_failures(failures: Iterable[Json]) -> str:
    return json.dumps({"session_id": 0, "graph_id": 0, "op": list(failures)}, indent=4, sort_keys=True) + "\n"


def _failure(analysis: Analysis, finding: Finding, path: str) -> Json:
    diagnostic, site = finding.diagnostic, finding.site
    failure: Json = {
        "error_type": "paser_error",  # as GE spells it
        "graph": None,
        "name": diagnostic.node,
        "type": None,
        "reason": diagnostic.message,
        "code": diagnostic.code,
        "file": path,
        "line": range_json(analysis, diagnostic.place)["start"]["line"],
    }
    if site is None:
        return failure
    graph = site.net.graph
    failure |= {
        "error_type": "infer_shape_error",
        "graph": graph.name if graph else "main",
        "type": site.node.written_op,
    }
    for index, tensor in enumerate(site.certain.received[: len(site.node.inputs)]):
        if tensor is not None:
            failure[f"input{index}"] = _desc(analysis, tensor)
    return failure | {f"output{listed.output}": _desc(analysis, listed.tensor) for listed in site.tensors()}


def _desc(analysis: Analysis, tensor: Tensor) -> Json:
    shown = tensor_json(analysis, tensor)
    return {"data_type": shown["dtype"], "layout": shown["layout"], "shape": shown["shape"]}
