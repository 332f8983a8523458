"""The lines above a graph and its inputs."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from shapelens.config.options import InputShape
from shapelens.ide.costs import Cost, show_bytes, show_count, sum_costs
from shapelens.ide.index import Index
from shapelens.ide.markup import one_line
from shapelens.shapes.dims import is_known
from shapelens.shapes.tensor import Tensor

MAX_INPUTS = 100
MAX_TITLE = 200


class GraphInput(NamedTuple):
    name: str
    tensor: Tensor
    offset: int
    given: bool  # by the settings, in place of the file's shape

    @property
    def title(self) -> str:
        return one_line(f"{self.name}: {self.tensor}", MAX_TITLE) + " (not the file's shape)" * self.given

    @property
    def spec(self) -> str:
        """As `--input` takes it, for the user to change."""
        return str(InputShape(self.name, tuple(dim if is_known(dim) else None for dim in self.tensor.shape or ())))


def inputs(index: Index) -> list[GraphInput]:
    net, given = index.snapshot.main, index.snapshot.given
    return [
        GraphInput(name, site.certain.output(output), index.span(site.node.at.place)[0], name in given)
        for name, (site, output) in islice(net.named_inputs().items(), MAX_INPUTS)
    ]


def head(index: Index) -> int | None:
    """Where the totals go; None for a file with no nodes."""
    block = next((block for block in index.document.blocks if block.field), None)
    return index.document.start(block) + block.field_start if block and index.snapshot.main.nodes else None


def totals(index: Index, costs: Iterable[Cost]) -> str:
    """`costs` are those of all nodes. A total that is unknown or no plain number is left out."""
    cost, count = sum_costs(costs), len(index.snapshot.main.nodes)
    figures = [
        (cost.parameters, f"{show_count(cost.parameters)} parameters"),
        (cost.multiply_adds, f"{show_count(cost.multiply_adds)} multiply-adds"),
        (cost.activation_bytes, f"{show_bytes(cost.activation_bytes)} of activations"),
    ]
    known = [text for figure, text in figures if figure and isinstance(figure, int)]
    return " · ".join([f"{count:,} {index.dialect.node_word}{'s' * (count != 1)}", *known])
