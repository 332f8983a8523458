"""The sizes that a graph accepts for each of its inputs."""

from __future__ import annotations

from shapelens.engine.analysis import Analysis
from shapelens.engine.places import node_place
from shapelens.engine.snapshot import Snapshot
from shapelens.repair.sizes import Accepted, accepted, sized_inputs
from shapelens.repair.trial import finish
from shapelens.reports.data import Json, printable, show_tensor
from shapelens.reports.result import range_json, tensor_json
from shapelens.sizes.inputs import all_free, inputs_of, is_free, shapes_of
from shapelens.sizes.proof import prove


def sizes_json(analysis: Analysis, limit: int | None) -> Json:
    inputs, snapshot = [], Snapshot(analysis)
    for name, site, output in sized_inputs(snapshot):
        axes = [_axis_json(axis) for axis in finish(accepted(snapshot, site, output, limit=limit, budget=2000))]
        inputs.append({"name": name, **tensor_json(analysis, site.outputs[output]), "axes": axes})
    tensors = inputs_of(snapshot)
    proof = finish(prove(snapshot, shapes_of(tensors) if is_free(tensors) else all_free(tensors)))
    requirements = [
        {
            "condition": condition.expression,
            "node": condition.node.label,
            "range": range_json(analysis, node_place(analysis.dialect, condition.node)),
        }
        for condition in proof.conditions
    ]
    return {"inputs": inputs, "requirements": requirements, "complete": proof.complete}


def _axis_json(axis: Accepted) -> Json:
    tried = {"first": axis.tried[0], "last": axis.tried[-1]}
    return {"axis": axis.axis, "name": axis.word, "rule": axis.rule, "tried": tried, "sizes": list(axis.sizes)}


def render_sizes(file: Json) -> str:
    lines = []
    for given in file["inputs"]:
        lines.append(printable(f"{given['name']}: {show_tensor(given)}"))
        for axis in given["axes"]:
            lines.append(
                f"  {axis['name']}: {axis['rule']} (tried {axis['tried']['first']} to {axis['tried']['last']})"
            )
    return "\n".join(lines or ["The graph has no input with a known rank; give one with --input."]) + "\n"
