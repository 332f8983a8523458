"""`shapelens summary`."""

from __future__ import annotations

import click

from shapelens.cli.console import write
from shapelens.cli.flags import Settings, analysis_options, format_option
from shapelens.cli.single import open_editable
from shapelens.cli.verdict import show_errors
from shapelens.reports.data import render_json
from shapelens.reports.modules import render_modules
from shapelens.reports.summary import render_summary, render_summary_csv, summary_json


@click.command()
@click.argument("path")
@format_option("table", "json", "csv")
@click.option("--full", is_flag=True, help="In the table, list every node rather than modules.")
@analysis_options
def summary(path: str, settings: Settings, form: str, full: bool) -> int:
    """Count parameters, multiply-adds and activation memory."""
    source, analysis, file = open_editable(path, settings)
    file |= summary_json(analysis)
    if form == "json":
        write(render_json([file]))
    elif form == "csv":
        write(render_summary_csv(file))
    else:
        write(render_summary(file) if full else render_modules(analysis, source, file))
    return show_errors([file])
