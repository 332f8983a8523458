"""Options as JSON. Flags, an editor's settings and the rules of a file are each one such layer over the defaults."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, TypeAlias

from shapelens.config.contract import contract_from_json, contract_to_json
from shapelens.config.options import (
    PHASES,
    SEVERITIES,
    InputShape,
    Options,
    parse_binding,
    parse_input,
    parse_scale,
    weights_path,
)
from shapelens.dialects.detect import FORMS
from shapelens.syntax.usage import UsageError, one_of

Layer: TypeAlias = Mapping[str, Any]

_DEFAULTS = Options()


def options_to_json(options: Options) -> dict[str, Any]:
    return options._asdict() | {
        "inputs": list(map(str, options.inputs)),
        "dims": [f"{name}={size}" for name, size in options.dims],
        "contract": contract_to_json(options.contract),
        "severity": dict(options.severity),
        "operators": {name: json.loads(rule) for name, rule in options.operators},
    }


def options_from_json(layer: Layer, base: Options = _DEFAULTS) -> Options:
    """`base` with what the layer states; a null states nothing. Raises UsageError for any other shape of JSON."""
    changes: dict[str, Any] = {}
    for key, value in layer.items():
        one_of(key, Options._fields, "option")
        if value is None:
            continue
        if key == "inputs":
            changes[key] = _layered_inputs(base.inputs, _typed(key, value, list))
        elif key == "dims":
            changes[key] = tuple(dict([*base.dims, *map(parse_binding, map(str, _typed(key, value, list)))]).items())
        elif key == "contract":
            changes[key] = contract_from_json(_typed(key, value, dict), base.contract)
        elif key == "weights":
            changes[key] = weights_path(_typed(key, value, str))
        elif key == "severity":
            given = {code: one_of(level, SEVERITIES, "severity") for code, level in _typed(key, value, dict).items()}
            changes[key] = tuple(sorted((dict(base.severity) | given).items()))
        elif key == "operators":
            changes[key] = tuple(sorted((dict(base.operators) | _rules(_typed(key, value, dict))).items()))
        elif key == "scale":
            changes[key] = parse_scale(_typed(key, value, str))
        elif key in ("phase", "dialect"):
            changes[key] = one_of(value, PHASES if key == "phase" else FORMS, key)
        else:
            changes[key] = _typed(key, value, bool)
    return base._replace(**changes)


def _typed(key: str, value: object, kind: type) -> Any:
    if not isinstance(value, kind):
        raise UsageError(f"option '{key}' must be a {kind.__name__}, not a {type(value).__name__}")
    return value


def _rules(operators: Layer) -> dict[str, str]:
    rules = {name: json.dumps(rule) for name, rule in operators.items()}
    for name, rule in rules.items():
        from shapelens.custom.rules import load_rule

        try:
            load_rule(rule)
        except UsageError as error:
            raise UsageError(f"the rule for '{name[:80]}': {error}") from error
    return rules


def _layered_inputs(base: tuple[InputShape, ...], texts: list[object]) -> tuple[InputShape, ...]:
    """A named shape replaces the one of that name. Shapes without names cover every input, so they replace all."""
    given = [parse_input(str(text)) for text in texts]
    names = {shape.name for shape in given}
    return (*(shape for shape in base if None not in names and shape.name not in names), *given)
