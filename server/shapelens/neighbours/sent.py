"""Answers that a client sent, for a server that opens no path."""

from __future__ import annotations

from typing import Any

from shapelens.graph.files import Question


class Sent:
    def __init__(self) -> None:
        self.answers: dict[Question, Any] = {}

    def answer(self, question: Question) -> Any:
        return self.answers.get(question)

    def add(self, rows: list[Any]) -> None:
        """Each is a question's three strings, then its answer. Raises ValueError."""
        for row in rows:
            if not (isinstance(row, list) and len(row) == 4 and all(isinstance(part, str) for part in row[:3])):
                raise ValueError("each of 'files' is [kind, path, detail, answer]")
            self.answers[Question(*row[:3])] = row[3]
