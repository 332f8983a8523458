"""`shapelens resize`."""

from __future__ import annotations

import sys

import click

from shapelens.cli.console import CLEAN, FAULTY, complain, exits, write
from shapelens.cli.flags import Settings
from shapelens.cli.gather import STDIN
from shapelens.cli.saving import destination, output_option, save
from shapelens.cli.single import open_editable
from shapelens.config.options import PHASES
from shapelens.dialects.detect import FORMS
from shapelens.engine.analysis import Analysis
from shapelens.graph.model import Role
from shapelens.repair.sizing.resize_request import requested
from shapelens.repair.trial import finish
from shapelens.reports.data import printable, start_of
from shapelens.reports.resizing import change_lines
from shapelens.reports.result import range_json
from shapelens.resizing import resize as resizing
from shapelens.resizing.factors import Refusal
from shapelens.syntax.usage import UsageError
from shapelens.text.edits import apply


@click.command()
@click.argument("path")
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="[NAME=]DIMS",
    help="An input's new shape, as in image=batch,3,224,224. Repeatable.",
)
@click.option("--dim", "dims", multiple=True, metavar="NAME=SIZE", help="Pin a symbol in every input. Repeatable.")
@output_option
@click.option("--verify", is_flag=True, help="First run the old and the new ONNX model in onnxruntime, and compare.")
@click.option("--phase", type=click.Choice(PHASES), help="Caffe's phase.  [default: test]")
@click.option("--dialect", type=click.Choice(list(FORMS)), help="Skip detection.")
@click.option("--config", type=click.Path(exists=True, dir_okay=False), help="Instead of the nearest shapelens.yaml.")
@exits
def resize(
    path: str,
    inputs: tuple[str, ...],
    dims: tuple[str, ...],
    output: str | None,
    verify: bool,
    phase: str | None,
    dialect: str | None,
    config: str | None,
) -> int:
    """Give a graph other input shapes.

    It changes all that had the old ones frozen in, so that each sample is computed as before. Exits with 1, and writes
    nothing, if the weights cannot take the shapes or the graph does not tell how a size should follow them.
    """
    if not inputs and not dims:
        raise UsageError("give the new shapes with --input or --dim")
    source, analysis, _ = open_editable(path, Settings({"dialect": dialect, "phase": phase, "inputs": []}, config))
    target = destination(source, path, output)
    if verify and not (source.is_binary and analysis.dialect.name == "onnx"):
        raise UsageError("--verify needs a binary ONNX model, which has the weights")
    try:
        snapshot, old, new = requested(analysis, {"inputs": list(inputs), "dims": list(dims)})
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error
    try:
        resized = finish(resizing.resize(snapshot, old, new))
    except Refusal as refusal:
        complain(f"{_where(analysis, path, refusal, source.is_binary)}: {refusal.reason}")
        write("Nothing was written.\n", sys.stderr)
        return FAULTY
    edited = apply(analysis.buffer.text, map(analysis.document.replacement, resized.edits))
    lines = change_lines(resized)
    if verify:
        from shapelens.cli.verifying import Mismatch, compare, sizes_to_run

        try:
            lines.append(compare(source, path, edited, resized, finish(sizes_to_run(snapshot, old))))
        except Mismatch as mismatch:
            complain(f"{target} was not written: {mismatch}")
            return FAULTY
    if not save(source, edited, path, output):
        return FAULTY
    write("".join(f"{printable(line)}\n" for line in lines), sys.stderr if target == STDIN else sys.stdout)
    return CLEAN


def _where(analysis: Analysis, path: str, refusal: Refusal, is_binary: bool) -> str:
    site = refusal.site
    if site is None:
        return path
    line = "" if is_binary else f":{start_of({'range': range_json(analysis, site.place())})}"
    return f"{path}{line}" if site.node.role is Role.OUTPUT else f"{path}{line}: at '{site.node.label}'"
