"""Tells apart the problems that only a tried shape brings."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.config.options import Options
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.repair.trial import Steps

_GRAVE = ("error", "warning")


def marked(snapshot: Snapshot, untried: Options, diagnostics: Sequence[Diagnostic]) -> Steps[list[Diagnostic]]:
    """`untried` are the options without the tried shapes. Only what inference finds is compared."""
    options = snapshot.options
    tried = [str(shape) for shape in options.inputs if shape not in untried.inputs]
    tried += [f"{name}={size}" for name, size in options.dims if (name, size) not in untried.dims]
    found = {_key(each.diagnostic) for each in snapshot.findings() if each.site and each.diagnostic.severity in _GRAVE}
    if not (tried and found):
        return list(diagnostics)
    plain = yield from snapshot.under(options._replace(inputs=untried.inputs, dims=untried.dims))
    found -= {_key(each.diagnostic) for each in plain.findings()}
    # A node that fails behind another's mistake is not told of, but it fails without the tried shape too.
    failing = {site.node.label for net in plain.nets() for site in net.faulty() if site.refusal}
    note = f" (only with the tried {' and '.join(tried)})"
    return [
        each._replace(message=each.message + note) if _key(each) in found and each.node not in failing else each
        for each in diagnostics
    ]


def _key(diagnostic: Diagnostic) -> tuple[str, str | None]:
    return diagnostic.code, diagnostic.node
