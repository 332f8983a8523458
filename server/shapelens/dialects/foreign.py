"""Another program's YAML or .cfg file. It is neither parsed nor checked."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from shapelens.dialects.plain import Plain
from shapelens.graph.context import FileFacts
from shapelens.graph.diagnostic import Diagnostic
from shapelens.syntax.tree import Block, Field


class _Unparsed:
    start = None
    comment = "#"

    def scan(self, text: str, state: Hashable) -> Iterator[Block]:
        yield Block(len(text), state)

    def fields(self, text: str, path: tuple[str, ...]) -> list[tuple[Field, int]] | None:
        return None

    def format(self, text: str, indent: str) -> str:
        return text


class Foreign(Plain):
    syntax = _Unparsed()
    is_checked = False

    def review(self, diagnostic: Diagnostic, facts: FileFacts) -> Diagnostic | None:
        return None
