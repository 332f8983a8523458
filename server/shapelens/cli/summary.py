"""`shapelens summary`."""

from __future__ import annotations

import click

from shapelens.cli.console import write
from shapelens.cli.flags import Settings, analysis_options, format_option
from shapelens.cli.single import open_graph
from shapelens.cli.verdict import show_errors
from shapelens.reports.data import render_json
from shapelens.reports.summary import render_summary, render_summary_csv, summary_json


@click.command()
@click.argument("path")
@format_option("table", "json", "csv")
@analysis_options
def summary(path: str, settings: Settings, form: str) -> int:
    """Count parameters, multiply-adds and activation memory."""
    analysis, file = open_graph(path, settings)
    file |= summary_json(analysis)
    if form == "json":
        write(render_json([file]))
    else:
        write(render_summary_csv(file) if form == "csv" else render_summary(file))
    return show_errors([file])
