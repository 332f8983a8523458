"""What a `shapelens.yaml` takes for granted about the graphs that it governs, and where it says so."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import yaml

from shapelens.config.layers import Layer
from shapelens.config.options import parse_binding, parse_input, show_binding
from shapelens.config.patterns import Patterns
from shapelens.config.settings import Config
from shapelens.syntax.yaml_nodes import compose, entries, items


class Claim(NamedTuple):
    span: tuple[int, int]
    files: Patterns | None  # None stands for all
    given: str = ""  # an input shape or a size, as `Analysis.unbound` has it
    operator: str = ""  # one that is like another


def claims(text: str, config: Config) -> Iterator[Claim]:
    """`config` is what the text was read as."""
    root = compose(text)
    top = entries(root, "") if root else {}
    yield from _claims(top, config.layer, None)
    overrides = items(top["overrides"], "") if "overrides" in top else []
    for node, (files, layer) in zip(overrides, config.overrides, strict=True):
        yield from _claims(entries(node, ""), layer, files)


def _claims(found: dict[str, yaml.Node], layer: Layer, files: Patterns | None) -> Iterator[Claim]:
    for key in ("inputs", "dims"):
        for index, written in enumerate(layer.get(key, ())):
            given = str(parse_input(written)) if key == "inputs" else show_binding(*parse_binding(written))
            yield Claim(_span(found[key].value[index][0]), files, given)
    for name, rule in (entries(found["operators"], "") if "operators" in found else {}).items():
        if like := entries(rule, "").get("like"):
            yield Claim(_span(like), files, operator=name)


def _span(node: yaml.Node) -> tuple[int, int]:
    return node.start_mark.index, node.end_mark.index
