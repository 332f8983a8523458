"""Reads `shapelens.yaml`. `shapelens.schema.json` states the same form for editors."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import yaml

from shapelens.config.contract import contract_to_json
from shapelens.config.contract_reader import read_contract
from shapelens.config.options import PHASES, SEVERITIES, parse_binding, parse_input, parse_scale, weights_path
from shapelens.config.patterns import Patterns, is_valid
from shapelens.custom.reader import read_operators
from shapelens.dialects.detect import FORMS
from shapelens.graph.codes import GRADED
from shapelens.syntax.yaml_nodes import blamed_on, choice, compose, entries, is_null, items, mistake, scalar
from shapelens.text.files import encode, read_text

MAX_CONFIG_BYTES = 256 << 10
TOP_KEYS = ("exclude", "include", "phase", "scale", "severity", "operators", "overrides")
OVERRIDE_KEYS = ("files", "inputs", "dims", "phase", "scale", "weights", "dialect", "severity", "operators", "contract")


def read_config(path: str, text: str | None = None) -> dict[str, Any]:
    """What the file states, by the fields of a `Config`. Raises OSError or Mistake."""
    text = read_text(path, MAX_CONFIG_BYTES) if text is None else text
    if len(text) > MAX_CONFIG_BYTES:
        raise OSError(f"the file is larger than the limit of {MAX_CONFIG_BYTES:,} bytes")
    # YAML refuses the stand-ins for bytes that are no UTF-8, even in a comment.
    root = compose(encode(text).decode("utf-8", "replace"))
    if root is None:
        return {}
    folder = os.path.dirname(os.path.abspath(path))
    for key, node in entries(root, "settings as 'key: value'").items():
        if key in OVERRIDE_KEYS and key not in TOP_KEYS:
            raise mistake(node, f"'{key}' belongs in an entry of 'overrides'")
    top = entries(root, "settings as 'key: value'", TOP_KEYS)
    overrides = items(top["overrides"], "a list, each entry starting with '- files:'") if "overrides" in top else []
    patterns = {key: _patterns(folder, top.get(key)) for key in ("exclude", "include")}
    return {"layer": _layer(top), "overrides": tuple(_override(path, node) for node in overrides), **patterns}


def _override(path: str, node: yaml.Node) -> tuple[Patterns, dict[str, Any]]:
    found = entries(node, "'files' and the settings for them", OVERRIDE_KEYS)
    if "files" not in found or is_null(found["files"]):
        raise mistake(node, "an override needs 'files': a glob, or a list of globs")
    patterns, layer = _patterns(os.path.dirname(os.path.abspath(path)), found["files"]), _layer(found)
    if "contract" in found:
        layer["contract"] = contract_to_json(read_contract(found["contract"], os.path.basename(path)))
    if "weights" in found:
        with blamed_on(found["weights"]):
            layer["weights"] = weights_path(scalar(found["weights"], "a path"), os.path.dirname(path))
    return patterns, layer


def _patterns(folder: str, node: yaml.Node | None) -> Patterns:
    if node is None or is_null(node):
        return Patterns(folder)
    lines = []
    for item in [node] if isinstance(node, yaml.ScalarNode) else items(node, "a glob, or a list of globs"):
        line = scalar(item, "a glob")
        line = line[1:] if line.startswith("./") else line
        if not is_valid(line):
            raise mistake(item, f"'{line}' is no valid glob")
        if line.startswith("../"):
            raise mistake(item, "a glob reaches only the folder of this file and those below it")
        lines.append(line)
    return Patterns(folder, lines)


def _inputs(node: yaml.Node) -> list[str]:
    texts = []
    for name, shape in entries(node, "shapes by name, as in 'data: [1, 3, 224, 224]'").items():
        texts.append(f"{name}={_shape(shape)}")
        with blamed_on(shape):
            parse_input(texts[-1])
    return texts


def _dims(node: yaml.Node) -> list[str]:
    texts = []
    for name, size in entries(node, "sizes by symbol, as in 'batch: 2'").items():
        texts.append(f"{name}={scalar(size, 'a size')}")
        with blamed_on(size):
            parse_binding(texts[-1])
    return texts


def _shape(node: yaml.Node) -> str:
    if isinstance(node, yaml.SequenceNode):
        return ",".join("?" if is_null(dim) else scalar(dim, "a size, a symbol or null") for dim in node.value)
    return scalar(node, 'dims, as in [1, 3, 224, 224] or "batch,128:int64"')


def _scale(node: yaml.Node) -> str:
    with blamed_on(node):
        return parse_scale(scalar(node, "a scale, such as n"))


def _severity(node: yaml.Node) -> dict[str, str]:
    found = entries(node, "severities by code, as in 'unknown-operator: off'", GRADED, "code")
    return {code: choice(level, SEVERITIES, "severity") for code, level in found.items()}


_OPTIONS: dict[str, Callable[[yaml.Node], object]] = {
    "inputs": _inputs,
    "dims": _dims,
    "phase": lambda node: choice(node, PHASES, "phase"),
    "scale": _scale,
    "dialect": lambda node: choice(node, FORMS, "dialect"),
    "severity": _severity,
    "operators": read_operators,
}


def _layer(found: dict[str, yaml.Node]) -> dict[str, Any]:
    return {key: _OPTIONS[key](node) for key, node in found.items() if key in _OPTIONS}
