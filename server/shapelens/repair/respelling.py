"""Turns a "did you mean", or a missing bracket, into a verified fix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

from shapelens.engine.analysis import MAX_DIAGNOSTICS
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.repair.copies import FEW
from shapelens.repair.titles import with_harm
from shapelens.repair.trial import Steps, Trials
from shapelens.repair.variants import Variants
from shapelens.syntax.tree import Edit, Place

_SHOWN = 40
_WIRING = ("undefined-name", "used-before-definition")
_HIDING = ("syntax-error", "unknown-field", "invalid-value", "unknown-enum-value", "unknown-operator", *_WIRING)


def reanalysed(trials: Trials, edits: Sequence[Edit]) -> Steps[Snapshot | None]:
    """The file with edits that may change its wiring, analysed afresh; None if they overlap."""
    try:
        other = yield from trials.snapshot.edited(edits)
    except ValueError:
        return None
    trials.spend(max(6 * len(trials.snapshot.document.blocks), len(other.buffer) // 50))
    return other


class Respeller:
    """Each trial is an analysis of the whole file, so many copies of one slip are tried together."""

    def __init__(self, trials: Trials, variants: Variants) -> None:
        self._trials = trials
        self._variants = variants
        self._alike: dict[Hashable, list[Diagnostic]] = {}
        self._fixes: dict[Place, Fix] = {}
        for finding in trials.snapshot.findings():
            if finding.diagnostic.replacement is not None:
                self._alike.setdefault(self._slip(finding.diagnostic), []).append(finding.diagnostic)

    def verified(self, diagnostic: Diagnostic) -> Fix | None:
        """The fix, if that of a copy has verified it."""
        return self._fixes.get(diagnostic.place)

    def fix(self, diagnostic: Diagnostic) -> Steps[Fix | None]:
        """The fix is marked safe if it would be so in a graph that it leaves clean."""
        alike = self._alike.pop(self._slip(diagnostic), [])
        if len(alike) > FEW:
            yield from self._try(alike)
        if diagnostic.place not in self._fixes:
            yield from self._try([diagnostic])
        return self.verified(diagnostic)

    def _old(self, diagnostic: Diagnostic) -> str:
        snapshot = self._trials.snapshot
        return snapshot.buffer.slice(*snapshot.document.span(diagnostic.place))

    def _slip(self, diagnostic: Diagnostic) -> Hashable:
        return diagnostic.code, diagnostic.severity, self._old(diagnostic), diagnostic.replacement

    def _try(self, alike: Sequence[Diagnostic]) -> Steps[None]:
        diagnostic, snapshot = alike[0], self._trials.snapshot
        old, new = self._old(diagnostic), diagnostic.replacement or ""
        edits = list(dict.fromkeys(Edit(one.place, new) for one in alike))
        other = yield from reanalysed(self._trials, edits)
        if other is None:
            return
        before, after = tally(snapshot), tally(other, like=snapshot)
        said = diagnostic.severity, diagnostic.code
        worse = any(severity == "error" and _is_worse(code, diagnostic) for severity, code in after - before)
        # A warning about an unknown name is given once a file, so it may move on to the name's next use.
        may_move = diagnostic.severity == "warning" and diagnostic.code in ("unknown-field", "unknown-enum-value")
        if worse or after[said] > before[said] - len(edits) + may_move:
            return
        # What a broken block hid is as little the fix's doing in another variant.
        harm = None if diagnostic.code == "syntax-error" else (yield from self._variants.harm(edits))
        if harm and harm.own_size:
            return
        mends = any(severity == "error" for severity, _ in before - after)
        guess = diagnostic.code in _WIRING or diagnostic.code == "syntax-error"
        safe = not harm and (old.lower() == new.lower() or (mends and not guess))
        self._fixes.update((edit.place, Fix(with_harm(_title(old, new), harm), (edit,), safe)) for edit in edits)


def _is_worse(code: str, mended: Diagnostic) -> bool:
    """An error that a broken block hid is not the doing of the fix that makes the block readable."""
    return mended.code != "syntax-error" or code in _HIDING


def tally(snapshot: Snapshot, like: Snapshot | None = None) -> Counter[tuple[str, str]]:
    """The findings by severity and code, less those past the place where the cap cut off the file before its edit."""
    said = [finding.diagnostic for finding in snapshot.findings()]
    if like is not None and len(shown := [finding.diagnostic for finding in like.findings()]) > MAX_DIAGNOSTICS:
        others = [diagnostic for diagnostic in shown[:-1] if diagnostic.severity != "error"]
        end = like.document.span((others or shown)[-1].place)[1] + len(snapshot.buffer) - len(like.buffer)
        said = [d for d in said if (others and d.severity == "error") or snapshot.document.span(d.place)[0] <= end]
    return Counter((diagnostic.severity, diagnostic.code) for diagnostic in said)


def _title(old: str, new: str) -> str:
    if not new.strip():
        return f"Remove '{old.strip()[:_SHOWN]}'"
    if new.strip() == old.strip():
        return f"Move '{old.strip()[:_SHOWN]}' to a line of its own"
    if new.startswith(old) and not new[len(old) :].strip()[:1].isalnum():
        return f"Add the missing {new[len(old) :].strip()[:_SHOWN]}"
    return f"Change to '{new.strip()[:_SHOWN]}'"
