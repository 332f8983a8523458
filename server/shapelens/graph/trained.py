"""The .caffemodel that a net is checked against, as a dialect may ask for it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from shapelens.graph.context import FileFacts, Outside
from shapelens.graph.files import Question

CAFFEMODEL = ".caffemodel"


class Blob(NamedTuple):
    dims: Sequence[int] | None
    is_legacy: bool  # it has num, channels, height and width in place of a shape


class Trained(NamedTuple):
    name: str  # of the file
    layers: Mapping[str, Sequence[Sequence[Sequence[Any]]]]
    error: str | None  # why it could not be read

    def blobs(self, layer: str) -> list[Blob] | None:
        """Of the first layer of this name that has any. None if there is no such layer."""
        found = self.layers.get(layer)
        return None if found is None else [Blob(*blob) for blob in next(filter(None, found), ())]


def caffemodel(facts: FileFacts) -> Trained | None:
    """The weights that the user gave, or else those of the graph's own stem. None if there are neither."""
    given = facts.fact(Outside.WEIGHTS)
    found = facts.fact(Question("caffemodel", given or ""))
    if found is None:
        return Trained(given.rpartition("/")[2], {}, "the server opens no file") if given else None
    return Trained(found["name"], found.get("layers", {}), found.get("error"))
