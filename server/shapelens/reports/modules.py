"""A graph's costs by module, as a table that fits a terminal."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from shapelens.engine.analysis import Analysis
from shapelens.engine.site import Site
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.model import Role
from shapelens.ide.costs import Cost, node_costs, sum_costs
from shapelens.ide.origins import node_origin
from shapelens.reports.data import Json, counted, printable, show_shape
from shapelens.reports.result import shape_json
from shapelens.reports.summary import render_summary, render_totals, show_exact
from shapelens.reports.tables import render_table
from shapelens.shapes.dims import Dim, to_json
from shapelens.sources.source import Source

MAX_ROWS = 40
MAX_DEPTH = 8
COLUMNS = 100

_TITLES = ("Module", "Last output", "Parameters", "Multiply-adds")
_WIDTHS = (30, 22, 13, 29)  # with the gaps between them, COLUMNS
_SYMBOL = re.compile(r"\b[^\W\d]\w*\b(?!\()")
_NUMBERED = re.compile(r"(.*?)([0-9]{1,9})")


@dataclass(eq=False)
class _Module:
    costs: list[Cost] = field(default_factory=list)  # of all nodes in it, at any depth
    output: str = ""
    parts: dict[str, _Module] = field(default_factory=dict)  # the modules in it, and in brackets its own operators

    @cached_property
    def cost(self) -> Cost:
        return sum_costs(self.costs)

    @cached_property
    def likeness(self) -> Hashable:
        """All that its rows show."""
        return self.cost[:2], self.output, tuple((name, part.likeness) for name, part in self.shown.items())

    @cached_property
    def shown(self) -> dict[str, _Module]:
        """A module without modules is not split into its operators."""
        if all(name.startswith("(") for name in self.parts):
            return {}
        return {name: part for name, part in self.parts.items() if not name.startswith("(") or part.cost[:2] != (0, 0)}


class _Row(NamedTuple):
    name: str
    output: str
    cost: Cost  # of one
    repeats: int = 1


def render_modules(analysis: Analysis, source: Source, file: Json) -> str:
    """`file` holds `summary_json`. A short graph without modules gets the table of its nodes."""
    root = _tree(analysis, source)
    if not root.shown and len(file["nodes"]) <= MAX_ROWS:
        return render_summary(file)
    rows = _fitting(root.shown or root.parts)
    cells = [[row.name, row.output, *map(_figure, row.cost[:2])] for row in rows]
    known = [str(figure) for figure in file["known"].values()]
    texts = [*known, *(cell for row in cells for cell in row[1:] if cell != "unknown")]
    short = _initials(name for text in texts for name in _SYMBOL.findall(text))
    shorten = _substitution(short)
    cells = [[name, *(shorten(cell).replace(" * ", "*") for cell in rest)] for name, *rest in cells]
    table = render_table([_TITLES, *(list(map(_cut, row, _WIDTHS)) for row in cells)], right=(2, 3))
    notes = [", ".join(f"{letter} = {name}" for name, letter in short.items()) + "."] * bool(short)
    notes += ["A repeated module's figures are those of one."] * any(row.repeats > 1 for row in rows)
    notes += [f"--full lists all {counted(len(file['nodes']), 'node')}."]
    lines = render_totals(file, shorten).splitlines()
    totals = "".join(textwrap.fill(line, COLUMNS, subsequent_indent="    ") + "\n" for line in lines)
    return f"{table}\n{totals}\n" + "".join(f"{_cut(printable(note), COLUMNS)}\n" for note in notes)


def _tree(analysis: Analysis, source: Source) -> _Module:
    snapshot, root = Snapshot(analysis), _Module()

    def path_of(site: Site) -> tuple[str, ...]:
        module = node_origin(snapshot, site.node, source).module[:MAX_DEPTH]
        graph = (site.net.name,) if site.net.name else ()
        return *(module or graph), f"({site.node.written_op})"

    costs = dict(node_costs(analysis))
    for site in costs:  # operators first, since they set the order
        if site.node.role is Role.OPERATOR and site.node.inputs:
            shapes = [show_shape(shape_json(listed.tensor.shape)) for listed in site.tensors()]
            for module in _along(root, path_of(site)):
                module.costs.append(costs[site])
                module.output = shapes[0] if shapes else module.output
    for site, cost in costs.items():
        if not (site.node.role is Role.OPERATOR and site.node.inputs) and cost[:2] != (0, 0):
            for module in _along(root, path_of(min(site.dependents(), default=site))):
                module.costs.append(cost)
    return root


def _along(module: _Module, path: Sequence[str]) -> Iterator[_Module]:
    for name in path:
        module = module.parts.setdefault(name, _Module())
        yield module


def _fitting(parts: dict[str, _Module]) -> list[_Row]:
    """As deep as there is room for. If the top level is too long already, its end is added up."""
    for depth in range(MAX_DEPTH, 0, -1):
        rows = list(_rows(parts, depth, ""))
        if len(rows) <= MAX_ROWS:
            return rows
    rest = [row.cost for row in rows[MAX_ROWS - 1 :] for _ in range(row.repeats)]
    return [*rows[: MAX_ROWS - 1], _Row(f"{len(rest):,} more", "", sum_costs(rest))]


def _rows(parts: dict[str, _Module], depth: int, indent: str) -> Iterator[_Row]:
    for names in _repeats(parts):
        module, name = parts[names[0]], names[0]
        if len(names) > 1:
            name += f"-{_split(names[-1])[1]} (x{len(names)})"
        yield _Row(indent + name, module.output, module.cost, len(names))
        if depth > 1:
            yield from _rows(module.shown, depth - 1, indent + "  ")


def _repeats(parts: dict[str, _Module]) -> Iterator[list[str]]:
    """Runs of like modules whose names count up."""

    def key(pair: tuple[int, str]) -> Hashable:
        stem, number = _split(pair[1])
        return stem, None if number is None else number - pair[0], parts[pair[1]].likeness

    operators = [name for name in parts if name.startswith("(")]
    for _, run in groupby(enumerate(name for name in parts if not name.startswith("(")), key):
        yield [name for _, name in run]
    yield from ([name] for name in operators)


def _split(name: str) -> tuple[str, int | None]:
    match = _NUMBERED.fullmatch(name)
    return (match[1], int(match[2])) if match else (name, None)


def _figure(figure: Dim) -> str:
    return "" if figure == 0 else show_exact(to_json(figure))


def _initials(symbols: Iterable[str]) -> dict[str, str]:
    """For each long symbol, the shortest start that no other has."""
    names = dict.fromkeys(symbols)
    starts = Counter(name[:length] for name in names for length in (1, 2, 3) if length <= len(name))
    found = {
        name: next((name[:n] for n in (1, 2, 3) if starts[name[:n]] == 1), name) for name in names if len(name) > 3
    }
    return {name: start for name, start in found.items() if start != name}


def _substitution(short: dict[str, str]) -> Callable[[str], str]:
    return lambda text: _SYMBOL.sub(lambda match: short.get(match[0], match[0]), text)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."
