"""Turns the faults that inference found into diagnostics, one for each mistake."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import NamedTuple

from shapelens.engine.cell import Cell, WrongRecord, is_error
from shapelens.engine.fork import without_guesses
from shapelens.engine.places import failure_parts, find_mark, node_place, record_place
from shapelens.engine.scope import Scope
from shapelens.engine.shadows import shadows
from shapelens.engine.view import has_error
from shapelens.engine.wiring_faults import wiring_faults
from shapelens.graph.diagnostic import Diagnostic, Related
from shapelens.shapes.failure import Failure, with_names
from shapelens.syntax.tree import Block, Place

MAX_FAULTS = 500  # of one graph; errors first
MAX_NODE_FAULTS = 20  # placing each one reads the whole node


class Finding(NamedTuple):
    """A diagnostic with the fault behind it, where inference found one."""

    diagnostic: Diagnostic
    scope: Scope | None = None
    cell: Cell | None = None
    fault: Failure | WrongRecord | None = None


def scope_findings(
    main: Scope, unreadable: Collection[Block], broken: Collection[Cell], muted: Callable[[str, Place], bool]
) -> tuple[list[Finding], int]:
    """The findings of a graph and of all that it calls, and how many more there are.

    Nothing is said of the nodes in `unreadable` blocks, of what follows from them (`broken` are their cells in the
    main graph), or of missing names that they might define.
    """
    findings: dict[object, Finding] = {}
    scopes, left_out = [main], 0
    calls: dict[Scope, tuple[Related, ...]] = {main: ()}
    for scope in scopes:
        faults, bodies = _own_faults(scope, broken if scope is main else ())
        faults += wiring_faults(scope, names_may_be_lost=bool(unreadable), limit=MAX_FAULTS)
        faults = [(cell, fault) for cell, fault in faults if cell.node.at.block not in unreadable]
        faults = [(cell, fault) for cell, fault in faults if not muted(_code(fault), cell.node.at.place)]
        faults = _without_repeats(faults)
        shown = _first(faults)
        left_out += len(faults) - len(shown)
        for cell, fault in shown:
            diagnostic = describe(scope, cell, fault)
            diagnostic = diagnostic._replace(related=diagnostic.related + calls[scope])
            key = (diagnostic.code, diagnostic.place, diagnostic.message if scope is main else "")
            findings.setdefault(key, Finding(diagnostic, scope, cell, fault))
        for caller, body in bodies:
            if body not in calls:
                calls[body] = _call(caller, body) + calls[scope][-1:]
                scopes.append(body)
    for scope, cell, failure in islice(shadows(main), MAX_FAULTS):
        if cell.node.at.block not in unreadable and not muted(failure.code, cell.node.at.place):
            diagnostic = describe(scope, cell, failure)
            findings.setdefault((diagnostic.code, diagnostic.place, ""), Finding(diagnostic, scope, cell, failure))
    return list(findings.values()), left_out


def _call(caller: Cell, body: Scope) -> tuple[Related, ...]:
    """Where a graph that is written elsewhere gets its arguments, since the fault may lie in them."""
    graph = body.call.graph
    if graph is None or graph in caller.node.bodies or not body.arguments:
        return ()
    return (Related(node_place(body.environment.dialect, caller.node), f"'{graph.name}' is called here"),)


def _first(faults: list[tuple[Cell, Failure | WrongRecord]]) -> list[tuple[Cell, Failure | WrongRecord]]:
    told: Counter[Cell] = Counter()
    shown: list[tuple[Cell, Failure | WrongRecord]] = []
    for cell, fault in sorted(faults, key=lambda pair: (not is_error(pair[1]), pair[0].order)):
        told[cell] += 1
        if told[cell] <= MAX_NODE_FAULTS and len(shown) < MAX_FAULTS:
            shown.append((cell, fault))
    return shown


def _without_repeats(faults: list[tuple[Cell, Failure | WrongRecord]]) -> list[tuple[Cell, Failure | WrongRecord]]:
    first = {fault.message: cell for cell, fault in reversed(faults) if isinstance(fault, Failure) and fault.once}
    return [(c, f) for c, f in faults if not (isinstance(f, Failure) and f.once) or first[f.message] is c]


def _code(fault: Failure | WrongRecord) -> str:
    return "recorded-shape" if isinstance(fault, WrongRecord) else fault.code


def _own_faults(
    scope: Scope, broken: Collection[Cell]
) -> tuple[list[tuple[Cell, Failure | WrongRecord]], list[tuple[Cell, Scope]]]:
    """The faults that stand without any guess upstream, and the bodies with findings of their own, by caller."""
    faulty = sorted(scope.faulty)
    across = sorted((fault for faults in scope.group_faults.values() for fault in faults), key=lambda f: f[0].order)
    # A misspelt input also makes a node that works in place seem to define its output again.
    across = [(cell, fault) for cell, fault in across if fault.code != "duplicate-name" or all(cell.links)]
    failed = [cell for cell in faulty if has_error(cell.state)]
    suspects = failed + [cell for cell, _ in across]
    faults: list[tuple[Cell, Failure | WrongRecord]] = []
    sure = None
    if suspects and (broken or (failed and len(suspects) > 1)):
        sure = without_guesses(scope, broken).settle(float("inf") if across else max(cell.level for cell in suspects))
        remaining = {(cell, failure.code) for cell, failure in sure.group_faults()}
        across = [(cell, failure) for cell, failure in across if (cell, failure.code) in remaining]
    bodies: list[tuple[Cell, Scope]] = []
    for cell in faulty:
        follows = sure is not None and has_error(cell.state) and not has_error(sure.state(cell))
        faults += [(cell, fault) for fault in _distinct(cell) if not (follows and is_error(fault))]
        bodies += [(cell, body) for body in cell.state.outcome.bodies if body.has_findings and not follows]
    return [*faults, *across], bodies


def _distinct(cell: Cell) -> Iterator[Failure | WrongRecord]:
    """A node's faults, with one for all its contradicted records."""
    conflicts = [fault for fault in cell.state.faults if isinstance(fault, WrongRecord)]
    yield from (fault for fault in cell.state.faults if isinstance(fault, Failure))
    yield from sorted(conflicts, key=lambda conflict: not is_error(conflict))[:1]


def input_names(cell: Cell) -> list[str]:
    node = cell.node
    ports = [*(node.ports or ()), *[0] * len(cell.names)]
    return [f"{name}:{port}" if name and port > 0 else name for name, port in zip(cell.names, ports, strict=False)]


def describe(scope: Scope, cell: Cell, fault: Failure | WrongRecord) -> Diagnostic:
    dialect, node = scope.environment.dialect, cell.node
    if isinstance(fault, WrongRecord):
        name, recorded = dialect.tensor_name(node, fault.output), dialect.show(fault.record.tensor)
        inferred = dialect.show(fault.inferred)
        return Diagnostic(
            _code(fault),
            dialect.record_severity(fault.record, fault.inferred, scope.environment),
            f"'{name}' is recorded as {recorded}, but {node.written_op} gives {inferred}",
            record_place(dialect, node, fault.output, fault.record),
            node.label,
            f"inferred as {inferred}",
            (Related(node_place(dialect, node), f"this {node.written_op} gives {inferred}"),),
        )
    parts = failure_parts(fault)
    place = node_place(dialect, node, *parts)
    mark = find_mark(dialect, node, *(parts or [("op", None)]))
    label, replacement = "", None
    if mark and mark.kind == "input" and fault.input is not None and fault.input < len(cell.state.inputs):
        tensor = cell.state.inputs[fault.input]
        label = str(tensor) if tensor and tensor.shape is not None else ""
    if mark and mark.word and fault.suggestion is not None:
        place, replacement = mark.word, fault.suggestion
    names = input_names(cell)
    message = with_names(fault.message, node.written_op, names)
    marked = names[fault.input] if fault.input is not None and fault.input < len(names) else None
    subject = fault.subject or marked
    return Diagnostic(
        fault.code, fault.severity, message, place, node.label, label, replacement=replacement, subject=subject
    )
