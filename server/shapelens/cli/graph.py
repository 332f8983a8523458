"""`shapelens graph`."""

from __future__ import annotations

import click

from shapelens.cli.console import write
from shapelens.cli.flags import Settings, analysis_options, format_option
from shapelens.cli.single import open_graph
from shapelens.cli.verdict import show_errors
from shapelens.ide.drawing import dot, mermaid
from shapelens.ide.graph_view import graph_view
from shapelens.ide.index import Index
from shapelens.repair.diagnose import diagnose


@click.command()
@click.argument("path")
@format_option("dot", "mermaid")
@analysis_options
def graph(path: str, settings: Settings, form: str) -> int:
    """Print the graph with shapes on its edges, as DOT or Mermaid."""
    analysis, file = open_graph(path, settings)
    view = graph_view(Index(analysis), diagnose(analysis))
    write(dot(view) if form == "dot" else mermaid(view))
    return show_errors([file])
