"""From the files' results to the report and the exit status. Nothing here runs the engine."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import TextIO

from shapelens.cli.console import CLEAN, FAULTY, WRONG_CALL, complain, has_color, write
from shapelens.cli.flags import Settings
from shapelens.cli.gather import Target
from shapelens.reports.data import Json, fails
from shapelens.reports.formats import render
from shapelens.reports.origins import locate_origins
from shapelens.reports.text import render_tally


def judge_inputs(targets: Sequence[Target], files: Sequence[Json], settings: Settings) -> None:
    """Gives an `error` to each file whose input shapes were a wrong call.

    An --input or --dim must fit each graph that is named, but only one of those found in folders. One from a
    configuration file must fit each graph that its glob covers. A file that is no graph is blamed only if there is no
    other.
    """
    given = settings.sizes
    unused = [set(file.pop("unused_inputs", ())) for file in files]
    read = [names for file, names in zip(files, unused, strict=True) if "error" not in file]
    nowhere = given.intersection(*read)
    has_graph = any(file["dialect"] for file in files)
    for target, file, names in zip(targets, files, unused, strict=True):
        problems = file.pop("usage_errors", ())
        if not file["dialect"]:
            wrong = not has_graph and bool(names & nowhere)
        else:
            wrong = target.named or bool(names & nowhere or names - given)
        if problems and wrong:
            source = "" if names & given else f" (from {settings.config_for(target.path).path})"
            file["error"] = "; ".join(problems) + source
    if settings.layer.get("weights") and all(file["dialect"] != "caffe" for file in files):
        for file in files:
            file.setdefault("error", "--weights is for Caffe nets, and this is none")


def exit_status(files: Sequence[Json], strict: bool = False) -> int:
    """It also says on standard error which files could not be analysed as asked."""
    failed = [file for file in files if "error" in file]
    for file in failed:
        complain(f"{file['path']}: {file['error']}")
    if failed:
        return WRONG_CALL
    return FAULTY if any(fails(found, strict) for file in files for found in file["diagnostics"]) else CLEAN


def conclude(
    files: Sequence[Json], sources: Mapping[str, str], form: str, strict: bool, stream: TextIO | None = None
) -> int:
    """Prints the report of `check`, and gives its exit status. Call `judge_inputs` first."""
    stream = stream or sys.stdout
    locate_origins(files)
    write(render(form, files, sources, color=has_color(stream), strict=strict), stream)
    status = exit_status(files, strict)
    if form in ("text", "concise"):
        write(render_tally(files), stream if form == "text" else sys.stderr)
    return status


def show_errors(files: Sequence[Json]) -> int:
    """For a command whose output is something else: the errors go to standard error. Gives the exit status."""
    errors = [file | {"diagnostics": [found for found in file["diagnostics"] if fails(found, False)]} for file in files]
    write(render("concise", errors, {}, color=has_color(sys.stderr)), sys.stderr)
    return exit_status(files)
