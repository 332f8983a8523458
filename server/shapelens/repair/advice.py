"""Hints about windows that work, but probably not as meant. They stay quiet on the idioms of well-known networks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shapelens.engine.cell import Cell
from shapelens.engine.findings import Finding
from shapelens.engine.places import node_place
from shapelens.engine.site import Site
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.graph.model import Role
from shapelens.graph.settings import WindowSetting
from shapelens.repair import titles, windows
from shapelens.repair.candidate import Change
from shapelens.repair.convention import oddness
from shapelens.repair.survey import Survey, input_sizes, window_word
from shapelens.repair.trial import Steps, Trials
from shapelens.repair.weights import retrains
from shapelens.shapes.tensor import Shape
from shapelens.shapes.window import Window, effective_pads, output_size, output_sizes, unread

MAX_HINTS = 50
_MOST_FIXED = 5
_TRIED = 4  # candidates for each hint
_BRANCH = 12  # nodes between a window and its join
_LOST = 0.1  # the share of an input that one unread row must be; more rows are always worth a word


class _Hint(NamedTuple):
    code: str
    role: str
    message: str


def advise(trials: Trials, survey: Survey) -> Steps[list[Finding]]:
    analysis = trials.analysis
    found: list[tuple[Site, WindowSetting, _Hint]] = []
    rivalry: Finding | None = None
    for scope in analysis.scopes():
        by_outcome: dict[int, tuple[WindowSetting, _Hint | None] | None] = {}
        for cell in scope.cells.values():
            key = id(cell.state.outcome)
            if key not in by_outcome:
                if trials.spend(2):
                    yield
                site = Site(analysis.document, scope, cell)
                setting = survey.window(site) if cell.node.role is Role.OPERATOR and not cell.state.faults else None
                by_outcome[key] = setting and (setting, _hint(site, setting, setting.window))
            if judged := by_outcome[key]:
                setting, hint = judged
                if hint or (not setting.learned and max(setting.window.stride, default=1) > 1):
                    site = Site(analysis.document, scope, cell)
                    if scope.certain(cell).inputs != cell.state.inputs:
                        continue
                    if hint:
                        found.append((site, setting, hint))
                    elif rivalry is None or (rivalry.scope is scope and rivalry.cell and cell < rivalry.cell):
                        rivalry = (yield from _rivalry(trials, survey, site, setting)) or rivalry
    found.sort(key=lambda entry: entry[0].cell.order)
    findings = [rivalry] if rivalry else []
    for count, (site, setting, hint) in enumerate(found[:MAX_HINTS]):
        better = [(role, w) for role, w in _alternatives(site, setting) if not _hint(site, setting, w)]
        fixes = (yield from _fixes(trials, survey, site, setting, better)) if count < _MOST_FIXED else ()
        findings.append(_finding(site, hint, fixes))
    return analysis.admit(findings)


def _finding(site: Site, hint: _Hint, fixes: tuple[Fix, ...], *related: Related) -> Finding:
    place = node_place(site.scope.environment.dialect, site.node, ("attribute", hint.role), ("attribute", "kernel"))
    diagnostic = Diagnostic(hint.code, "hint", hint.message, place, site.node.label, related=related, fixes=fixes)
    return Finding(diagnostic, site.scope, site.cell)


def _hint(site: Site, setting: WindowSetting, window: Window) -> _Hint | None:
    for i, size in enumerate(() if window.transposed else input_sizes(site, setting)):
        kernel, stride = window.kernel[i], window.stride[i]
        if not isinstance(kernel, int) or stride < 1 or (stride == 1 and max(window.pads[i]) < kernel):
            continue
        word = window_word(site, setting, i)
        extent, count = window.dilation[i] * (kernel - 1) + 1, output_size(window, i, size)
        # A 1x1 window with stride 2 is how residual networks halve their shortcuts.
        if stride > extent and (extent, stride) != (1, 2) and count != 1:
            message = f"Stride {stride} exceeds the kernel of {extent}, so {stride - extent} of every {stride} rows"
            return _Hint("stride-exceeds-kernel", "stride", f"{message} along {word} are never read")
        if not isinstance(size, int) or not isinstance(count, int):
            continue
        begin = effective_pads(window, i, size)[0]
        if isinstance(begin, int) and any(window.pads[i]) and (begin >= extent or (count - 1) * stride >= size + begin):
            message = f"With a pad of {max(window.pads[i])} and a kernel of {extent}, a window along {word}"
            return _Hint("window-in-padding", "pad", f"{message} lies wholly in the padding")
        lost = unread(window, i, size)
        if isinstance(lost, int) and extent > 1 and (lost > _LOST * size or lost > 2):
            message = f"The last {'row' if lost == 1 else f'{lost} rows'} of {size} along {word}"
            return _Hint(
                "unread-input", "stride", f"{message} {'is' if lost == 1 else 'are'} never read at stride {stride}"
            )
    return None


def _alternatives(site: Site, setting: WindowSetting) -> list[tuple[str, Window]]:
    """Other windows, with those first that keep the output's size."""
    present, sizes = setting.window, input_sizes(site, setting)

    def cost(variant: tuple[str, Window]) -> float:
        role, window = variant
        moves = output_sizes(window, sizes) != output_sizes(present, sizes)
        return 2 * moves + windows.COSTS[role] + oddness(window, setting.learned, sizes)

    return sorted(windows.variants(present, sizes, (), uneven=False), key=cost)


def _fixes(
    trials: Trials, survey: Survey, site: Site, setting: WindowSetting, better: list[tuple[str, Window]]
) -> Steps[tuple[Fix, ...]]:
    written = ((role, window, survey.write(site, setting, window)) for role, window in better)
    tried = 0
    for role, window, rewrite in written:
        if rewrite and rewrite.edits:
            if verdict := (yield from trials.edit(rewrite.edits, None)):
                changes, fork = [Change(site, setting, role, window)], verdict.fork
                title = titles.title(changes, [rewrite.words], fork, refreshed=0, retrains=retrains(fork))
                return (Fix(title, tuple(rewrite.edits)),)
            if (tried := tried + 1) == _TRIED:
                break
    return ()


def _rivalry(trials: Trials, survey: Survey, site: Site, pool: WindowSetting) -> Steps[Finding | None]:
    """A pool that meets a convolution which rounds another way."""
    sizes = input_sizes(site, pool)
    for other, setting in _rivals(survey, site):
        comparable = setting.learned and setting.window.stride == pool.window.stride
        parting = comparable and input_sizes(other, setting) == sizes and _parting(pool.window, setting.window, sizes)
        if not parting:
            continue
        size, ours, theirs = parting
        message = (
            f"'{site.node.label}' and '{other.node.label}' agree only at some sizes: "
            f"an input of {size} instead of {sizes[0]} gives {ours} here and {theirs} there"
        )
        now = output_sizes(pool.window, sizes)
        alike = [(role, w) for role, w in _alternatives(site, pool) if output_sizes(w, sizes) == now]
        better = [(role, w) for role, w in alike if not _parting(w, setting.window, sizes)]
        fixes = yield from _fixes(trials, survey, site, pool, better)
        place = node_place(site.scope.environment.dialect, other.node, ("attribute", "stride"))
        related = Related(place, "the branch that it is joined with")
        return _finding(site, _Hint("fragile-branches", "stride", message), fixes, related)
    return None


def _parting(ours: Window, theirs: Window, sizes: Shape) -> tuple[int, object, object] | None:
    """The next size at which two windows that agree now give different outputs."""
    size = sizes[0] if sizes else None
    if not isinstance(size, int) or output_size(ours, 0, size) != output_size(theirs, 0, size):
        return None
    results = ((n, output_size(ours, 0, n), output_size(theirs, 0, n)) for n in range(size + 1, size + 9))
    return next((result for result in results if result[1] != result[2]), None)


def _rivals(survey: Survey, site: Site) -> Iterator[tuple[Site, WindowSetting]]:
    """The last strided window on each other branch of the join that a node leads to."""
    cell = site.cell
    for _ in range(_BRANCH):
        if len(cell.users) != 1:
            return
        previous, cell = cell, cell.users[0]
        branches = [source for source in cell.sources() if source.node.role is Role.OPERATOR and source is not previous]
        for branch in branches:
            yield from _last_strided(survey, site, branch)
        if branches:
            return


def _last_strided(survey: Survey, site: Site, cell: Cell) -> Iterator[tuple[Site, WindowSetting]]:
    for _ in range(_BRANCH):
        setting = survey.window(site._replace(cell=cell))
        if setting and max(setting.window.stride, default=1) > 1:
            yield site._replace(cell=cell), setting
            return
        if not cell.sources():
            return
        cell = cell.sources()[0]
