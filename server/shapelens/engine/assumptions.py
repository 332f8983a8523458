"""What becomes of an error that follows from a rule that is only a guess."""

from __future__ import annotations

from shapelens.engine.cell import Outcome, is_error
from shapelens.shapes.failure import Failure


def has_refused(outcome: Outcome) -> bool:
    return any(is_error(failure) for failure in (outcome.refusal, *outcome.reports) if failure)


def softened(outcome: Outcome, assumption: str) -> Outcome:
    """Warnings in place of its errors. It goes on with only what is certain, so that one mistake is told once."""
    refusal = outcome.refusal
    if refusal and is_error(refusal):
        outputs = refusal.certain + tuple(x.with_shape(None) for x in outcome.outputs[len(refusal.certain) :])
        outcome = outcome._replace(outputs=outputs, refusal=_warning(refusal, assumption))
    return outcome._replace(reports=tuple(_warning(f, assumption) if is_error(f) else f for f in outcome.reports))


def _warning(failure: Failure, assumption: str) -> Failure:
    """A copy, since nodes share failures."""
    warning = Failure(failure.code, "")
    vars(warning).update(vars(failure), message=f"{failure.message} ({assumption})")
    return warning.as_warning()
