"""What one analysis has asked about other files, with the answers that it was given."""

from __future__ import annotations

from typing import Any

from shapelens.graph.files import Files, Question

MAX_ANSWERS = 2_000  # each half-typed name leaves some behind


class Reads:
    """An answer stands until `recheck`, so one version of a graph sees one state of each file."""

    def __init__(self, files: Files | None) -> None:
        self.files = files
        self.answers: dict[Question, Any] = {}

    def answer(self, question: Question) -> Any:
        if question not in self.answers:
            self.answers[question] = self.files.answer(question) if self.files else None
        return self.answers[question]

    def recheck(self) -> set[Question]:
        """The questions whose answers no longer stand."""
        before, self.answers = self.answers, {}
        if len(before) > MAX_ANSWERS:
            return set(before)
        return {question for question, answer in before.items() if self.answer(question) != answer}
