"""The sizes that a graph accepts for its inputs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from shapelens.engine.analysis import Analysis
from shapelens.engine.places import node_place
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.model import Node
from shapelens.repair.sizing.accepted import accepted, accepted_if_changed, sized_inputs, verified_examples
from shapelens.repair.sizing.axes import AxisSizes, axis_sizes
from shapelens.repair.trial import finish
from shapelens.reports.data import Json, printable, show_shape, show_tensor
from shapelens.reports.result import range_json, shape_json, tensor_json
from shapelens.sizes.proof import Condition


def sizes_json(analysis: Analysis, limit: int | None) -> Json:
    snapshot = Snapshot(analysis)
    found, changed = finish(accepted(snapshot)), finish(accepted_if_changed(snapshot))
    sized, loosest = finish(sized_inputs(snapshot)), changed or found
    axes = axis_sizes(loosest, sized, limit)

    def at(node: Node) -> Json:
        return {"node": node.label, "range": range_json(analysis, node_place(analysis.dialect, node))}

    def listed(conditions: Iterable[Condition]) -> list[Json]:
        return [{"condition": c.expression, "words": c.words, **at(c.node)} for c in conditions]

    inputs = [
        {"name": name, **tensor_json(analysis, one.tensor), "symbols": shape_json(loosest.proof.inputs[name])}
        | {"axes": list(map(_axis_json, axes[name]))}
        for name, one in sized.items()
    ]
    examples = finish(verified_examples(snapshot, found))
    result: Json = {
        "inputs": inputs,
        "requirements": listed(found.proof.conditions),
        "complete": found.proof.complete,
        "gaps": [{"message": gap.message, **at(gap.node)} for gap in found.proof.gaps],
        "trained_weights": listed(found.for_weights),
        "examples": [{name: shape_json(shape) for name, shape in shapes.items()} for shapes in examples],
    }
    if found.proof.clash:
        result["refused_by"] = at(found.proof.clash.node)
    if changed:
        result["fixed_dims"] = {
            "requirements": listed(c for c in changed.proof.conditions if c.names & changed.present.keys()),
            "trained_weights": listed(changed.for_weights),
            "complete": changed.proof.complete,
        }
    return result


def _axis_json(axis: AxisSizes) -> Json:
    tried = {"first": axis.tried[0], "last": axis.tried[-1]}
    return {"axis": axis.axis, "name": axis.word, "rule": axis.rule, "tried": tried, "sizes": list(axis.sizes)}


def render_sizes(file: Json) -> str:
    if not file["inputs"]:
        return "The graph has no input with a known rank; give one with --input.\n"
    heads = [
        f"{one['name']}: {show_tensor(one)}" + f" as {show_shape(one['symbols'])}" * (one["symbols"] != one["shape"])
        for one in file["inputs"]
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in (heads, *_sections(file)) if lines) + "\n"


def _sections(file: Json) -> Iterator[list[str]]:
    def placed(marked: Json) -> str:
        return f"'{marked['node']}'" + f", line {marked['range']['start']['line']}" * (not file.get("binary"))

    def section(title: str, conditions: Sequence[Json]) -> list[str]:
        return [title, *(f"  {one['words']} ({placed(one)})" for one in conditions)] if conditions else []

    if "refused_by" in file:
        yield section("Up to the node that refuses every size:", file["requirements"])
        yield [f"No size works ({placed(file['refused_by'])}). `shapelens check` tells why."]
        return
    nothing = "Every size works." if file["complete"] else "No requirement was found."
    yield section("Requirements:", file["requirements"]) or [nothing]
    yield section("Trained weights fit only if:", file["trained_weights"])
    if file["examples"]:
        shown = (", ".join(f"{name} {show_shape(shape)}" for name, shape in one.items()) for one in file["examples"])
        title = "Verified examples:" if file["complete"] else "Examples at which no error is found:"
        yield [title, *(f"  {line}" for line in shown)]
    if fixed := file.get("fixed_dims"):
        title = "If the fixed dims are changed" + ", at least" * (not fixed["complete"])
        yield section(f"{title}:", fixed["requirements"])
        yield section("Trained weights then fit only if:", fixed["trained_weights"])
    if file["gaps"]:
        yield ["Not followed, so the graph may need more:", *(f"  {gap['message']}" for gap in file["gaps"])]
