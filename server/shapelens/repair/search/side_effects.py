"""Whether a fix changes a shape away from its mistake, as through another reader of a constant that it edits."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.engine.site import Inference, Site
from shapelens.engine.trial import Trial
from shapelens.graph.model import Role
from shapelens.repair.candidate import Change, Symptom
from shapelens.repair.trial import Trials, Verdict
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Edit

_REACH = 200  # nodes upstream of the error, among which an edited constant's own reader is looked for


def side_effect(
    trials: Trials, symptom: Symptom, changes: Sequence[Change], edits: Sequence[Edit], verdict: Verdict
) -> Site | None:
    """The first node whose shape changes, other than because a mended node now gives it another tensor."""
    for change in changes:
        if change.site.net != trials.net and (other := _other_reader(change, edits)):
            return other
    trial = verdict.trial
    mended = {fault.holder for fault in verdict.removed} | {symptom.target.holder}
    mended |= {change.site for change in changes if not _is_constant(change.site)}
    # Where the use is a constant's own, the mistake lies in one reader: that on the way to the error.
    of_constant = any(_is_constant(change.site) for change in changes)
    on_the_way = symptom.site.upstream(_REACH) if of_constant else {}
    unexplained: set[Site] = set()  # they differ, and not because of a mended node
    for site, inferred in trial.reached():
        if site in mended or inferred.rule_outputs == site.rule_outputs:
            continue
        expected = _without(trial, site, inferred, unexplained)
        if expected == inferred.rule_outputs:
            continue
        reshaped = [x.shape for x in expected] != [x.shape for x in inferred.rule_outputs]
        if not reshaped or _hands_on_constants(site):
            unexplained.add(site)
        elif site in on_the_way:
            on_the_way = {}
        else:
            return site
    return None


def _is_constant(site: Site) -> bool:
    return site.node.role is not Role.INPUT and not site.node.inputs


def _hands_on_constants(site: Site) -> bool:
    """Whether it works on constants alone, for another operator. Past the reach, it is taken to depend on an input."""
    sources = site.upstream(_REACH)
    is_folded = len(sources) <= _REACH and not any(source.node.role is Role.INPUT for source in sources)
    return is_folded and any(user.node.role is Role.OPERATOR for user in site.dependents())


def _without(trial: Trial, site: Site, inferred: Inference, unexplained: set[Site]) -> tuple[Tensor, ...]:
    """What the node as it was would give, with only the changes that come from mended nodes."""
    from_unexplained = [port is not None and port.site in unexplained for port in site.origins()]
    if trial.is_rewired(site):
        return site.rule_outputs
    if not (any(from_unexplained) or trial.is_edited(site) or inferred.bodies):
        return inferred.rule_outputs
    inputs = zip(from_unexplained, site.received, inferred.received, strict=True)
    return site.suppose(tuple(old if differs else new for differs, old, new in inputs)).outputs


def _other_reader(change: Change, edits: Sequence[Edit]) -> Site | None:
    """A trial does not tell what changes inside a subgraph, so there an edited constant must have one reader."""
    site = change.site
    for constant in filter(_is_constant, site.upstream(_REACH)):
        at = constant.node.at.place
        if any(place.block is at.block and at.start <= place.start < at.end for place, _ in edits):
            others = [user for user in dict.fromkeys(constant.dependents()) if user != site]
            if others and len(set(constant.dependents())) > 1:
                return others[0]
    return None
