"""`shapelens diff`."""

from __future__ import annotations

import json

import click

from shapelens.cli.console import FAULTY, write
from shapelens.cli.flags import Settings, analysis_options, format_option
from shapelens.cli.single import open_graph
from shapelens.cli.verdict import show_errors
from shapelens.reports.changes import changes_json, render_changes


@click.command()
@click.argument("old")
@click.argument("new")
@format_option("table", "json")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if any tensor differs.")
@analysis_options
def diff(old: str, new: str, settings: Settings, form: str, exit_code: bool) -> int:
    """List the tensors whose shapes differ between two graphs.

    The first cause is on top. Either path may be - for standard input.
    """
    (before, old_file), (after, new_file) = open_graph(old, settings), open_graph(new, settings)
    changes = changes_json(before, after)
    if form == "json":
        write(json.dumps({"version": 1, "files": [old_file, new_file], "changes": changes}) + "\n")
    else:
        write(render_changes(changes, new))
    status = show_errors([old_file, new_file])
    return FAULTY if exit_code and changes else status
