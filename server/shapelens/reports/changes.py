"""The tensors whose types or shapes differ between two versions of a graph, causes first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from shapelens.engine.analysis import Analysis
from shapelens.engine.places import node_place
from shapelens.engine.site import NamedTensor
from shapelens.engine.snapshot import Snapshot
from shapelens.reports.data import Json, counted, printable, show_tensor
from shapelens.reports.result import range_json, tensor_json
from shapelens.reports.tables import render_table

Key: TypeAlias = tuple[str | None, str, int]


def changes_json(old: Analysis, new: Analysis) -> list[Json]:
    """A cause is a changed tensor that reads no changed one. Causes come first, each part in the graph's order."""
    before, after = _by_key(old), _by_key(new)
    changed = {
        key: listed for key, listed in after.items() if key in before and _differs(old, before[key], new, listed)
    }
    graphs = {net: number for number, net in enumerate(Snapshot(new).nets())}
    affected = {(listed.site, listed.output) for listed in changed.values()}
    added = [listed for key, listed in after.items() if key not in before]
    # A new node hands on what it reads.
    for listed in sorted(added, key=lambda listed: listed.site.level):
        if not affected.isdisjoint(listed.site.origins()):
            affected.add((listed.site, listed.output))

    def order(key: Key) -> tuple[bool, int, float]:
        listed = changed[key]
        return not affected.isdisjoint(listed.site.origins()), graphs[listed.site.net], listed.site.level

    rows = [
        _change(new, changed[key], "changed", tensor_json(old, before[key].tensor), cause=not order(key)[0])
        for key in sorted(changed, key=order)
    ]
    rows += [_change(new, listed, "added", None) for listed in added]
    for key, listed in before.items():
        if key not in after:
            rows.append(_change(old, listed, "removed", tensor_json(old, listed.tensor)) | {"new": None})
    return rows


def _by_key(analysis: Analysis) -> dict[Key, NamedTensor]:
    """Ids may repeat, as Caffe's layer names do; those are paired in file order."""
    found: dict[Key, NamedTensor] = {}
    seen: dict[tuple[str | None, str], int] = {}
    for listed in Snapshot(analysis).tensors():
        name = listed.graph, listed.id
        seen[name] = seen.get(name, 0) + 1
        found[*name, seen[name]] = listed
    return found


def _differs(old: Analysis, before: NamedTensor, new: Analysis, after: NamedTensor) -> bool:
    was, now = tensor_json(old, before.tensor), tensor_json(new, after.tensor)
    return (was["dtype"], was["shape"]) != (now["dtype"], now["shape"])


def _change(analysis: Analysis, listed: NamedTensor, kind: str, old: Json | None, cause: bool = False) -> Json:
    node = listed.site.node
    return {
        "change": kind,
        "cause": cause,
        "id": listed.id,
        "name": listed.name,
        "node": node.label,
        "op": node.op,
        **({} if listed.graph is None else {"graph": listed.graph}),
        "line": range_json(analysis, node_place(analysis.dialect, node))["start"]["line"],
        "old": old,
        "new": tensor_json(analysis, listed.tensor),
    }


def render_changes(changes: Sequence[Json], new_path: str) -> str:
    if not changes:
        return "No tensor differs.\n"
    causes = [
        printable(f"{new_path}:{change['line']}: {change['op']} '{change['node']}' now gives {_step(change)}") + "\n"
        for change in changes
        if change["cause"]
    ]
    rows = [
        [
            "cause" if change["cause"] else change["change"],
            f"{change['graph']}: {change['name']}" if "graph" in change else change["name"],
            change["op"],
            *(show_tensor(change[side]) if change[side] else "" for side in ("old", "new")),
        ]
        for change in changes
    ]
    changed, added, removed = (sum(c["change"] == kind for c in changes) for kind in ("changed", "added", "removed"))
    tally = f"{counted(changed, 'tensor')} changed, {added:,} added, {removed:,} removed.\n"
    heading = f"First cause: {causes[0]}\n" if causes else ""
    return f"{heading}{render_table([['', 'Tensor', 'Operator', 'Old', 'New'], *rows])}\n{tally}"


def _step(change: Json) -> str:
    return f"{show_tensor(change['new'])}, not {show_tensor(change['old'])}"
