"""Adds a first rule for an operator to the text of a `shapelens.yaml`, and leaves the rest as it is."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence

import yaml

from shapelens.custom.reader import read_operators
from shapelens.custom.rules import MAX_ITEMS
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.yaml_nodes import Mistake, compose, entries
from shapelens.text.edits import Replacement, apply

_Rule = Mapping[str, str | list[str]]
_ADVICE = "# Mend these shapes, or replace them with 'like: OPERATOR'. If they are right, delete 'guess'."


def add_rule(text: str, name: str, inputs: Sequence[Tensor | None], outputs: int) -> Replacement | None:
    """The first output gets the first input's shape. None if the text has a mistake, or a rule of this name."""
    dims = _dims(inputs[0] if inputs else None)
    shapes = {
        "inputs": [dims, *["[...]"] * (len(inputs) - 1)][: min(len(inputs), MAX_ITEMS)],
        "outputs": [dims if inputs else "[...]", *["[...]"] * (outputs - 1)][:MAX_ITEMS],
    }
    return _added(text, name, {"guess": "true"} | {side: listed for side, listed in shapes.items() if listed})


def add_likeness(text: str, name: str, op: str) -> Replacement | None:
    return _added(text, name, {"like": op})


def rule_start(text: str, name: str) -> int:
    """The offset of a rule that the text has."""
    root = compose(text)
    rules = entries(root, "settings")["operators"].value if root else ()
    return next(int(key.start_mark.index) for key, _ in rules if key.value == name)


def _added(text: str, name: str, rule: _Rule) -> Replacement | None:
    key = name if re.fullmatch(r"[A-Za-z_][\w.]*", name, re.ASCII) and name.lower() != "null" else json.dumps(name)
    try:
        change = _insertion(text, key, rule)
        root = compose(apply(text, [change]))
        return change if root and name in read_operators(entries(root, "settings")["operators"]) else None
    except (Mistake, KeyError):
        return None


def _dims(tensor: Tensor | None) -> str:
    if tensor is None or tensor.rank is None:
        return "[dims...]"
    letters = (tensor.layout or "").lower()
    named = letters.isalpha() and len(set(letters)) == len(letters) == tensor.rank
    return f"[{', '.join(letters if named else (f'd{axis}' for axis in range(tensor.rank)))}]"


def _insertion(text: str, key: str, shapes: _Rule) -> Replacement:
    root = compose(text)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    newline = "\r\n" if "\r\n" in text else "\n"
    margin = " " * pairs[0][0].start_mark.column if pairs else ""
    found = next(((word, rules) for word, rules in pairs if word.value == "operators"), None)
    if found is None:
        lines = [f"{margin}operators:", *_block(key, shapes, margin, "  ")]
        lead = newline * bool(text and not text.endswith("\n"))
        return Replacement(len(text), len(text), lead + newline.join(lines) + newline)
    word, rules = found
    is_mapping = isinstance(rules, yaml.MappingNode)
    if is_mapping and rules.flow_style:
        body = ", ".join(f"{k}: {v}" if isinstance(v, str) else f"{k}: [{', '.join(v)}]" for k, v in shapes.items())
        start = text.index("{", rules.start_mark.index) + 1
        return Replacement(start, start, f"{key}: {{{body}}}" + ", " * bool(rules.value))
    step = " " * (rules.value[0][0].start_mark.column - len(margin)) if is_mapping else "  "
    start = word.end_mark.index
    line = re.split("[\r\n]", text[start:], maxsplit=1)[0]
    kept = line if is_mapping else line.replace(f" {rules.value}", "", 1 if rules.value else 0)
    return Replacement(start, start + len(line), newline.join([kept, *_block(key, shapes, margin, step)]))


def _block(key: str, shapes: _Rule, margin: str, step: str) -> list[str]:
    lines = [f"{key}:", *[step + _ADVICE] * ("like" not in shapes)]
    for side, listed in shapes.items():
        if isinstance(listed, str):
            lines.append(f"{step}{side}: {listed}")
        else:
            lines += [f"{step}{side}:", *(f"{step}{step}- {shape}" for shape in listed)]
    return [margin + step + line for line in lines]
