"""What a binary model takes, gives, requires and holds. Its weights stay in the file."""

from __future__ import annotations

import json
import os
from functools import lru_cache
from typing import Any

from shapelens.config.options import Options
from shapelens.engine.analysis import Analysis
from shapelens.engine.site import Site
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.files import tensor_data
from shapelens.graph.model import Role
from shapelens.repair.trial import finish
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.sources.opening import read_graph
from shapelens.text.files import cause

_Stamp = tuple[int, int, int]


def about_model(kind: str, path: str, detail: str) -> Any:
    status = os.stat(path)
    return _answer(kind, path, detail, (status.st_mtime_ns, status.st_size, status.st_ino))


@lru_cache(maxsize=4096)
def _answer(kind: str, path: str, detail: str, stamp: _Stamp) -> Any:
    try:
        snapshot = _analysed(path, stamp)
    except OSError as error:
        return {"error": cause(error)} if kind == "model" else None
    if kind == "refusal":
        return _refusal(snapshot, json.loads(detail))
    return _digest(snapshot) if kind == "model" else _weights(snapshot)


@lru_cache(maxsize=2)
def _analysed(path: str, stamp: _Stamp) -> Snapshot:
    return Snapshot(Analysis(read_graph(path), path, Options(ignore_declared=True)).settle())


def _digest(snapshot: Snapshot) -> dict[str, Any]:
    net = snapshot.main
    sites, needed = list(net.in_file_order()), net.named_inputs()
    inputs = [
        _entry(name, site.output(output), None, name not in needed)
        for site in sites
        if site.node.role is Role.INPUT
        for output, name in enumerate(site.node.outputs)
    ]
    outputs = [row for site in sites if site.node.role is Role.OUTPUT for row in _results(site)]
    return {"inputs": inputs, "outputs": outputs, "ir_version": snapshot.fact("ir_version")}


def _results(site: Site) -> list[list[Any]]:
    rows = []
    for name, origin in zip(site.node.inputs, site.origins(), strict=False):
        records = site.net.records(name)
        own = [record for record in records if record.at.block is site.node.at.block] or records
        inferred = origin.site.certain.output(origin.output) if origin else UNKNOWN
        before = list(origin.site.upstream(len(site.net.nodes))) if origin else []
        if any(_is_narrowed(one, name) for one in before):
            inferred = Tensor(inferred.dtype, inner=inferred.inner)
        rows.append(_entry(name, inferred, own[-1].tensor if own else None, False, all(map(_is_evident, before))))
    return rows


def _is_narrowed(site: Site, result: str) -> bool:
    """Whether a record on the way to a result states a size that is not inferred. A runtime may go on from that."""
    return any(
        isinstance(stated, int) and stated != site.output(output).dim(axis)
        for output, name in enumerate(site.node.outputs)
        if name != result and site.node.role is Role.OPERATOR
        for record in site.net.records(name)
        for axis, stated in enumerate(record.tensor.shape or ())
    )


def _is_evident(site: Site) -> bool:
    """Runtimes often lose computed values, the results of bodies, and a size that is cut from an open dim."""
    computes = site.node.inputs and any(output.value is not None for output in site.outputs)
    most = max((_open_dims(x) for x in site.inputs if x), default=0)
    return not (computes or site.bodies or site.faults or any(_open_dims(y) < most for y in site.outputs))


def _open_dims(tensor: Tensor) -> int:
    return sum(not isinstance(dim, int) for dim in tensor.shape or ())


def _entry(name: str, tensor: Tensor, declared: Tensor | None, has_default: bool, is_evident: bool = True) -> list[Any]:
    is_tensor = (declared or tensor).inner is None
    return [name, tensor_data(tensor), tensor_data(declared) if declared else None, has_default, is_tensor, is_evident]


def _weights(snapshot: Snapshot) -> dict[str, Any]:
    constants = (site for site in snapshot.main.in_file_order() if site.node.role is Role.CONSTANT)
    return {site.node.label: list(map(tensor_data, site.outputs)) for site in constants}


def _refusal(snapshot: Snapshot, given: dict[str, list[int | None]]) -> dict[str, Any] | None:
    from shapelens.sizes.cache import proof_of
    from shapelens.sizes.inputs import symbol_name

    proof = finish(proof_of(snapshot))
    sizes: dict[str, int] = {}
    axes: list[tuple[str, str, int]] = []
    for name, shape in proof.inputs.items():
        for axis, (dim, size) in enumerate(zip(shape, given.get(name, ()), strict=False)):
            if size is not None and (symbol := symbol_name(dim)):
                sizes[symbol] = size if sizes.get(symbol, size) == size else 0
                axes.append((symbol, name, axis))
    # A runtime does not hold two dims of one name to one size, so a name that is given two decides nothing.
    broken = proof.broken_by({symbol: size for symbol, size in sizes.items() if size})
    if broken is None:
        return None
    about = [[name, axis] for symbol, name, axis in axes if symbol in broken.names]
    return {"node": broken.node.label, "words": broken.words, "axes": about}
