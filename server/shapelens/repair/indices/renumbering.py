"""One verified fix for all stale indices, put first on each diagnostic that they cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.repair.indices.layers import Layers, Targets, layers_of
from shapelens.repair.indices.shifts import MOST_LAYERS, Reading, Search
from shapelens.repair.indices.wirings import Wirings
from shapelens.repair.trial import Steps
from shapelens.repair.unused import UNUSED, unused
from shapelens.repair.variants import Variants
from shapelens.syntax.tree import Edit

STALE = "stale-index"
_TRIED = 3  # readings
_CLEAR = 3.0  # the cost by which a safe reading beats the next
_SHOWN = 3


class Meant(NamedTuple):
    """What the indices are known to mean, from the edits that made them stale."""

    targets: Targets
    comments: Mapping[int, int]  # the right number for each stale index comment, by layer


def with_renumbering(
    snapshot: Snapshot, variants: Variants, said: list[Diagnostic], meant: Meant | None
) -> Steps[list[Diagnostic]]:
    layers = layers_of(snapshot)
    if layers is None or not layers.editable or not layers.references:
        return said
    if meant and meant.targets != layers.targets:
        wirings = Wirings(layers)
        # An edit may just as well have mended indices that were stale before.
        if wirings.faults(meant.targets) <= wirings.faults(layers.targets):
            return (yield from _exact(layers, meant, said))
    if len(layers.sites) > MOST_LAYERS or not any(_is_fault(diagnostic) for diagnostic in said):
        return said
    wirings = Wirings(layers)
    if not wirings.faults(layers.targets):
        return said
    search = Search(layers, wirings)
    readings = yield from search.run()
    for reading in [one for one in readings if _only_mends(layers, wirings, one.targets)][:_TRIED]:
        edits = [*layers.rewritten(reading.targets), *layers.recommented(_stale_comments(layers, reading))]
        cured, is_worse = yield from _outcome(layers, edits, said)
        if is_worse or not cured:
            continue
        # A wrong window breaks several joins, and other indices may happen to mend some of them.
        is_partial = bool(wirings.flow(reading.targets).refused) and any(d.severity == "error" for d in cured)
        is_likely = not is_partial and search.is_tidier(reading)
        safe = is_likely and _is_certain(layers, reading, readings) and len(cured) == sum(map(_is_fault, said))
        safe = safe and not ((harm := (yield from variants.harm(edits))) and harm.breaks)
        fix = Fix(_title(layers, reading.targets, _cause(reading)), tuple(edits), safe)
        if not is_likely:
            return [d._replace(fixes=(*d.fixes, fix)) if d in cured else d for d in said]
        return _leading(said, cured, fix, [*_suspects(layers, reading), *_stale(layers, reading.targets)])
    return said


def _exact(layers: Layers, meant: Meant, said: list[Diagnostic]) -> Steps[list[Diagnostic]]:
    edits = [*layers.rewritten(meant.targets), *layers.recommented(meant.comments)]
    cured, is_worse = yield from _outcome(layers, edits, said)
    fix = Fix(_title(layers, meant.targets, ""), tuple(edits), safe=not is_worse)
    stale = _stale(layers, meant.targets)
    warnings = [
        Finding(Diagnostic(STALE, "warning", f"{message[0].upper()}{message[1:]}", place, fixes=(fix,)))
        for place, message in stale
    ]
    admitted = [finding.diagnostic for finding in layers.snapshot.admit(warnings)]
    return _leading(said, cured, fix, stale) + admitted


def _is_fault(diagnostic: Diagnostic) -> bool:
    return diagnostic.severity == "error" or (diagnostic.severity == "warning" and diagnostic.node is not None)


def _only_mends(layers: Layers, wirings: Wirings, targets: Targets) -> bool:
    present = layers.targets
    return (
        wirings.faults(targets) < wirings.faults(present)
        and wirings.flow(targets).refused <= wirings.flow(present).refused
        and wirings.unread(targets).ends <= wirings.unread(present).ends
    )


def _outcome(layers: Layers, edits: Sequence[Edit], said: list[Diagnostic]) -> Steps[tuple[list[Diagnostic], bool]]:
    """The diagnostics that an analysis of the edited text lacks, and whether it has a new error."""
    other = yield from layers.snapshot.edited(edits)
    after = [finding.diagnostic for finding in (*other.findings(), *(yield from unused(other)))]
    left = Counter((diagnostic.code, diagnostic.node) for diagnostic in after)
    known = {(diagnostic.code, diagnostic.node) for diagnostic in said}
    failed = {site.node.label for site in layers.snapshot.main.faulty()}
    is_worse = any(d.severity == "error" and (d.code, d.node) not in known and d.node not in failed for d in after)
    return [d for d in said if _is_fault(d) and (d.code, d.node) not in left], is_worse


def _leading(said: list[Diagnostic], cured: list[Diagnostic], fix: Fix, causes: list[Related]) -> list[Diagnostic]:
    """Beside an error, the layers that the same mistake leaves unread get no word of their own."""
    has_error = any(diagnostic.severity == "error" for diagnostic in cured)
    result = []
    for diagnostic in said:
        if diagnostic not in cured:
            result.append(diagnostic)
        elif not (has_error and diagnostic.code == UNUSED):
            others = [other._replace(safe=False) for other in diagnostic.fixes]
            related = [cause for cause in causes if cause.place != diagnostic.place][:_SHOWN]
            result.append(diagnostic._replace(fixes=(fix, *others), related=(*related, *diagnostic.related[:2])))
    return result


def _stale_comments(layers: Layers, reading: Reading) -> dict[int, int]:
    """Those with a layer's former index, and on a new layer, one that was copied from a neighbour."""
    former = reading.shifts.former(len(layers.sites))
    return {
        index: index
        for index, comment in layers.comments.items()
        if comment.number in ([former[index]] if former[index] is not None else former[max(index - 1, 0) : index + 2])
    }


def _is_certain(layers: Layers, reading: Reading, readings: Sequence[Reading]) -> bool:
    """Index comments bear out every changed index, and none may mean a new layer rather than the one before it."""
    former = reading.shifts.former(len(layers.sites))
    changed = [target for target, now in zip(reading.targets, layers.targets, strict=True) if target != now]
    return (
        all(target in layers.comments and layers.comments[target].number == former[target] for target in changed)
        and not any(target + 1 in reading.shifts.inserted for target in reading.targets)
        and all(other.cost > reading.cost + _CLEAR for other in readings if other is not reading)
    )


def _suspects(layers: Layers, reading: Reading) -> list[Related]:
    inserted, deleted, _ = reading.shifts
    return [
        *(Related(layers.sites[i].place(), "this layer, or one near it, seems to be new") for i in inserted[:1]),
        *(Related(layers.sites[i].place(), "a layer seems to have been deleted near this one") for i in deleted[:1]),
    ]


def _stale(layers: Layers, targets: Targets) -> list[Related]:
    noun, sites = layers.snapshot.dialect.node_word, layers.sites

    def named(index: int) -> str:
        return f"{noun} {index} ({sites[index].node.written_op})" if 0 <= index < len(sites) else "nothing"

    return [
        Related(word, f"index {written} now names {named(now)}, but was written for {named(target)}")
        for (_, _, written, word), now, target in zip(layers.references, layers.targets, targets, strict=True)
        if target != now
    ]


def _cause(reading: Reading) -> str:
    inserted, deleted, _ = reading.shifts
    parts = [
        f"{len(found)} {word} layer{'s' * (len(found) > 1)}"
        for found, word in ((inserted, "inserted"), (deleted, "deleted"))
        if found
    ]
    return f" for {' and '.join(parts)}"


def _title(layers: Layers, targets: Targets, cause: str) -> str:
    snapshot = layers.snapshot
    changes = [
        f"{snapshot.buffer.slice(*snapshot.document.span(place))} -> {text}"
        for place, text in layers.rewritten(targets)
    ]
    more = f", and {len(changes) - 4} more" * (len(changes) > 4)
    return (
        f"Renumber {len(changes)} {'index' if len(changes) == 1 else 'indices'}{cause} ({', '.join(changes[:4])}{more})"
    )
