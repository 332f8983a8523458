"""Whether trained weights would still fit a changed graph."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.engine.site import Inference, Site
from shapelens.engine.trial import Trial
from shapelens.graph.model import Role
from shapelens.repair.candidate import Change
from shapelens.shapes.compare import shapes_differ


def retrains(trial: Trial, changes: Sequence[Change]) -> bool:
    """A node that failed has no weights to compare, so there the role of the change tells."""
    shaping = [change.site for change in changes if change.role in ("kernel", "group", "width")]
    return any(not weight.fits for site in shaping for weight in trial.of(site).weights) or any(
        changes_weights(trial, *step) for step in trial.reached()
    )


def changes_weights(trial: Trial, site: Site, inferred: Inference) -> bool:
    return _implied(site, inferred) or _listed(site, inferred) or _copied(trial, site)


def _copied(trial: Trial, site: Site) -> bool:
    """Whether a node now reads a new constant in place of weights of another shape."""
    return any(_listed(old, new) for old, new in trial.replaced_producers(site))


def _implied(site: Site, inferred: Inference) -> bool:
    """Weights whose present shape rests on a guess prove nothing."""
    if inferred.weights == site.weights:
        return False
    pairs = zip(site.certain.weights, inferred.weights, strict=False)
    return any(shapes_differ(old.shape, new.shape) and not new.fits for old, new in pairs)


def _listed(site: Site, inferred: Inference) -> bool:
    """A node without inputs that is no graph input holds weights, unless it spells out a few sizes or axes."""
    old, new = site.output(0), inferred.output(0)
    holds = site.node.role is Role.CONSTANT or (site.node.role is Role.OPERATOR and not site.node.inputs)
    sizes = old.value is not None and (old.dtype or "").startswith("int") and (old.rank or 0) < 3
    return holds and not sizes and shapes_differ(old.shape, new.shape)
