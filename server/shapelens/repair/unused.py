"""Operators whose outputs nothing reads."""

from __future__ import annotations

from collections.abc import Iterable

from shapelens.engine.site import Net, Site
from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Role
from shapelens.graph.positions import PositionNaming
from shapelens.repair.trial import Steps

UNUSED = "unused-node"
MOST = 20  # for a file
_LONGEST = 1_000  # nodes of a dead chain that are counted


def unused(snapshot: Snapshot) -> Steps[list[Finding]]:
    """One for the end of each dead chain."""
    by_position = isinstance(snapshot.dialect.naming, PositionNaming)
    ends: list[Site] = []
    if by_position:
        ends += _unread_layers(snapshot)
    elif not any(finding.diagnostic.severity == "error" for finding in snapshot.findings()):  # it may hide a reader
        for net in snapshot.nets():
            ends += _unread_nodes(snapshot, net)
            yield
    return snapshot.admit(_finding(site, by_position) for site in sorted(ends)[:MOST])


def _unread_layers(snapshot: Snapshot) -> Iterable[Site]:
    from shapelens.repair.indices.layers import layers_of

    layers = layers_of(snapshot)
    # An index that names no earlier layer is an error, and was probably meant for the unread one.
    if layers is None or any(not 0 <= reference.target < reference.reader for reference in layers.references):
        return ()
    if any(not site.node.inputs and site.has_error for site in layers.sites):
        return ()
    return (site for site in layers.sites[:-1] if snapshot.dialect.needs_reader(site.node) and not site.dependents())


def _unread_nodes(snapshot: Snapshot, net: Net) -> Iterable[Site]:
    """Where a graph names no results, its ends are taken for them."""
    ends = net.ends()
    if not any(site.node.role is Role.OUTPUT and site.node.inputs for site in ends):
        return ()
    operators = (site for site in ends if site.node.role is Role.OPERATOR and any(site.node.outputs))
    return (site for site in operators if snapshot.dialect.needs_reader(site.node))


def _finding(site: Site, by_position: bool) -> Finding:
    node, word = site.node, site.dialect.node_word
    subject = f"{word} {node.outputs[0]} ({node.written_op})" if by_position else f"{node.written_op} '{node.label}'"
    message = f"Nothing reads {subject}"
    if before := _only_for(site):
        count = f"{before:,}{' or more' * (before >= _LONGEST)} {word}s" if before > 1 else word
        message += f", so the {count} that only it needs {'are' if before > 1 else 'is'} of no use either"
    return Finding(Diagnostic(UNUSED, "warning" if by_position else "hint", message, site.place(), node.label), site)


def _only_for(end: Site) -> int:
    """How many operators serve nothing but this one."""
    dead, readers = [end], dict[Site, int]()
    for site in dead:
        for source in site.producers() if len(dead) <= _LONGEST else ():
            if source.node.role is Role.OPERATOR and source.node.inputs and site.dialect.needs_reader(source.node):
                readers[source] = (readers.get(source) or len(source.dependents())) - 1
                if not readers[source]:
                    dead.append(source)
    return min(len(dead) - 1, _LONGEST)
