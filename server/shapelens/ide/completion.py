"""The words that may be typed at a cursor."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from shapelens.engine.places import find_mark
from shapelens.engine.site import NamedTensor, Net, Site
from shapelens.graph.dialect import Binding
from shapelens.graph.model import Mark, Node
from shapelens.graph.positions import PositionNaming, index_of
from shapelens.graph.spot import Spot, Word
from shapelens.ide.index import Index, Span
from shapelens.syntax.tree import Place

MAX_TENSORS = 100
MAX_OPERATORS = 250


class Choice(NamedTuple):
    word: Word
    insert: str  # plain text; the word's snippet, if it has one, is better


class Completion(NamedTuple):
    kind: str
    span: Span
    choices: list[Choice]  # the likeliest first
    partial: bool  # more typing may bring other choices
    opening: str  # the quote that the span starts with, if it does


class _Offer(NamedTuple):
    word: Word
    name: str
    port: str | None  # what follows the name; None for a first output, whose port may be left out


def complete(index: Index, offset: int) -> Completion | None:
    found = index.spot_at(offset)
    if found is None:
        return None
    spot, place = found
    span = index.span(place)
    typed = index.document.buffer.slice(span[0], offset)
    opening = typed[0] if typed.startswith(('"', "'")) else ""
    typed = typed.removeprefix(opening).casefold()
    if spot.kind == "tensor" and isinstance(index.dialect.naming, PositionNaming):
        # A minus sign brings the relative indices.
        choices, partial = list(_layers(index, place, is_relative=typed.startswith("-"))), True
    elif spot.kind == "tensor":
        found_tensors, partial = _tensors(index, offset, typed)
        choices = list(_spelt(index, found_tensors, spot, place))
    else:
        words, partial = _operators(index, typed) if spot.kind == "operator" else (list(spot.words), False)
        choices = [Choice(word, spot.quote + word.text + spot.quote) for word in words]
    return Completion(spot.kind, span, choices, partial, opening)


def _operators(index: Index, typed: str) -> tuple[list[Word], bool]:
    dialect = index.dialect
    names = sorted(dialect.operators())
    partial = len(names) > MAX_OPERATORS
    if partial:
        names = [name for name in names if typed in name.casefold()]
    names.sort(key=lambda name: (not name.casefold().startswith(typed), not dialect.has_rule(name)))
    return [Word(name) for name in names[:MAX_OPERATORS]], partial


def _layers(index: Index, place: Place, *, is_relative: bool) -> Iterator[Choice]:
    """Those before the cursor, the nearest first."""
    start = index.document.start(place.block)
    sites = (site for site in index.snapshot.main.in_file_order() if index_of(site.node) is not None)
    earlier = [site for site in sites if site.span[0] < start]
    for back, site in enumerate(reversed(earlier), 1):
        name = site.node.outputs[0]
        shapes = [str(listed.tensor) for listed in site.tensors() if listed.tensor.shape is not None]
        for text in ([str(-back)] if is_relative or back == 1 else []) + ([] if is_relative else [name]):
            yield Choice(Word(text, " ".join([site.node.written_op, *shapes]), f"Layer {name}"), text)


def _spelt(index: Index, offers: list[_Offer], spot: Spot, place: Place) -> Iterator[Choice]:
    text, mark = index.document.text(place.block), Mark("input", 0, place, place)
    is_control = index.dialect.naming.is_control(text, place.start - 1)
    first_port = ":0" if index.dialect.naming.names_nodes and _writes_first_port(index, place) else ""
    if is_control:  # it waits for a node, not for one of its outputs
        offers = list({name: _Offer(word._replace(text=name), name, "") for word, name, _ in offers}.values())
    for word, name, port in offers:
        suffix = first_port if port is None else port
        if edit := index.dialect.spell(name, mark, text):
            yield Choice(word, spot.quote + edit.text + suffix + spot.quote)


def _writes_first_port(index: Index, typed: Place) -> bool:
    """Whether a reference to output 0 says so, as the first one in the file does."""
    for site in index.snapshot.main.sites():
        node = site.node
        if node.ports and node.ports[0] == 0 and site.origin(0) and node.at.block is not typed.block:
            mark = find_mark(index.dialect, node, ("input", 0))
            end = index.span(mark.word)[1] if mark and mark.word else 0
            return index.document.buffer.slice(end, end + 2) == ":0"
    return False


def _tensors(index: Index, offset: int, typed: str) -> tuple[list[_Offer], bool]:
    """Those defined just before the cursor come first."""
    nested = index.item_at(offset)
    own = nested.item if nested else None
    ranked: dict[str, tuple[tuple[bool, int], _Offer]] = {}
    partial = False
    for graph in index.visible(index.graph_at(offset)):
        net = index.net(graph)
        partial = partial or len(net.names) > MAX_TENSORS
        for name in _candidates(index, net, offset, typed):
            site = _writer(index, net, name, offset, own)
            if site is None:
                continue
            distance = offset - index.span(site.node.at.place)[0]
            for listed in site.tensors():
                if index.dialect.naming.names_nodes or listed.name == name:
                    ranked.setdefault(listed.name, ((distance < 0, abs(distance)), _offer(index, listed, name)))
        if index.dialect.records_define:
            for name in islice((name for name in net.recorded_names if typed in name.casefold()), MAX_TENSORS):
                word = Word(name, str(net.records(name)[-1].tensor))
                ranked.setdefault(name, ((False, offset), _Offer(word, name, None)))
    return [offer for _, offer in sorted(ranked.values(), key=lambda pair: pair[0])], partial


def _offer(index: Index, listed: NamedTensor, name: str) -> _Offer:
    node = listed.site.node
    port = None if listed.graph is None else index.dialect.inner_port(node, listed.output)
    text = listed.name if port is None else name + port
    word = Word(text, str(listed.tensor), f"From {node.op}" if node.op else "")
    return _Offer(word, name, text.removeprefix(name) or port)


def _candidates(index: Index, net: Net, offset: int, typed: str) -> list[str]:
    """Every name of a small graph; of a large one those near the cursor, then others that hold what was typed."""
    writers = net.names
    if len(writers) <= MAX_TENSORS:
        return list(writers)
    position = index.document.index_at(offset)
    blocks = index.document.blocks[max(position - MAX_TENSORS // 2, 0) : position + 1]
    items = (item for block in blocks[::-1] for item in index.snapshot.items.get(block, ()))
    near = (name for item in items if isinstance(item, Node) for name in item.outputs if name in writers)
    found: dict[str, None] = {}
    for names in (near, writers):
        found.update(dict.fromkeys(islice((name for name in names if typed in name.casefold()), MAX_TENSORS // 2)))
    return list(found)


def _writer(index: Index, net: Net, name: str, offset: int, own: object) -> Site | None:
    writers = [site for site in net.writers(name) if site.node is not own]
    if index.dialect.binding is Binding.LATEST:
        earlier = (site for site in writers[::-1] if site.node.hoisted or index.span(site.node.at.place)[0] < offset)
        return next(earlier, None)
    return next((site for site in writers if net.resolve(name, site) == site), None)
