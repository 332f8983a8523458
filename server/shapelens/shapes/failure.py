"""A rule's refusal, as data."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias, TypedDict

from shapelens.shapes.dims import Dim
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.spelling import did_you_mean

Severity: TypeAlias = Literal["error", "warning", "information", "hint"]
Operand: TypeAlias = str | int  # where a node holds a number or a list: an attribute's name, or an input's index

# Rules do not know names. These stand in a message for the operator and for an input's quoted name.
OP = "\0op\0"
_PLACEHOLDER = re.compile(r"\0(op|\d+)\0")


def operand(index: int) -> str:
    return f"\0{index}\0"


def with_names(message: str, op: str, inputs: Sequence[str]) -> str:
    def name(match: re.Match[str]) -> str:
        if match[1] == "op":
            return op
        index = int(match[1])
        return f"'{inputs[index]}'" if index < len(inputs) and inputs[index] else f"input {index}"

    return _PLACEHOLDER.sub(name, message)


class Side(NamedTuple):
    """One party to a disagreement: an axis of an input, or with no axis its whole shape."""

    input: int
    axis: int | None = None


class Failure(Exception):
    """Raised by a rule that refuses its node, or passed to `Context.report` by one that goes on.

    `attribute`, else `input`, else `output`, says what to mark; with none it is the operator. A shared function names
    a window's setting by its role (kernel, stride, dilation, pad, output_padding), and the dialect marks that.
    `sides` are the dims at fault, from which blame walks upstream.
    `dispute` is the size of a lone side, and the size that the rule needs there.
    `sizes` are pairs that should be equal, where the sides alone do not tell them.
    `likely` are the outputs to go on with, and `certain` is the part of them that holds however the mistake is mended.
    `suggestion` is a name to write in place of the marked one.
    `subject` is the name that it is about, for `Dialect.review`; by default that of the marked input.
    `tolerated` is for what other builds of the framework run as it stands, so that no fix is safe.
    `once` is for a fault of the whole file that many nodes meet: only the first of a graph is shown.
    """

    def __init__(
        self,
        code: str,
        message: str,
        *,
        attribute: str | None = None,
        input: int | None = None,
        output: int | None = None,
        sides: Sequence[Side] = (),
        dispute: tuple[Dim, Dim] | None = None,
        sizes: Sequence[tuple[int, int]] = (),
        likely: Sequence[Tensor] = (),
        certain: Sequence[Tensor] = (),
        severity: Severity = "error",
        suggestion: str | None = None,
        subject: str | None = None,
        tolerated: bool = False,
        once: bool = False,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.attribute = attribute
        self.input = input
        self.output = output
        self.sides = tuple(sides)
        self.dispute = dispute
        self.sizes = tuple(sizes)
        self.likely = tuple(likely)
        self.certain = tuple(certain)
        self.severity = severity
        self.suggestion = suggestion
        self.subject = subject
        self.tolerated = tolerated
        self.once = once

    def as_warning(self) -> Failure:
        """For a rule to report and go on. Without its traceback it keeps no frames alive."""
        self.severity = "warning"
        return self.with_traceback(None)


class Marked(TypedDict):
    attribute: str | None
    input: int | None


def at(source: Operand | None) -> Marked:
    """The arguments of a Failure that mark an operand."""
    return {"attribute": source, "input": None} if isinstance(source, str) else {"attribute": None, "input": source}


def bad_operand(source: Operand | None, needed: str) -> Failure:
    """Refuses an attribute, or a constant input."""
    code = "invalid-input" if isinstance(source, int) else "invalid-attribute"
    return Failure(code, f"{OP} needs {needed}", **at(source))


def refused(message: str, source: Operand | None) -> Failure:
    return Failure("invalid-input" if isinstance(source, int) else "invalid-attribute", message, **at(source))


def count_mismatch(what: str, found: int, least: int, most: int | None, listed: str = "") -> Failure:
    """Too few or too many inputs or outputs. With no `most`, there is no upper limit."""
    needed = f"{least} or more" if most is None else str(least) if least == most else f"{least} to {most}"
    return Failure("wrong-arity", f"{OP} needs {needed} {what}{'s' * (needed != '1')}{listed}, but has {found}")


def misspelt_operator(complaint: str, meant: str) -> Failure:
    """Only a warning, since a fork or a plug-in may have an operator of just that name."""
    return Failure("unknown-operator", complaint + did_you_mean(meant), severity="warning", suggestion=meant)
