"""The `shapelens-headless` command."""

from __future__ import annotations

import asyncio
from typing import Any

import click

from shapelens.cli.console import complain
from shapelens.cli.flags import Settings, analysis_options, lint_options, path_options
from shapelens.cli.gather import gather
from shapelens.cli.verdict import conclude, judge_inputs
from shapelens.lsp.framing import parse_address
from shapelens.syntax.usage import UsageError
from shapelens_headless.client import ServerLost
from shapelens_headless.lint import lint_all


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="shapelens", prog_name="shapelens-headless")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--connect", metavar="[HOST:]PORT", help="Use a running `shapelens serve --tcp` instead of a new server.")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for one file's result.",
)
@lint_options
@path_options
@analysis_options
def main(
    paths: tuple[str, ...],
    settings: Settings,
    connect: str | None,
    timeout: float,
    form: str,
    strict: bool,
    **selection: Any,
) -> int:
    """Lint graph files and folders through a language server, with the results of `shapelens check`.

    Exits with 0 if there are no errors, 1 if there are, and 2 on a wrong call, an unreadable path or a lost server.
    """
    try:
        address = None if connect is None else parse_address(connect)
    except ValueError as error:
        raise UsageError(f"--connect {error}") from error
    targets = gather(paths, settings, **selection)
    if not targets and not (selection["force_exclude"] or selection["only_graphs"]):
        complain("no graph files were found", "warning")
    try:
        results = asyncio.run(lint_all(targets, address, timeout, form == "text"))
    except ServerLost as error:
        raise UsageError(str(error)) from error
    files = [result.file for result in results]
    judge_inputs(targets, files, settings)
    return conclude(files, {result.file["path"]: result.source for result in results}, form, strict)
