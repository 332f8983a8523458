"""`shapelens explain`."""

from __future__ import annotations

import click

from shapelens.cli.console import CLEAN, exits, write
from shapelens.cli.flags import format_option
from shapelens.graph.codes import CODES
from shapelens.reports.explanations import render_list, render_markdown, render_page, render_text
from shapelens.syntax.usage import one_of


@click.command()
@click.argument("code", required=False)
@format_option("text", "markdown")
@exits
def explain(code: str | None, form: str) -> int:
    """Tell what a diagnostic means, with an example and its fix.

    Without a CODE, list them all.
    """
    if code is None:
        write(render_list() if form == "text" else render_page())
    else:
        write((render_text if form == "text" else render_markdown)(one_of(code, CODES, "code")))
    return CLEAN
