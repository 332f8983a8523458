"""Binds names to producers, and keeps them bound as nodes come and go."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Sequence
from operator import attrgetter

from shapelens.engine.cell import Cell
from shapelens.graph.dialect import Binding
from shapelens.graph.model import Role

_PRECEDENCE = {Role.CONSTANT: 0, Role.INPUT: 1}
_order = attrgetter("order")


class Wiring:
    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.writers: dict[str, list[Cell]] = {}  # in file order
        self.unbound: dict[str, set[Cell]] = {}
        self.repeated: set[str] = set()  # names with clashing definitions
        self.early: set[Cell] = set()  # cells that use a name before its definition
        self._chosen: dict[str, Cell] = {}  # of a name's several writers, where the latest does not count

    def resolve(self, name: str, reader: Cell) -> Cell | None:
        writers = self.writers.get(name)
        if not writers:
            return None
        if self.binding is Binding.LATEST:
            index = bisect_left(writers, reader.order, key=_order)
            return writers[index - 1] if index else None
        if len(writers) == 1:
            return writers[0]
        if name not in self._chosen:
            self._chosen[name] = min(writers, key=lambda cell: _PRECEDENCE.get(cell.node.role, 2))
        return self._chosen[name]

    def clashes(self, name: str) -> list[Cell]:
        """The definitions of a name after its first. Where order counts, a constant may give an input its default."""
        writers = sorted(self.writers.get(name, ()), key=lambda cell: _PRECEDENCE.get(cell.node.role, 2))
        roles = [cell.node.role for cell in writers[:2]]
        default = self.binding is Binding.ORDERED and roles == [Role.CONSTANT, Role.INPUT]
        return writers[1 + default :]

    def change(self, removed: Sequence[Cell], added: Sequence[Cell]) -> list[Cell]:
        """Takes cells out and in. Returns the other cells whose names may now mean something else."""
        affected: dict[Cell, None] = {}
        writers, shared = self.writers, set()
        for cell in removed:
            self._unlink(cell)
        for cell in removed:
            affected.update(dict.fromkeys(cell.users))
            for name in filter(None, cell.node.outputs):
                writers[name].remove(cell)
                shared.add(name)
                if not writers[name]:
                    del writers[name]
        for cell in added:
            for name in filter(None, cell.node.outputs):
                if name in self.unbound:
                    affected.update(dict.fromkeys(self.unbound[name]))
                if name not in writers:
                    writers[name] = [cell]
                    continue
                if rival := self.resolve(name, cell):
                    affected.update(dict.fromkeys(rival.users))
                insort(writers[name], cell, key=_order)
                shared.add(name)
        if self.binding is not Binding.LATEST:
            for name in shared:
                self._chosen.pop(name, None)
            self.repeated -= shared
            self.repeated.update(filter(self.clashes, shared))
        return list(affected)

    def _unlink(self, cell: Cell) -> None:
        for name, link in zip(cell.names, cell.links, strict=False):
            if link:
                link[0].users.remove(cell)
            elif name in self.unbound:
                self.unbound[name].discard(cell)
                if not self.unbound[name]:
                    del self.unbound[name]
        cell.links = ()
        self.early.discard(cell)

    def link(self, cell: Cell, names: Sequence[str] | None = None) -> None:
        """Binds a cell's names, or gives it others."""
        if cell.links:
            self._unlink(cell)
        if names is not None:
            cell.names = names
        node, anywhere = cell.node, self.binding is not Binding.LATEST
        ordered = self.binding is Binding.ORDERED
        links: list[tuple[Cell, int] | None] = []
        for name in cell.names:
            writers = self.writers.get(name, ())
            source = writers[0] if anywhere and len(writers) == 1 else self.resolve(name, cell)
            if source is None:
                links.append(None)
                if name:
                    self.unbound.setdefault(name, set()).add(cell)
                continue
            if node.ports is None:
                port = source.node.outputs.index(name)
            else:
                port = node.ports[len(links)] if len(links) < len(node.ports) else -1
            links.append((source, port))
            source.users.append(cell)
            if ordered and is_early(cell, source):
                self.early.add(cell)
        cell.links = links


def is_early(user: Cell, source: Cell) -> bool:
    first, second = source.node, user.node
    if first.role is not Role.OPERATOR or second.role is not Role.OPERATOR:
        return False
    return first.at.block.anchor + first.at.start >= second.at.block.anchor + second.at.start
