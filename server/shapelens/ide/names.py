"""Which tensor a mark names, and where else that name is written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from typing import NamedTuple

from shapelens.engine.site import Port
from shapelens.graph.model import Fact, Graph, Node, Record
from shapelens.graph.nesting import graphs_of
from shapelens.ide.index import Index, Marked
from shapelens.syntax.tree import Block

MAX_NEAR = 100  # blocks


class Use(NamedTuple):
    """One writing of a tensor's name. Where references go by port, that is the name of its node."""

    marked: Marked
    name: str
    graph: Graph | None  # the one in which the name is looked up
    writes: bool = False
    port: int = 0


def use_of(index: Index, marked: Marked) -> Use | None:
    (item, graph), (kind, key) = marked.nested, marked.mark[:2]
    if kind == "mention" and isinstance(key, str) and key:
        return Use(marked, key, next(iter(graphs_of(item)), graph) if isinstance(item, Fact) else graph)
    if not isinstance(item, Node):
        return None
    if defined := index.dialect.naming.defined(item, marked.mark):
        return Use(marked, defined[0], graph, True, defined[1])
    if kind != "input" or not isinstance(key, int):
        return None
    names = (*item.inputs, *item.controls)
    if key >= len(names) or not names[key]:
        return None
    port = 0 if item.ports is None else item.ports[key] if key < len(item.ports) else -1
    return Use(marked, names[key], graph, False, port)


def use_at(index: Index, offset: int) -> Use | None:
    uses = [use for marked in index.marks_at(offset) if (use := use_of(index, marked))]
    return min(uses, key=lambda use: use.marked.mark.word is None, default=None)


def source(index: Index, use: Use) -> Port | None:
    """The node and the output that a use stands for. The output is negative for a control dependency."""
    site = index.site(use.marked.nested)
    found = site if use.writes else index.producer(use.graph, use.name, site)
    return Port(found, index.dialect.naming.output_meant(found.node, use.name, use.port)) if found else None


def records(index: Index, use: Use) -> list[Record]:
    return [record for graph in index.visible(use.graph) for record in index.net(graph).records(use.name)]


def linked_blocks(index: Index, use: Use) -> set[Block]:
    """The blocks of a name's producers, consumers and records."""
    net = index.net(index.owner(use.graph, use.name))
    writers = net.writers(use.name)
    sites = [*writers, *(user for site in writers for user in site.dependents()), *net.unbound_readers(use.name)]
    items = [use.marked.nested.item, *(site.node for site in sites), *records(index, use)]
    return {item.at.block for item in items}


def blocks_with(index: Index, name: str) -> set[Block]:
    """The blocks whose text holds a name. That finds what is not wired: mentions, and nodes of another phase."""
    document, text = index.document, index.document.buffer.text
    pattern = re.compile(rf"{re.escape(name)}(?=(\w)?)")
    found, position = set(), 0
    while match := pattern.search(text, position):
        position = match.end()
        block = document.blocks[document.index_at(match.start())]
        is_word = not (match[1] or text[match.start() - 1 : match.start()].isalnum())
        # A fact may hold serialised names, between bytes that look like letters.
        if is_word or any(isinstance(item, Fact) for item in index.snapshot.items.get(block, ())):
            found.add(block)
            position = max(position, document.start(block) + block.size)
    return found


def uses_in(index: Index, blocks: Iterable[Block], name: str) -> list[Use]:
    """Each writing of a name in these blocks, whichever graph's it is, in file order."""
    uses = [use for use in _uses(index, blocks) if use.name == name]
    worded = {use.marked.mark.place for use in uses if use.marked.mark.word}
    found: dict[tuple[int, int], Use] = {}
    for use in uses:
        span = index.span(use.marked.word)
        if (use.marked.mark.word or use.marked.mark.place not in worded) and (use.writes or span not in found):
            found[span] = use
    return [found[span] for span in sorted(found)]


def _uses(index: Index, blocks: Iterable[Block]) -> Iterator[Use]:
    for block in blocks:
        for nested in index.items(block):
            uses = (use_of(index, Marked(nested, mark)) for mark in index.dialect.marks(nested.item))
            yield from filter(None, uses)


def same_tensor(index: Index, use: Use, *, everywhere: bool) -> list[Use]:
    """The uses that go with one. Without `everywhere`, only the nearest wired ones, which is quick in any file."""
    blocks = linked_blocks(index, use)
    if everywhere:
        blocks |= blocks_with(index, use.name)
    else:
        start, here = index.document.start, index.span(use.marked.word)[0]
        blocks = {use.marked.word.block, *nsmallest(MAX_NEAR, blocks, key=lambda block: abs(start(block) - here))}
    owner = index.owner(use.graph, use.name)
    return [other for other in uses_in(index, blocks, use.name) if index.owner(other.graph, use.name) is owner]
