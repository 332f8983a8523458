"""`shapelens check`."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from shapelens.cli.batch import Done, run_all
from shapelens.cli.console import CLEAN, FAULTY, complain, write
from shapelens.cli.flags import Settings, analysis_options, jobs_option, lint_options, path_options
from shapelens.cli.gather import Target, gather
from shapelens.cli.lint import Lint
from shapelens.cli.verdict import conclude, exit_status, judge_inputs
from shapelens.dialects.models import is_model
from shapelens.reports.data import counted, fails, printable
from shapelens.reports.failures import render_failures
from shapelens.syntax.usage import UsageError


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@lint_options
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff, take the best fix even if it is not safe.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, and write nothing.")
@click.option("--report", type=click.Path(dir_okay=False), help="Also write the failing nodes, as ge_check_op.json.")
@jobs_option
@path_options
@analysis_options
def check(
    paths: tuple[str, ...],
    settings: Settings,
    form: str,
    strict: bool,
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    report: str | None,
    jobs: int | None,
    **selection: Any,
) -> int:
    """Lint graph files and folders.

    The default PATH is the current folder, and - is standard input.
    Exits with 0 if there are no errors, 1 if there are, and 2 on a wrong call or an unreadable path.
    """
    targets = gather(paths, settings, **selection)
    if report:
        _protect(report, targets)
    if fix and any(target.is_stdin and is_model(target.path) for target in targets):
        raise UsageError("--fix cannot print a binary model; leave it out")
    if not targets and not (selection["force_exclude"] or selection["only_graphs"]):
        complain("no graph files were found", "warning")
    results = run_all(Lint(fix, diff, unsafe_fixes, form == "text", bool(report)).run, targets, jobs)
    files = [done.file for done in results]
    judge_inputs(targets, files, settings)
    for file in files if fix or diff else ():
        if "binary" in file and any(fails(found, True) for found in file["diagnostics"]):
            complain(f"{file['path']}: a binary model is never changed; mend it where it is exported", "warning")
    if diff:
        status = max(_show_patches(results), exit_status(files, strict))
    else:
        piped = [done.source for target, done in zip(targets, results, strict=True) if fix and target.is_stdin]
        write("".join(piped))
        sources = {done.file["path"]: done.source for done in results}
        status = conclude(files, sources, form, strict, sys.stderr if piped else sys.stdout)
    if report:
        with open(report, "w", encoding="utf-8") as stream:
            stream.write(render_failures(failure for done in results for failure in done.failures))
    return status


def _protect(report: str, targets: Sequence[Target]) -> None:
    """`--report *.prototxt` must not write over the first of them."""
    from shapelens.dialects.recognize import is_graph_file

    is_input = any(os.path.realpath(target.path) == os.path.realpath(report) for target in targets)
    if os.path.isfile(report) and (is_input or is_graph_file(report)):
        raise UsageError(f"--report would overwrite the graph file '{report}'; name a JSON file")


def _show_patches(results: Sequence[Done]) -> int:
    patches = [done.patch for done in results if done.patch]
    text = "".join(patches)
    if sys.stdout.isatty():
        text = "\n".join(printable(line.removesuffix("\r").expandtabs()) for line in text.split("\n"))
    write(text)
    left = sum(fails(found, False) for done in results if not done.patch for found in done.file["diagnostics"])
    others = f" No such fix mends {counted(left, 'error')}; run without --diff for details." if left else ""
    write(f"Would change {counted(len(patches), 'file')}.{others}\n", sys.stderr)
    return FAULTY if patches else CLEAN
