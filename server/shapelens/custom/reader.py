"""Reads `operators` in `shapelens.yaml`, and finds the line of a mistake."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from shapelens.custom.rules import Path, RuleError, load_rule
from shapelens.dialects.detect import FORMS, load
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.syntax.yaml_nodes import entries, is_null, mistake


def read_operators(node: yaml.Node) -> dict[str, Any]:
    """The rules in their JSON form, by operator."""
    rules = {}
    for name, written in entries(node, "rules by operator, as in 'MyConv: {like: Convolution}'").items():
        places: dict[Path, yaml.Node] = {}
        rules[name] = _plain(written, (), places)
        try:
            like = load_rule(json.dumps(rules[name])).like
        except RuleError as error:
            raise mistake(_nearest(places, error.path), str(error)) from error
        if like and like.rpartition(".")[2] not in _known_operators():
            near = closest(like, _known_operators())
            hint = did_you_mean(near)
            raise mistake(places["like",], f"no dialect has an operator '{like[:80]}'{hint}")
    return rules


def _known_operators() -> Iterator[str]:
    """Lazily, since each dialect takes time to load."""
    for name, forms in FORMS.items():
        for operator in load(name, forms[0]).operators():
            yield operator.rpartition(".")[2]


def _nearest(places: dict[Path, yaml.Node], path: Path) -> yaml.Node:
    """A shape may be written without its key."""
    short = tuple(step for step in path if step != "shape")
    return next(places[found] for found in (path, short, ()) if found in places)


def _plain(node: yaml.Node, path: Path, places: dict[Path, yaml.Node]) -> Any:
    places[path] = node
    if isinstance(node, yaml.MappingNode):
        found = {key: _plain(value, (*path, key), places) for key, value in entries(node, "keys").items()}
        places.update(((*path, key.value), key) for key, value in node.value if isinstance(value, yaml.CollectionNode))
        return found
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*path, index), places) for index, item in enumerate(_rejoined(node.value))]
    if node.tag.endswith((":int", ":float", ":bool")):
        with suppress(ValueError):  # to YAML `no` is a truth, but here it is a word
            return json.loads(node.value.lower())
        with suppress(ValueError):  # YAML has more ways to write a number than JSON: .5, +2, 1_000, 0x10
            return float(node.value) if node.tag.endswith(":float") else int(node.value, 0)
    return None if is_null(node) else node.value


def _rejoined(items: list[yaml.Node]) -> list[yaml.Node]:
    """YAML splits `[min(a, b), c]` at every comma."""
    whole: list[yaml.Node] = []
    for item in items:
        last = whole[-1] if whole else None
        is_open = isinstance(last, yaml.ScalarNode) and last.value.count("(") > last.value.count(")")
        if last and is_open and isinstance(item, yaml.ScalarNode) and last.end_mark.line == item.start_mark.line:
            whole[-1] = yaml.ScalarNode("text", f"{last.value}, {item.value}", last.start_mark, item.end_mark)
        else:
            whole.append(item)
    return whole
