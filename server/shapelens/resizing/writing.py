"""The text edits for a way through a graph, and the words for them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from shapelens.engine.site import Site
from shapelens.graph.flows import (
    Change,
    Entry,
    Flows,
    Measure,
    NewList,
    Offset,
    Product,
    Regrouped,
    Repeat,
    Sliced,
    Swap,
)
from shapelens.resizing.factors import Refusal, quotient
from shapelens.resizing.regrouping import spelt
from shapelens.resizing.search import Step
from shapelens.shapes.dims import Dim, Expr, evaluate, floordiv, is_known, show, symbols
from shapelens.shapes.slicing import END
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.syntax.tree import Edit


class Changed(NamedTuple):
    site: Site
    words: str
    edits: Sequence[Edit]


def bound(shape: Shape | None, numbers: Mapping[str, Dim]) -> Shape:
    return tuple(evaluate(dim, numbers) if symbols(dim) & numbers.keys() else dim for dim in shape or ())


def rewritten(steps: Sequence[Step], flows: Flows, numbers: Mapping[str, Dim]) -> Iterator[Changed]:
    """Raises Refusal for a change that the format cannot say."""
    measures: dict[Dim, Measure] = {}
    for step in steps:
        site, way = step.scene.site, step.ways[0]
        for size, divisor in way.parts:
            if known := measures.get(size):
                measures.setdefault(floordiv(size, divisor), known._replace(divisor=known.divisor * divisor))
        changes = [change._replace(dims=_dims(step, change, numbers)) for change in way.changes]
        if changes and not _is_written(step, changes):
            entries = [[_entry(step, dim, measures) for dim in change.dims] for change in changes]
            words = "; ".join(dict.fromkeys(_words(step, change) for change in changes))
            edits = flows.write(site, list(zip(changes, entries, strict=True)))
            if edits is None:
                raise step.scene.refuse(f"needs a change that this file cannot state: {words}")
            yield Changed(site, words, edits)
        for index, y in enumerate(step.outputs):
            for axis, dim in enumerate(bound(y.tensor.shape, numbers)):
                if isinstance(dim, Expr) and (name := site.dialect.tensor_name(site.node, index)):
                    measures.setdefault(dim, Measure(name, axis))


def _dims(step: Step, change: Change, numbers: Mapping[str, Dim]) -> Shape:
    dims = bound(change.dims, numbers)
    if isinstance(change, Swap):
        return spelt(Regrouped(), (), dims)
    if isinstance(step.flow, Regrouped):
        swapped = len(step.ways[0].changes) > 1
        return spelt(step.flow, () if swapped else bound(step.scene.moved(0).tensor.shape, numbers), dims)
    return dims


def _is_written(step: Step, changes: Sequence[Change]) -> bool:
    """A target may come out as it stands, where its rule could not simplify what the -1 gives."""
    flow = step.flow
    if not isinstance(flow, Regrouped) or flow.operand is None or len(changes) > 1:
        return False
    return changes[0].dims == flow.written == step.scene.listed(flow.operand, flow.written)


def _entry(step: Step, dim: Dim, measures: Mapping[Dim, Measure]) -> Entry:
    """A size as a number times dims of earlier tensors."""
    rest, found = dim, []
    for size in [dim, *measures] if dim in measures else measures if isinstance(dim, Expr) else ():
        while isinstance(rest, Expr) and (smaller := quotient(rest, size)) is not None:
            rest = smaller
            found.append(measures[size])
    if not isinstance(rest, int):
        raise step.scene.refuse(f"needs the size {show(dim)}, which no earlier tensor has")
    return Product(rest, tuple(found)) if found else rest


def _words(step: Step, change: Change) -> str:
    names, flow = step.scene.site.references(), step.flow
    if isinstance(change, Repeat):
        return f"repeats '{names[change.input]}' for each sample"
    if isinstance(change, Offset):
        return f"gives '{names[1]}' a row for each sample"
    if not isinstance(change, NewList):
        return f"transposes the batch in '{names[0]}'"
    if isinstance(flow, Sliced):
        return f"ends {show_shape(flow.ends)} -> {show_shape(change.dims)}".replace(str(END), "end")
    return f"{show_shape(getattr(flow, 'written', None))} -> {show_shape(change.dims)}"


def recorded(site: Site, output: int, shape: Shape, gone: frozenset[str]) -> Iterator[Edit]:
    """Brings an output's records up to date. A record keeps its own name for a free dim, unless that is `gone`."""
    for record in site.records(output):
        old = record.tensor.shape
        if old is None or len(old) != len(shape):
            continue
        dims = tuple(
            new if is_known(new) and (isinstance(was, int) or isinstance(new, int) or symbols(was) & gone) else was
            for was, new in zip(old, shape, strict=True)
        )
        if dims != old:
            edits = site.dialect.refresh(record, record.tensor._replace(shape=dims), site.text(record.at.block))
            if edits is None:
                raise Refusal(site, f"The record of '{record.name}' cannot state {show_shape(dims)}")
            yield from edits
