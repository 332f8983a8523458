"""Parameters, multiply-adds and activation memory, by node and in total."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from shapelens.engine.analysis import Analysis
from shapelens.ide.costs import Cost, node_costs, show_bytes, show_count, sum_costs
from shapelens.reports.data import Json, counted, show_tensor
from shapelens.reports.result import tensor_json
from shapelens.reports.tables import render_csv, render_table
from shapelens.shapes.dims import to_json

_TITLES = ("Parameters", "Multiply-adds", "Activation bytes")


def summary_json(analysis: Analysis) -> Json:
    """`total` is null where any node's figure is, and `known` adds up the others."""
    nodes, costs = [], []
    for site, cost in node_costs(analysis):
        outputs = [tensor_json(analysis, listed.tensor) for listed in site.tensors()]
        if outputs or any(figure != 0 for figure in cost):
            graph = {"graph": site.net.name} if site.net.graph else {}
            nodes.append(
                {"node": site.node.label, "op": site.node.written_op, **graph, "outputs": outputs, **_figures(cost)}
            )
            costs.append(cost)
    known = sum_costs(Cost(*(0 if figure is None else figure for figure in cost)) for cost in costs)
    return {"nodes": nodes, "total": _figures(sum_costs(costs)), "known": _figures(known)}


def _figures(cost: Cost) -> Json:
    return {key: to_json(figure) for key, figure in zip(Cost._fields, cost, strict=True)}


def render_summary(file: Json) -> str:
    rows = [
        [
            f"{node['graph']}: {node['node']}" if "graph" in node else node["node"],
            node["op"],
            ", ".join(map(show_tensor, node["outputs"][:2])) + ", ..." * (len(node["outputs"]) > 2),
            *(show_exact(node[key]) if node[key] != 0 else "" for key in Cost._fields),
        ]
        for node in file["nodes"]
    ]
    return f"{render_table([['Node', 'Operator', 'Output', *_TITLES], *rows], right=(3, 4, 5))}\n{render_totals(file)}"


def render_totals(file: Json, shorten: Callable[[str], str] = str) -> str:
    """`shorten` is applied to each figure."""
    pairs = zip(_TITLES, Cost._fields, strict=True)
    return render_table([[f"{title}:", _total(file, key, shorten)] for title, key in pairs])


def show_exact(figure: int | str | None) -> str:
    return f"{figure:,}" if isinstance(figure, int) else figure or "unknown"


def _total(file: Json, key: str, shorten: Callable[[str], str]) -> str:
    known, text = file["known"][key], shorten(show_exact(file["known"][key]))
    if isinstance(known, int) and known >= 10_000:
        text += f" ({show_bytes(known) if key == 'activation_bytes' else show_count(known)})"
    unknown = sum(node[key] is None for node in file["nodes"])
    if not unknown:
        return text
    return f"unknown for {counted(unknown, 'node')}" + (f"; the others add up to {text}" if known else "")


def render_summary_csv(file: Json) -> str:
    keys: Sequence[str] = ("graph", "node", "op", *Cost._fields)
    return render_csv([keys, *([node.get(key) for key in keys] for node in file["nodes"])])
