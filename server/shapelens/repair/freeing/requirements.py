"""What `check` says of the sizes that a graph accepts. A graph that needs no proof imports nothing of `sizes`."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.uses import DimsUse
from shapelens.repair.trial import Steps
from shapelens.shapes.dims import symbols


def about_sizes(snapshot: Snapshot, said: Sequence[Diagnostic]) -> Steps[list[Finding]]:
    """Further findings, not yet admitted. `said` holds the file's other diagnostics."""
    found: list[Finding] = []
    meant = _free_symbols(snapshot)
    if meant is not None and all(diagnostic.severity != "error" for diagnostic in said):
        from shapelens.repair.freeing.free_dims import about_free_dims

        found += yield from about_free_dims(snapshot, meant)
    return found


def _free_symbols(snapshot: Snapshot) -> set[str] | None:
    """Those that are meant to be free; None if no input leaves a dim open.

    A dim without a name is often just not known, so only a batch counts. What a database decides is not open at all.
    """
    meant, is_open = set[str](), False
    for site, output in snapshot.main.named_inputs().values():
        shape = site.output(output).shape or ()
        if not any(map(symbols, shape)):
            continue
        declared = (use.dims for use in site.uses if isinstance(use, DimsUse) and use.kind == "input")
        written = shape if site.is_overridden(output) else next(declared, None)
        if written is not None:
            is_open = True
            meant.update(*map(symbols, written), symbols(shape[0]) if len(shape) > 1 else ())
    return meant if is_open else None
