"""Markdown in which a file's text stays text, or plain text for an editor that draws no Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

MAX_LENGTH = 2_000

# An underscore inside a word is no emphasis, and a colon or a dot before a letter is what makes a bare link.
_SPECIAL = re.compile(r"[\\`*\[\]<>&~|#$!@]|(?<![^\W_])_|_(?![^\W_])|:(?=/)|(?<=www)\.|^[-+=]")
_BREAKS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_CODE = re.compile(r"`([^`]+)`")


def one_line(text: str, limit: int = MAX_LENGTH) -> str:
    return _BREAKS.sub(" ", text if len(text) <= limit else text[: limit - 3] + "...")


class Markup(NamedTuple):
    markdown: bool = True

    def text(self, text: str) -> str:
        return _SPECIAL.sub(r"\\\g<0>", one_line(text)) if self.markdown else one_line(text)

    def code(self, text: str) -> str:
        text = one_line(text)
        if not self.markdown or not text:
            return text
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"

    def bold(self, text: str) -> str:
        return f"**{self.text(text.strip())}**" if self.markdown and text.strip() else one_line(text)

    def link(self, shown: str, target: str | None) -> str:
        """`shown` is markup already, and `target` a URI with its escapes."""
        return f"[{shown}]({target})" if self.markdown and target else shown

    def prose(self, text: str) -> str:
        """A sentence whose only markup is `code`."""
        return "".join((self.code if i % 2 else self.text)(part) for i, part in enumerate(_CODE.split(text)))

    def page(self, sections: Iterable[Iterable[str]]) -> str:
        """Sections of lines; empty ones are left out."""
        texts = (("  \n" if self.markdown else "\n").join(filter(None, lines)) for lines in sections)
        return "\n\n".join(filter(None, texts))
