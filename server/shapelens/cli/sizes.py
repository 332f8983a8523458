"""`shapelens sizes`."""

from __future__ import annotations

import click

from shapelens.cli.console import write
from shapelens.cli.flags import Settings, analysis_options, format_option
from shapelens.cli.single import open_graph
from shapelens.cli.verdict import show_errors
from shapelens.reports.data import render_json
from shapelens.reports.sizes import render_sizes, sizes_json


@click.command()
@click.argument("path")
@format_option("table", "json")
@click.option("--max", "limit", type=click.IntRange(1), metavar="N", help="The largest size to list in JSON.")
@analysis_options
def sizes(path: str, settings: Settings, form: str, limit: int | None) -> int:
    """Tell which input sizes a graph accepts."""
    analysis, file = open_graph(path, settings)
    file |= sizes_json(analysis, limit)
    write(render_json([file]) if form == "json" else render_sizes(file))
    return show_errors([file])
