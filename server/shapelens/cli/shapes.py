"""`shapelens shapes`."""

from __future__ import annotations

from functools import partial
from typing import Any

import click

from shapelens.cli.batch import Done, run_all
from shapelens.cli.console import complain, write
from shapelens.cli.flags import Settings, analysis_options, format_option, jobs_option, path_options
from shapelens.cli.gather import Target, gather
from shapelens.cli.verdict import exit_status, judge_inputs, show_errors
from shapelens.engine.analysis import Analysis
from shapelens.reports.data import render_json
from shapelens.reports.result import file_json, plain_json
from shapelens.reports.tensors import render_tensor_csv, render_tensor_tables


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@format_option("table", "json", "csv")
@jobs_option
@path_options
@analysis_options
def shapes(paths: tuple[str, ...], settings: Settings, form: str, jobs: int | None, **selection: Any) -> int:
    """Print every tensor's type and shape."""
    targets = gather(paths, settings, **selection)
    files = [done.file for done in run_all(partial(_list, form == "json"), targets, jobs)]
    for file in files:
        file.setdefault("tensors", [])
    judge_inputs(targets, files, settings)
    if form == "json":
        write(render_json(files))
        return exit_status(files)
    for target, file in zip(targets, files, strict=True):
        if target.named and not file["dialect"] and "error" not in file:
            complain(f"{target.path}: this is no graph that shapelens knows; if it is one, give --dialect", "warning")
    listed = [file for file in files if "error" not in file]
    write(render_tensor_csv(listed) if form == "csv" else render_tensor_tables(listed))
    return show_errors(files)


def _list(with_fixes: bool, target: Target, analysis: Analysis) -> Done:
    if not with_fixes:
        return Done(plain_json(analysis, target.path, tensors=True))
    from shapelens.repair.diagnose import diagnose

    return Done(file_json(analysis, diagnose(analysis), target.path, tensors=True))
