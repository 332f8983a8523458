"""Inline weights: a long run of numbers is one field, taken apart only on demand."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from shapelens.syntax.proto.tokens import BLANK
from shapelens.syntax.tree import Field

LONG_RUN = 1024

_NUMBER = r"-?(?:(?:0|[1-9][0-9]{0,40}+)(?:\.[0-9]{0,80}+)?+(?:[eE][-+]?[0-9]{1,4}+)?+[fF]?+|inf|nan)(?![\w.])"
_LIST = rf"\[{BLANK}*+(?:{_NUMBER}{BLANK}*+,{BLANK}*+){{{LONG_RUN},}}+{_NUMBER}{BLANK}*+\]"
_VALUE = r"[:,\[]\s*+([-0-9][^\s,;\]]*+|(?:inf|nan)\b)"


class Run(Field):
    """More than `LONG_RUN` numbers of one field, in brackets or each after the name. Either way it acts as a list."""

    __slots__ = ("text",)

    def __init__(self, name: str, text: str, value_start: int) -> None:
        self.text = text
        bracketed = text[value_start] == "["
        count = text.count(",", value_start) + 1 if bracketed else text.count(":")
        start = value_start if bracketed else 0

        def matches() -> Iterator[re.Match[str]]:
            return re.compile(_VALUE).finditer(text, start)

        children = Lazy(count, lambda: (Field(name, len(match[1]), 0, match[1]) for match in matches()))
        offsets = Lazy(count, lambda: (match.start(1) for match in matches()), lambda starts: array("q", starts))
        super().__init__(name, len(text), value_start, None, children, offsets, is_list=True)

    @property
    def bracketed(self) -> bool:
        return self.text[self.value_start] == "["

    def unusual(self, signed: bool) -> Iterator[tuple[int, str]]:
        """The offset and spelling of each value that is not plainly an integer of 32 bits."""
        plain = rf"{'-?' if signed else ''}[0-9]{{1,9}}+(?![\w.])"
        pattern = re.compile(rf"[:,\[]\s*+(?!{plain})([-0-9][^\s,;\]]*+|(?:inf|nan)\b)")
        for match in pattern.finditer(self.text, self.value_start if self.bracketed else 0):
            yield match.start(1), match[1]


class Lazy(Sequence[Any]):
    """A sequence whose length is free, whose iteration keeps nothing, and which is built when first indexed."""

    def __init__(
        self,
        length: int,
        produce: Callable[[], Iterator[Any]],
        keep: Callable[[Iterator[Any]], Sequence[Any]] = list,
    ) -> None:
        self._length = length
        self._produce = produce
        self._keep = keep

    @cached_property
    def _items(self) -> Sequence[Any]:
        return self._keep(self._produce())

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return self._produce()

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]


class Numbers(Lazy):
    """The decoded values of a repeated field that holds a `Run`. Two are equal when they are spelt alike."""

    def __init__(self, length: int, produce: Callable[[], Iterator[Any]], key: object) -> None:
        super().__init__(length, produce)
        self._key = key

    @staticmethod
    def of(run: Run, read: Callable[[str], Any]) -> Numbers:
        children = run.children
        return Numbers(len(children), lambda: (read(child.raw or "") for child in children), run.text)

    @staticmethod
    def joined(parts: Sequence[Sequence[Any]]) -> Sequence[Any]:
        if len(parts) == 1:
            return parts[0]
        return Numbers(sum(map(len, parts)), lambda: chain.from_iterable(parts), parts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Numbers) and self._key == other._key

    def __hash__(self) -> int:
        return len(self)

    def __repr__(self) -> str:
        return f"<{len(self)} numbers>"


def list_run(text: str, name: str, start: int, bracket: int) -> Run | None:
    """The long list of numbers that opens at `bracket`, if it is one."""
    close = text.find("]", bracket, bracket + 2 * LONG_RUN)
    match = close < 0 and re.compile(_LIST).match(text, bracket)
    return Run(name, text[start : match.end()], bracket - start) if match else None


def line_run(text: str, first: Field, start: int) -> Run | None:
    """The long run of `name: number` that `first` begins at `start`, if it does."""
    one = rf"{re.escape(first.name)} *+: *+{_NUMBER}"
    match = re.compile(rf"{one}(?:[,;]?{BLANK}++{one}){{{LONG_RUN},}}+").match(text, start)
    return Run(first.name, match[0], first.value_start) if match else None
