"""Which layers run, by phase, level and stage."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from shapelens.graph.context import FileFacts
from shapelens.graph.diagnostic import Diagnostic


def runs(layer: Mapping[str, Any], facts: FileFacts, phase: str) -> bool:
    include, exclude = layer.get("include"), layer.get("exclude")
    if bool(include) == bool(exclude):  # a layer with both stays, to be refused
        return True
    state = facts.fact("state") or {}
    return any(_holds(rule, state, phase) for rule in include or exclude or ()) == bool(include)


def _holds(rule: Mapping[str, Any], state: Mapping[str, Any], phase: str) -> bool:
    level, stages = state.get("level", 0), set(state.get("stage", ()))
    return bool(
        rule.get("phase", phase).lower() == phase
        and rule.get("min_level", level) <= level <= rule.get("max_level", level)
        and stages.issuperset(rule.get("stage", ()))
        and stages.isdisjoint(rule.get("not_stage", ()))
    )


def explain_missing(diagnostic: Diagnostic, facts: FileFacts) -> Diagnostic:
    """Says so where a missing blob is the top of a layer that does not run."""
    if diagnostic.subject in facts.facts("input"):  # it lacks a shape, not a writer
        return diagnostic
    complaint = f"There is no blob named '{diagnostic.subject}'"
    writers = [layer for layer in facts.facts("conditional") if diagnostic.subject in layer.get("top", ())]
    if not facts.facts("state") and any(map(_needs_state, writers)):
        when = "only at a stage or level that a solver sets; name it in the net's 'state' to check what follows"
        message = f"{complaint}; the layer that writes it runs {when}"
        return diagnostic._replace(message=message, severity="information", replacement=None)
    if not writers:
        return diagnostic
    layer = writers[0]
    phase = next((phase for phase in ("train", "test") if runs(layer, facts, phase)), None)
    when = f"only with --phase {phase}" if phase else "only at another stage or level of the net's 'state'"
    # A file for training alone is sound as Caffe loads it. One with an Input is meant for the test phase.
    for_training = phase == "train" and layer.get("type") != "Input"
    message = f"{complaint}; the layer that writes it runs {when}"
    severity = "warning" if for_training else diagnostic.severity
    return diagnostic._replace(message=message, severity=severity, replacement=None)


def _needs_state(layer: Mapping[str, Any]) -> bool:
    rules = (*layer.get("include", ()), *layer.get("exclude", ()))
    return any(rule.keys() - {"phase"} for rule in rules)
