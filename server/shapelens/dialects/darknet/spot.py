"""What belongs at a cursor."""

import re

from shapelens.dialects.darknet.catalog import CHOICES, KINDS
from shapelens.graph.spot import Spot, Word
from shapelens.syntax.darknet import Count, kind_of, squeezed
from shapelens.syntax.tree import Block

_WORD = re.compile(r"\w*+")
_BEFORE_INDEX = re.compile(r"(?:layers|from|share_index)=(?:-?\d+,)*-?")


def spot(block: Block, text: str, offset: int) -> Spot | None:
    line = text[max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1 : offset]
    if "#" in line or ";" in line:
        return None
    start, end = offset - len(_WORD.findall(line[::-1])[0]), offset + len(_WORD.findall(text[offset:])[0])
    before = squeezed(line[: len(line) - (offset - start)])
    if before == "[":
        return Spot("operator", start, end)
    if before.endswith("=") and before[:-1] in CHOICES:
        return Spot("value", start, end, [Word(choice) for choice in CHOICES[before[:-1]]])
    if _BEFORE_INDEX.fullmatch(before):
        return Spot("tensor", start - line[: len(line) - (offset - start)].endswith("-"), end)
    if before:
        return None
    # A line that is still empty lies before the next block's header, and belongs to the section above.
    assert isinstance(block.state, Count)
    inside = block.field is not None and offset >= block.field_start
    kind = KINDS.get(kind_of(block.field.name) if block.field and inside else block.state.last)
    if kind is None:
        return None
    words = [Word(key, "" if kind.numbers.get(key) is None else f"default {kind.numbers[key]}") for key in kind.keys]
    return Spot("attribute", start, end, words)
