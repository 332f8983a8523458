"""The options that several commands share. Nothing here runs the engine."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

import click

from shapelens.cli.console import exits
from shapelens.config.layers import Layer, options_from_json
from shapelens.config.options import PHASES, Options, show_binding
from shapelens.config.settings import Config, find_config, load_config
from shapelens.dialects.detect import FORMS
from shapelens.reports.formats import FORMATS

Command: TypeAlias = Callable[..., Any]


class Settings:
    """What the flags say, over the configuration file of each path."""

    def __init__(self, layer: Layer, config_path: str | None = None) -> None:
        self.layer = layer
        asked = options_from_json(layer)
        self.sizes = {*map(str, asked.inputs), *(show_binding(*binding) for binding in asked.dims)}
        self._given = load_config(config_path) if config_path else None
        self._by_folder: dict[str, Config] = {}
        self._by_path: dict[str | None, Config] = {}

    def config_for(self, path: str) -> Config:
        if self._given:
            return self._given
        folder = os.path.dirname(path)
        if folder not in self._by_folder:
            found = find_config(path)
            if found not in self._by_path:
                self._by_path[found] = load_config(found)
            self._by_folder[folder] = self._by_path[found]
        return self._by_folder[folder]

    def options_for(self, path: str) -> Options:
        return options_from_json(self.layer, self.config_for(path).options_for(path))


def _with(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def analysis_options(command: Command) -> Command:
    """Gives the command one argument, `settings`, for all of these. What the command returns is its exit status."""

    @exits
    @wraps(command)
    def run(*, config: str | None, inputs: tuple[str, ...], dims: tuple[str, ...], **arguments: Any) -> Any:
        layer = {key: arguments.pop(key) or None for key in Options._fields if key in arguments}
        return command(settings=Settings(layer | {"inputs": list(inputs), "dims": list(dims)}, config), **arguments)

    return _with(
        run,
        click.option(
            "--input",
            "inputs",
            multiple=True,
            metavar="[NAME=]DIMS[:DTYPE]",
            help="Use this shape for an input, as in data=1,3,height,? or ids=batch,128:int64. Repeatable. "
            "Without names, the shapes go to the inputs in sorted name order.",
        ),
        click.option(
            "--dim",
            "dims",
            multiple=True,
            metavar="NAME=SIZE",
            help="Give a symbol this size in every input that has it, as in batch=2. Repeatable.",
        ),
        click.option("--strict-type", is_flag=True, help="An --input of another type than the file's is an error."),
        click.option("--strict-lens", is_flag=True, help="An --input of other dims than the file's is an error."),
        click.option("--phase", type=click.Choice(PHASES), help="Caffe's phase.  [default: test]"),
        click.option("--scale", metavar="LETTER", help="A YOLO file's scale.  [default: that in its name, or all]"),
        click.option(
            "--weights",
            type=click.Path(exists=True, dir_okay=False),
            help="The .caffemodel to check a Caffe net against.  [default: the one of its stem, if any]",
        ),
        click.option("--dialect", type=click.Choice(list(FORMS)), help="Skip detection."),
        click.option("--ignore-declared", is_flag=True, help="Neither use nor check the shapes that the file records."),
        click.option(
            "--config", type=click.Path(exists=True, dir_okay=False), help="Instead of the nearest shapelens.yaml."
        ),
    )


def path_options(command: Command) -> Command:
    """Gives the command `stdin_filename`, `exclude`, `force_exclude` and `only_graphs`, as `gather` takes them."""
    return _with(
        command,
        click.option("--stdin-filename", metavar="PATH", help="The name of the text that - reads."),
        click.option("--exclude", multiple=True, metavar="GLOB", help="Skip these in folders. Repeatable."),
        click.option("--force-exclude", is_flag=True, help="Apply the excludes to paths that are named, too."),
        click.option("--only-graphs", is_flag=True, help="Skip a named .txt, .pt or the like that holds no graph."),
    )


def format_option(*formats: str) -> Callable[[Command], Command]:
    """Gives the command `form`. The first format is the default."""
    return click.option("--format", "form", type=click.Choice(formats), default=formats[0], show_default=True)


def lint_options(command: Command) -> Command:
    """Gives the command `form` and `strict`, as `conclude` takes them."""
    strict = click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
    return _with(command, format_option(*FORMATS), strict)


jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Processes to use.  [default: as many as pay]"
)
