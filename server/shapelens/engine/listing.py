"""The tensors of a file, as they are shown: without what rests on a guess."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shapelens.engine.analysis import Analysis
from shapelens.engine.cell import Cell
from shapelens.engine.environment import position
from shapelens.engine.scope import Scope
from shapelens.engine.site import output_indices
from shapelens.graph.model import Record
from shapelens.shapes.tensor import Tensor


class Listed(NamedTuple):
    id: str
    name: str
    scope: Scope
    cell: Cell
    output: int
    tensor: Tensor

    @property
    def graph(self) -> str | None:
        """The name of its graph, unless that is the main one."""
        return self.scope.call.graph.name if self.scope.call.graph else None


def outputs_of(scope: Scope, cell: Cell) -> Iterator[Listed]:
    dialect, node, state = scope.environment.dialect, cell.node, scope.certain(cell)
    for output in output_indices(scope, cell, state):
        name = dialect.tensor_name(node, output)
        yield Listed(dialect.tensor_id(node, output), name, scope, cell, output, state.output(output))


def bare_records(analysis: Analysis) -> Iterator[tuple[str | None, Record]]:
    """The records that define a tensor which no node writes, each with the name of its graph."""
    for scope in analysis.scopes() if analysis.dialect.records_define else ():
        graph = scope.call.graph.name if scope.call.graph else None
        bare = [records[-1] for name, records in scope.declared.items() if name not in scope.wiring.writers]
        yield from ((graph, record) for record in sorted(bare, key=position))


def tensors(analysis: Analysis) -> Iterator[Listed]:
    """Graph by graph, in file order."""
    for scope in analysis.scopes():
        for cell in sorted(scope.cells.values(), key=lambda cell: cell.order):
            yield from outputs_of(scope, cell)
