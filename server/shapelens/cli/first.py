"""JSON results for the files that are named."""

import sys
from pathlib import Path
from typing import Any

import click

from shapelens.config.options import Options, parse_input
from shapelens.engine.analysis import Analysis
from shapelens.repair.diagnose import diagnose
from shapelens.reports.data import render_json
from shapelens.reports.result import file_json


def command(name: str) -> click.Command:
    @click.command(name)
    @click.argument("paths", nargs=-1)
    @click.option("--format", "form", default="json")
    @click.option("--input", "inputs", multiple=True)
    @click.option("--phase", default="test")
    @click.option("--dialect")
    @click.option("--ignore-declared", is_flag=True)
    @click.option("--strict-type", is_flag=True)
    @click.option("--strict-lens", is_flag=True)
    def run(paths: tuple[str, ...], form: str, inputs: tuple[str, ...], **flags: Any) -> None:
        options = Options(tuple(map(parse_input, inputs)), **flags)
        files = []
        for path in paths:
            analysis = Analysis(Path(path).read_bytes().decode("utf-8", "surrogateescape"), path, options).settle()
            files.append(file_json(analysis, diagnose(analysis), path, name == "shapes"))
        click.echo(render_json(files), nl=False)
        sys.exit(any(found["severity"] == "error" for file in files for found in file["diagnostics"]))

    return run
