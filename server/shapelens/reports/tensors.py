"""The tensors of files, as a table or as CSV."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from shapelens.reports.data import Json, printable, show_shape, show_tensor
from shapelens.reports.tables import render_csv, render_table


def render_tensor_tables(files: Sequence[Json]) -> str:
    """One table for each graph, under a title where there are several."""
    tables = []
    for file in files:
        for graph, tensors in groupby(file["tensors"], key=lambda tensor: tensor.get("graph")):
            title = [file["path"]] * (len(files) > 1) + [f"graph '{graph}'"] * (graph is not None)
            heading = f"{printable(', '.join(title))}\n" if title else ""
            tables.append(heading + _table(list(tensors)))
    return "\n".join(tables)


def _table(tensors: list[Json]) -> str:
    columns = {
        "Tensor": [tensor["name"] for tensor in tensors],
        "Node": [tensor["node"] for tensor in tensors],
        "Operator": [tensor["op"] for tensor in tensors],
        "Shape": [show_tensor(tensor) + " assumed" * ("assumed" in tensor) for tensor in tensors],
        "Layout": [tensor["layout"] or "" for tensor in tensors],
        "Strides": [show_shape(tensor["strides"]) if tensor.get("strides") else "" for tensor in tensors],
    }
    if columns["Node"] == columns["Tensor"]:
        del columns["Node"]
    return render_table(list(zip(*([title, *cells] for title, cells in columns.items() if any(cells)), strict=True)))


def render_tensor_csv(files: Sequence[Json]) -> str:
    keys = ("graph", "id", "name", "node", "op", "dtype")
    rows = (
        (file["path"], *map(tensor.get, keys), _shape(tensor), tensor["layout"])
        for file in files
        for tensor in file["tensors"]
    )
    return render_csv([("path", *keys, "shape", "layout"), *rows])


def _shape(tensor: Json) -> str | None:
    return None if tensor["shape"] is None else show_shape(tensor["shape"])
