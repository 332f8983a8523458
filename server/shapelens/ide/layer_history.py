"""Follows layers through edits, and so knows which layer each index was written for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import count, pairwise
from typing import NamedTuple

from shapelens.engine.snapshot import Snapshot
from shapelens.repair.indices.layers import Layers, layers_of
from shapelens.repair.indices.renumbering import Meant
from shapelens.text.edits import Replacement

_REMEMBERED = 500  # versions of the text, for undoing


class _Bound(NamedTuple):
    """An index, in the order of layers for which it was written."""

    order: tuple[int, ...]
    target: int


class _Layer(NamedTuple):
    identity: int
    offset: int | None  # of its operator; None once that was typed over
    op: str
    references: dict[tuple[int | None, int], _Bound]  # by input and written number
    comment: int | None  # its index comment, if that was once right


class LayerHistory:
    def __init__(self) -> None:
        self._layers: list[_Layer] = []
        self._versions: dict[int, list[_Layer]] = {}  # by the hash of their text
        self._identities = count()

    @property
    def has_begun(self) -> bool:
        return bool(self._versions)

    def edited(self, change: Replacement) -> None:
        start, end, text = change

        def moved(offset: int | None) -> int | None:
            if offset is None or offset < start:
                return offset
            return offset + len(text) - (end - start) if offset >= end else None

        self._layers = [layer._replace(offset=moved(layer.offset)) for layer in self._layers]

    def follow(self, snapshot: Snapshot) -> Meant | None:
        """Takes in a version. One whose layers cannot be counted is passed over."""
        layers = layers_of(snapshot)
        if layers is None:
            return None
        version = hash(snapshot.buffer.text)
        known = self._versions.pop(version, None)
        if known is None or len(known) != len(layers.sites):
            known = self._successors(layers)
        self._layers = self._versions[version] = known
        if len(self._versions) > _REMEMBERED:
            del self._versions[next(iter(self._versions))]
        indices = {layer.identity: index for index, layer in enumerate(known)}
        bounds = (known[reader].references.get((input, written)) for reader, input, written, _ in layers.references)
        targets = [
            _meant(bound, known, indices, reference.reader) if bound else None
            for bound, reference in zip(bounds, layers.references, strict=True)
        ]
        return Meant(
            tuple(now if target is None else target for target, now in zip(targets, layers.targets, strict=True)),
            {index: index for index, layer in enumerate(known) if layer.comment is not None},
        )

    def _successors(self, layers: Layers) -> list[_Layer]:
        offsets = [layers.snapshot.document.span(site.place())[0] for site in layers.sites]
        ops = [site.node.written_op for site in layers.sites]
        former = {new: self._layers[old] for old, new in self._pairs(layers, ops)}
        order = tuple(former[i].identity if i in former else next(self._identities) for i in range(len(ops)))
        right = {layer.comment for layer in self._layers}
        found = []
        for index, identity in enumerate(order):
            comment = layers.comments[index].number if index in layers.comments else None
            # A new row often comes with the comment of the one that it was copied from.
            is_index = comment == index or (comment == former[index].comment if index in former else comment in right)
            found.append(_Layer(identity, offsets[index], ops[index], {}, comment if is_index else None))
        for reference in layers.references:
            reader, key = reference.reader, (reference.input, reference.written)
            if reader in former and key in former[reader].references:
                found[reader].references[key] = former[reader].references[key]
            elif 0 <= reference.target < reader:
                found[reader].references[key] = _Bound(order, reference.target)
        return found

    def _pairs(self, layers: Layers, ops: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Each layer's former and present index: by where it stands, and in text that was replaced, by operator."""
        kept, new = [(-1, -1)], 0
        spans = [site.span for site in layers.sites]
        for old, layer in enumerate(self._layers):
            if layer.offset is not None:
                while new < len(spans) and spans[new][1] <= layer.offset:
                    new += 1
                start = layers.snapshot.document.span(layers.sites[new].place())[0] if new < len(spans) else None
                if start == layer.offset:
                    kept.append((old, new))
        yield from kept[1:]
        for (old, new), (old_end, new_end) in pairwise([*kept, (len(self._layers), len(ops))]):
            olds, news = range(old + 1, old_end), range(new + 1, new_end)
            if len(olds) == len(news):
                yield from zip(olds, news, strict=True)
                continue
            matcher = SequenceMatcher(None, [self._layers[i].op for i in olds], [ops[i] for i in news], autojunk=False)
            for _, first, last, other, other_last in matcher.get_opcodes():
                yield from zip(olds[first:last], news[other:other_last], strict=False)


def _meant(bound: _Bound, layers: Sequence[_Layer], indices: dict[int, int], reader: int) -> int | None:
    """For a deleted layer, the one that was typed in its place, or else the one before it."""
    order, target = bound
    if order[target] in indices:
        index = indices[order[target]]
    else:
        index = next((indices[identity] for identity in order[target::-1] if identity in indices), -1)
        index += index + 1 < reader and layers[index + 1].identity not in order
    return index if 0 <= index < reader else None
