"""Shapes that a file states around its functions, and that the framework takes on trust."""

from __future__ import annotations

from abc import ABC, abstractmethod

from shapelens.graph.model import Graph, Node, Record


class Promises(ABC):
    """A dialect opts in. No error comes of a broken promise itself, but a refresh must rewrite it like a record."""

    @abstractmethod
    def promises(self, holder: Graph | Node) -> dict[int, Record]:
        """By position: of a graph's parameters, or of the outputs that a node takes from the graphs that it calls."""
