"""Configs are published with placeholders that a script fills in. The parser sees a word in place of each."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from shapelens.dialects.triton.schema import ROOT
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.proto.tokens import COMMENT, LOOSE_STRING
from shapelens.syntax.tree import Block

_HOLE = r"\$\{[^{}\r\n]{0,200}+\}|\{\{[^{}\r\n]{0,200}+\}\}|\{%[^\r\n]{0,200}?%\}|(?<!\$)\$[A-Za-z_]\w*+"
HOLE = re.compile(_HOLE)
_TOKEN = re.compile(rf"{COMMENT}|{LOOSE_STRING}|(:\s*+)?((?<![\w.-])[\w.-]*+(?:(?:{_HOLE})[\w.-]*+)++)(?=(\s*+[,\]])?)")


class Placeholder(NamedTuple):
    start: int
    end: int
    is_value: bool  # else it may stand for any fields


def placeholders(text: str) -> Iterator[Placeholder]:
    """Those outside strings and comments."""
    for match in _TOKEN.finditer(text) if HOLE.search(text) else ():
        if match[2]:
            yield Placeholder(*match.span(2), bool(match[1] or match[3]) and "{%" not in match[2])


def _masked(text: str) -> str:
    parts, done = [], 0
    for start, end, is_value in placeholders(text):
        parts += [text[done:start], ("_" if is_value else " ") * (end - start)]
        done = end
    return "".join(parts) + text[done:]


class TemplateSyntax(ProtoSyntax):
    def scan(self, text: str, state: Hashable) -> Iterator[Block]:
        return super().scan(_masked(text), state)

    def format(self, text: str, indent: str) -> str:
        return text if any(placeholders(text)) else super().format(text, indent)


SYNTAX = TemplateSyntax(ROOT, starts=("output", "instance_group", "dynamic_batching", "ensemble_scheduling"))
