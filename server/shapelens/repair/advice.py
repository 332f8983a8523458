"""Hints about windows that work, but probably not as meant. They stay quiet on the idioms of well-known networks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from shapelens.engine.site import Site
from shapelens.engine.snapshot import Finding
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.graph.model import Role
from shapelens.graph.uses import WindowUse
from shapelens.repair import branches, costs, titles
from shapelens.repair.candidate import Change
from shapelens.repair.search import windows
from shapelens.repair.search.convention import is_usual, oddness
from shapelens.repair.search.search import Bench
from shapelens.repair.survey import Survey, input_sizes, window_word
from shapelens.repair.trial import Steps, Trials
from shapelens.repair.weights import retrains
from shapelens.shapes.window import Window, effective_pads, output_size, output_sizes, unread

MAX_HINTS = 50
_BATCH = 2_000  # nodes that are passed over between two yields
_MOST_FIXED = 5
_TRIED = 4  # candidates for each hint
_MARGIN = 8  # kernels; a pad so wide is a deliberate margin, as in FCN
_LOST = 0.1  # the share of an input that one unread row must be; more rows are always worth a word


class _Hint(NamedTuple):
    code: str
    role: str
    message: str


def advise(bench: Bench) -> Steps[list[Finding]]:
    trials, survey = bench.trials, bench.survey
    windowed = yield from _notable(trials, survey)
    pools = [(site, use) for site, use, _ in windowed if _is_strided_pool(use)]
    findings = yield from _fragile(bench, pools)
    hinted = [(site, use, hint) for site, use, hint in windowed if hint and not _is_averaged(site, hint)]
    for count, (site, use, hint) in enumerate(hinted[:MAX_HINTS]):
        better = ((role, window) for role, window in _alternatives(site, use) if not _hint(site, use, window))
        fixes = (yield from _fixes(bench, site, use, better)) if count < _MOST_FIXED else ()
        findings.append(_finding(site, hint, fixes))
    return trials.snapshot.admit(findings)


def _notable(trials: Trials, survey: Survey) -> Steps[list[tuple[Site, WindowUse, _Hint | None]]]:
    """The windows that deserve a hint or a closer look, in file order, unless their inputs rest on a guess."""
    snapshot, found = trials.snapshot, []
    for net in snapshot.nets():
        judged: dict[int, tuple[WindowUse, _Hint | None] | None] = {}
        for count, site in enumerate(net.sites(), 1):
            if count % _BATCH == 0:
                yield
            key = site.likeness
            if key not in judged:
                use = survey.window(site) if site.node.role is Role.OPERATOR and not site.faults else None
                hint = use and _hint(site, use, use.window)
                judged[key] = (use, hint) if use and (hint or _is_strided_pool(use)) else None
                if trials.spend(2):
                    yield
            if verdict := judged[key]:
                yield from site.ascertain()
                if site.certain.received == site.received:
                    found.append((site, *verdict))
    return sorted(found, key=lambda entry: entry[0].order)


def _is_strided_pool(use: WindowUse) -> bool:
    return not use.learned and max(use.window.stride, default=1) > 1


def _is_averaged(site: Site, hint: _Hint) -> bool:
    """A border of padding does no harm where a global pool comes next, as in SqueezeNet."""
    shape = site.output(0).shape
    after = (other.output(0) for other in site.downstream(3))
    changed = next((tensor for tensor in after if tensor.shape != shape), None)
    pooled = changed is not None and changed.rank == len(shape or ()) and changed.dim(-2) == 1
    return hint.role == "pad" and pooled


def _finding(site: Site, hint: _Hint, fixes: tuple[Fix, ...], *related: Related) -> Finding:
    place = site.place(("attribute", hint.role), ("attribute", "kernel"))
    diagnostic = Diagnostic(hint.code, "hint", hint.message, place, site.node.label, related=related, fixes=fixes)
    return Finding(diagnostic, site)


def _hint(site: Site, use: WindowUse, window: Window) -> _Hint | None:
    for i, size in enumerate(() if window.transposed else input_sizes(site, use)):
        kernel, stride = window.kernel[i], window.stride[i]
        if not isinstance(kernel, int) or stride < 1 or (stride == 1 and max(window.pads[i]) < kernel):
            continue
        word = window_word(site, use, i)
        extent, count = window.dilation[i] * (kernel - 1) + 1, output_size(window, i, size)
        # A 1x1 window with stride 2 is how residual networks halve their shortcuts.
        if stride > extent and (extent, stride) != (1, 2) and count != 1:
            message = f"Stride {stride} exceeds the kernel of {extent}, so {stride - extent} of every {stride} rows"
            return _Hint("stride-exceeds-kernel", "stride", f"{message} along {word} are never read")
        if not isinstance(size, int) or not isinstance(count, int):
            continue
        begin = effective_pads(window, i, size)[0]
        modest = 0 < max(window.pads[i]) < _MARGIN * extent
        if isinstance(begin, int) and modest and (begin >= extent or (count - 1) * stride >= size + begin):
            message = f"With a pad of {max(window.pads[i])} and a kernel of {extent}, a window along {word}"
            return _Hint("window-in-padding", "pad", f"{message} lies wholly in the padding")
        lost = unread(window, i, size)
        if isinstance(lost, int) and extent > 1 and (lost > _LOST * size or lost > 2):
            message = f"The last {'row' if lost == 1 else f'{lost} rows'} of {size} along {word}"
            return _Hint(
                "unread-input", "stride", f"{message} {'is' if lost == 1 else 'are'} never read at stride {stride}"
            )
    return None


def _alternatives(site: Site, use: WindowUse) -> list[tuple[str, Window]]:
    """Other windows, with those first that keep the output's size."""
    present, sizes = use.window, input_sizes(site, use)

    def cost(variant: tuple[str, Window]) -> float:
        role, window = variant
        moves = output_sizes(window, sizes) != output_sizes(present, sizes)
        return costs.OUTPUT_MOVES * moves + costs.WINDOW_PART[role] + oddness(window, use.learned, sizes)

    return sorted(windows.variants(present, sizes, (), uneven=False), key=cost)


def _fixes(bench: Bench, site: Site, use: WindowUse, better: Iterable[tuple[str, Window]]) -> Steps[tuple[Fix, ...]]:
    written = ((role, window, bench.survey.write(site, use, window)) for role, window in better)
    tried = 0
    for role, window, rewrite in written:
        if rewrite and rewrite.edits:
            verdict = yield from bench.trials.edit(rewrite.edits, None)
            harm = (yield from bench.variants.harm(rewrite.edits)) if verdict else None
            if verdict and not (harm and harm.breaks):
                changes, trial = [Change(site, use, role, window)], verdict.trial
                title = titles.title(changes, [rewrite.words], trial, refreshed=0, retrains=retrains(trial, changes))
                return (Fix(title, tuple(rewrite.edits)),)
            if (tried := tried + 1) == _TRIED:
                break
    return ()


def _fragile(bench: Bench, pools: list[tuple[Site, WindowUse]]) -> Steps[list[Finding]]:
    """The first pool that meets a convolution which rounds another way.

    Inception and its like do so at every reduction, and are made for one usual size.
    """
    trials, survey = bench.trials, bench.survey
    found: list[tuple[Site, WindowUse, Site, Window, branches.Parting]] = []
    for site, pool in pools:
        if len(found) < 2 and (rival := branches.rival(survey, site, pool)):
            found.append((site, pool, *rival))
        if trials.spend(2):
            yield
    heights = [each.output(0).dim(-2) for each in trials.net.inputs()]
    if not found or (len(found) > 1 and any(isinstance(size, int) and is_usual([size]) for size in heights)):
        return []
    site, pool, other, theirs, parting = found[0]
    sizes = input_sizes(site, pool)
    message = (
        f"'{site.node.label}' and '{other.node.label}' agree only at some sizes: "
        f"an input of {parting.size} instead of {sizes[0]} gives {parting.ours} here and {parting.theirs} there"
    )
    now = output_sizes(pool.window, sizes)
    alike = [(role, window) for role, window in _alternatives(site, pool) if output_sizes(window, sizes) == now]
    better = [(role, window) for role, window in alike if not branches.parting(window, theirs, sizes)]
    fixes = yield from _fixes(bench, site, pool, better)
    place = other.place(("attribute", "stride"))
    related = Related(place, "the branch that it is joined with")
    return [_finding(site, _Hint("fragile-branches", "stride", message), fixes, related)]
