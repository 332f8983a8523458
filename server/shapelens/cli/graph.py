"""`shapelens graph`."""

from __future__ import annotations

import click

from shapelens.cli.console import write
from shapelens.cli.flags import Settings, analysis_options, format_option
from shapelens.cli.single import open_editable
from shapelens.cli.verdict import show_errors
from shapelens.ide.drawing import dot, mermaid
from shapelens.ide.graph_view import graph_view
from shapelens.ide.index import Index
from shapelens.ide.overview.data import Overview
from shapelens.ide.overview.html import html
from shapelens.repair.diagnose import diagnose
from shapelens.repair.trial import finish


@click.command()
@click.argument("path")
@format_option("dot", "mermaid", "html")
@analysis_options
def graph(path: str, settings: Settings, form: str) -> int:
    """Print the graph with its shapes, as DOT, Mermaid or a page of HTML."""
    source, analysis, file = open_editable(path, settings)
    index, diagnostics = Index(analysis), diagnose(analysis)
    if form == "html":
        write(html(finish(Overview(index, index.net(None), lambda _: None, source).steps(diagnostics))))
    else:
        view = graph_view(index, diagnostics)
        write(dot(view) if form == "dot" else mermaid(view))
    return show_errors([file])
