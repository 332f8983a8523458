"""What a dialect tells of element types and operator versions, which converters get wrong."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Sequence
from typing import NamedTuple

from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.shapes.failure import Failure


class Tie(NamedTuple):
    """Inputs and outputs of a node that must have one element type. With no `allowed`, it may be any."""

    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    allowed: Collection[str] | None = None


class StatedType(NamedTuple):
    """The element type of output 0, where the node's own text states it: a cast, a constant or a graph input.

    `write` converts a constant's elements too, and gives None if they are absent or do not fit.
    """

    write: Callable[[str], Rewrite | None]
    attribute: str | None = None  # where it is written


class Migration(NamedTuple):
    """A node in the form that its operator has in the file's version. `exact` if it surely means what it meant."""

    title: str
    rewrite: Rewrite
    exact: bool
    added: tuple[str, ...] = ()  # the labels of the nodes that it adds


class Conversions:
    """A dialect overrides what its format has."""

    def ties(self, site: Site) -> Sequence[Tie] | None:
        """None if the types that the operator takes are not known."""
        return None

    def stated_type(self, site: Site) -> StatedType | None:
        return None

    def migration(self, site: Site, failure: Failure, taken: Container[str]) -> Migration | None:
        """The remedy for a failure that comes of another version's form. New nodes avoid the `taken` names."""
        return None
