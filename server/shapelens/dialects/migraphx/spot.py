"""What belongs at a cursor, told from the text of its line alone, since that may be half typed."""

from __future__ import annotations

import re

from shapelens.dialects.migraphx.catalog import OPERATORS
from shapelens.dialects.migraphx.dtypes import DTYPES
from shapelens.dialects.migraphx.read import MODULE_NAMES
from shapelens.graph.context import FileFacts
from shapelens.graph.spot import Spot, Word
from shapelens.syntax.migraphx.instruction import split_name
from shapelens.syntax.migraphx.line import is_header, is_remark

_NAME = re.compile(r"[^\s,=()\[\]{}]*+")
_WORD = re.compile(r"\w*+")
_LINE = re.compile(r"[^\r\n]*+")
_BRACKET = re.compile(r"[\[\](){}]")
_KEY = re.compile(r"(?<!\w)(\w++)\s*+=")

_TYPE_NUMBERS = [Word(str(number), name) for number, name in enumerate(DTYPES)]
_VALUES = {
    "direction": [Word("forward"), Word("reverse"), Word("bidirectional")],
    "padding_mode": [Word("0", "explicit"), Word("1", "same_lower"), Word("2", "same_upper")],
    "pooling.mode": [Word("average"), Word("max"), Word("lpnorm")],
    "roialign.mode": [Word("average"), Word("max")],
    "resize.mode": [Word("nearest"), Word("linear"), Word("cubic")],
    "pad.mode": [Word("0", "constant"), Word("1", "reflect"), Word("2", "edge")],
    "scan_slice.direction": [Word("0", "forward"), Word("1", "reverse")],
    **dict.fromkeys(("target_type", "out_type", "buf_type", "dtype"), _TYPE_NUMBERS),
}


def spot(text: str, offset: int, facts: FileFacts) -> Spot | None:
    after = _leading(_LINE, text[offset:])
    line = _leading(_LINE, text[:offset][::-1])[::-1].lstrip(" \t\ufeff")
    name, equals = split_name(line)
    if not name or is_remark(line + after) or is_header(line + after) or " #" in line:
        return None
    before = line[equals:].lstrip()

    def around(pattern: re.Pattern[str]) -> tuple[int, int]:
        return offset - len(_leading(pattern, before[::-1])), offset + len(_leading(pattern, after))

    op, opened = _leading(_NAME, before), _open_brackets(before)
    if "->" in before:
        types = [Word(word) for word in (*DTYPES, "dynamic") if word != "tuple_type"]
        return None if opened and before[opened[-1]] == "{" else Spot("value", *around(_WORD), types)
    if op == before:
        return None if op.startswith("@param:") else Spot("operator", *around(_NAME))
    if len(opened) != 1 or before[opened[0]] == "{":
        return None
    if before[opened[0]] == "(":
        return Spot("tensor", *around(_NAME))
    if before[len(op) : opened[0]].strip():
        return Spot("value", *around(_NAME), [Word(module, "module") for module in facts.facts(MODULE_NAMES)])
    return _in_attributes(op, before[opened[0] + 1 :], after, around(_WORD))


def _leading(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return match[0] if match else ""


def _open_brackets(text: str) -> list[int]:
    opened = []
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in "[({":
            opened.append(bracket.start())
        elif opened:
            opened.pop()
    return opened


def _in_attributes(op: str, before: str, after: str, span: tuple[int, int]) -> Spot | None:
    key, equals, _ = before.rpartition(",")[2].partition("=")
    if equals:
        return Spot("value", *span, _VALUES.get(f"{op}.{key.strip()}") or _VALUES.get(key.strip(), ()))
    if op not in OPERATORS or "}" in key:
        return None
    rest = after[len(_leading(_WORD, after)) :]
    given = {*_KEY.findall(before), *_KEY.findall(rest)}
    words = [
        Word(
            name,
            f"default {default}" if default else "",
            snippet=None if rest.startswith("=") else _snippet(name, default),
        )
        for name, default in OPERATORS[op].defaults.items()
        if name not in given
    ]
    return Spot("attribute", *span, words)


def _snippet(name: str, default: str) -> str:
    return f"{name}={{$1}}" if default.startswith("{") else f"{name}=$1"
