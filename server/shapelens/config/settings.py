"""`shapelens.yaml`: which file governs a path, and the options that it gives."""

from __future__ import annotations

import os
from types import MappingProxyType
from typing import NamedTuple

from shapelens.config.layers import Layer, options_from_json
from shapelens.config.options import Options
from shapelens.config.patterns import Patterns
from shapelens.syntax.usage import UsageError
from shapelens.text.files import cause

FILENAME = "shapelens.yaml"


class ConfigError(UsageError):
    """A mistake in a configuration file. The line and column start at 1."""

    def __init__(self, path: str, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(f"{path}:{line}:{column}: {message}")
        self.path = path
        self.message = message
        self.line = line
        self.column = column


class Config(NamedTuple):
    path: str | None = None
    layer: Layer = MappingProxyType({})
    overrides: tuple[tuple[Patterns, Layer], ...] = ()
    exclude: Patterns = Patterns(os.sep)
    include: Patterns = Patterns(os.sep)

    def options_for(self, path: str) -> Options:
        options = options_from_json(self.layer)
        for patterns, layer in self.overrides:
            if patterns.verdict(path):
                options = options_from_json(layer, options)
        return options


def find_config(path: str) -> str | None:
    """The nearest configuration file for a graph file, which need not exist."""
    path = os.path.abspath(path)
    while (folder := os.path.dirname(path)) != path:
        if os.path.isfile(found := os.path.join(folder, FILENAME)):
            return found
        path = folder
    return None


def load_config(path: str | None, text: str | None = None) -> Config:
    """With no path, the defaults. `text` stands in for what is on disk. Raises ConfigError."""
    if path is None:
        return Config()
    from shapelens.config.reader import read_config
    from shapelens.syntax.yaml_nodes import Mistake

    try:
        return Config(path, **read_config(path, text))
    except OSError as error:
        raise ConfigError(path, cause(error)) from error
    except Mistake as error:
        raise ConfigError(path, error.message, error.line + 1, error.column + 1) from error


def resolve(path: str, layer: Layer | None = None, config_path: str | None = None) -> Options:
    """A graph file's options: those of its configuration file as it is now, with `layer` on top. Raises UsageError."""
    return options_from_json(layer or {}, load_config(config_path or find_config(path)).options_for(path))
