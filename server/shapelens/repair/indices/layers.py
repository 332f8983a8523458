"""A file's layers with the indices that they write, and the edits that make these name other layers."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from shapelens.engine.site import Site
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.positions import PositionNaming, index_of, respelt
from shapelens.syntax.tree import Edit, Place

Targets: TypeAlias = tuple[int, ...]  # for each reference, the index of the layer that it names

_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,8})")


class Reference(NamedTuple):
    """A written index. -1 is none, since it means the layer before whichever that is."""

    reader: int
    input: int | None  # None if it carries no data
    written: int
    word: Place

    @property
    def target(self) -> int:
        return self.reader + self.written if self.written < 0 else self.written


class Comment(NamedTuple):
    number: int
    word: Place


class Layers:
    def __init__(self, snapshot: Snapshot, sites: Sequence[Site]) -> None:
        self.snapshot = snapshot
        self.sites = sites
        self.references: list[Reference] = []
        self.comments: dict[int, Comment] = {}
        self.sources = [[_index(name) for name in site.node.inputs] for site in sites]  # -1 for what is no layer
        self.editable = True  # each index is a plain number at a place of its own, unlike one from a YAML alias
        for index, site in enumerate(sites):
            self._read(index, site)
        self.targets: Targets = tuple(reference.target for reference in self.references)

    def _read(self, index: int, site: Site) -> None:
        snapshot, unwritten = self.snapshot, dict(enumerate(self.sources[index]))
        for kind, key, _, word in snapshot.dialect.marks(site.node):
            if kind not in ("name", "input", "mention") or word is None:
                continue
            text = snapshot.buffer.slice(*snapshot.document.span(word))
            if not _NUMBER.fullmatch(text):
                continue
            if kind == "name":
                self.comments[index] = Comment(int(text), word)
                continue
            input = key if isinstance(key, int) and unwritten.pop(key, None) is not None else None
            if int(text) != -1:
                self.references.append(Reference(index, input, int(text), word))
        if any(source not in (index - 1, -1) for source in unwritten.values()):
            self.editable = False

    def wired(self, targets: Targets) -> list[list[int]]:
        """What each layer would read."""
        sources = self.sources.copy()
        for (reader, input, _, _), target, now in zip(self.references, targets, self.targets, strict=True):
            if target != now and input is not None:
                sources[reader] = [*sources[reader][:input], target, *sources[reader][input + 1 :]]
        return sources

    def rewritten(self, targets: Targets, moved: Sequence[int | None] | None = None) -> list[Edit]:
        """Edits by which the references name these targets. `moved` has each layer's new index, or None if it goes."""
        edits = []
        for (reader, _, written, word), target in zip(self.references, targets, strict=True):
            index = moved[reader] if moved else reader
            if index is not None and (number := respelt(index, written, target)) != written:
                edits.append(Edit(word, str(number)))
        return edits

    def recommented(self, numbers: Mapping[int, int]) -> list[Edit]:
        """Edits that give the index comments of some layers these numbers."""
        comments = ((self.comments.get(index), number) for index, number in numbers.items())
        return [Edit(comment.word, str(number)) for comment, number in comments if comment and comment.number != number]


def _index(name: str) -> int:
    return int(name) if name.isdecimal() and len(name) < 10 else -1


def layers_of(snapshot: Snapshot) -> Layers | None:
    """None where layers have names, or cannot be counted with certainty."""
    if Layers not in snapshot.derived:
        snapshot.derived[Layers] = _counted(snapshot)
    layers: Layers | None = snapshot.derived[Layers]
    return layers


def _counted(snapshot: Snapshot) -> Layers | None:
    naming = snapshot.dialect.naming
    if not isinstance(naming, PositionNaming) or any(block.parse_errors for block in snapshot.document.blocks):
        return None
    sites = [site for site in snapshot.main.in_file_order() if index_of(site.node) is not None]
    nodes = [site.node for site in sites]
    if not nodes or any(index_of(node) != index for index, node in enumerate(nodes)):
        return None
    return Layers(snapshot, sites) if naming.counts_plainly(nodes) else None
