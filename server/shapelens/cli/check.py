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
from shapelens.dialects.models import may_be_model
from shapelens.reports.data import counted, fails, printable
from shapelens.reports.failures import render_failures
from shapelens.syntax.usage import UsageError


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@lint_options
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff, take the best fix even if it is not safe.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, and write nothing.")
@click.option("--output", "-o", type=click.Path(dir_okay=False), help="With --fix, write the one graph or model here.")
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
    output: str | None,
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
    if output:
        targets = [_with_source(targets, output, fix and not diff)]
    elif fix and any(target.is_stdin and may_be_model(target.path) for target in targets):
        raise UsageError("--fix cannot print a binary model; leave it out")
    if not targets and not (selection["force_exclude"] or selection["only_graphs"]):
        complain("no graph files were found", "warning")
    results = run_all(Lint(fix, diff, unsafe_fixes, form == "text", bool(report), output).run, targets, jobs)
    files = [done.file for done in results]
    judge_inputs(targets, files, settings)
    for file in files if (fix or diff) and not output else ():
        if "binary" in file and any(fails(found, True) for found in file["diagnostics"]):
            is_onnx = file["dialect"] == "onnx"
            advice = "--fix --output FILE writes a mended one" if is_onnx else "mend it where it is exported"
            complain(f"{file['path']}: a binary model is never changed; {advice}", "warning")
    if diff:
        status = max(_show_patches(results), exit_status(files, strict))
    else:
        pairs = zip(targets, results, strict=True)
        piped = [done.source for target, done in pairs if fix and target.is_stdin and not output]
        write("".join(piped))
        sources = {done.file["path"]: done.source for done in results}
        status = conclude(files, sources, form, strict, sys.stderr if piped else sys.stdout)
    if report:
        with open(report, "w", encoding="utf-8") as stream:
            stream.write(render_failures(failure for done in results for failure in done.failures))
    return status


def _with_source(targets: Sequence[Target], output: str, fix: bool) -> Target:
    from shapelens.cli.saving import destination
    from shapelens.cli.single import opened

    if not fix or output == "-":
        raise UsageError("--output needs --fix without --diff, and the name of a file")
    if len(targets) != 1 or not targets[0].named:
        raise UsageError("--output takes one graph; name one file")
    source = opened(targets[0])
    destination(source, targets[0].path, output)
    return targets[0]._replace(source=source)


def _protect(report: str, targets: Sequence[Target]) -> None:
    """`--report *.prototxt` must not write over the first of them."""
    from shapelens.dialects.recognize import is_graph_file
    from shapelens.sources.kinds import is_binary_graph

    is_input = any(os.path.realpath(target.path) == os.path.realpath(report) for target in targets)
    if os.path.isfile(report) and (is_input or is_graph_file(report) or is_binary_graph(report)):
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
