"""`shapelens annotate`."""

from __future__ import annotations

import sys

import click

from shapelens.cli.console import CLEAN, FAULTY, complain, exits, write
from shapelens.cli.flags import Settings
from shapelens.cli.saving import destination, output_option, save
from shapelens.cli.single import open_editable
from shapelens.config.options import Options
from shapelens.dialects.detect import FORMS
from shapelens.repair.records.annotation import annotate as record_shapes
from shapelens.reports.data import counted, fails, printable
from shapelens.reports.result import plain_json
from shapelens.sources.onnx.value_info import add_value_info


@click.command()
@click.argument("path")
@output_option
@click.option("--dialect", type=click.Choice(list(FORMS)), help="Skip detection.")
@click.option("--config", type=click.Path(exists=True, dir_okay=False), help="Instead of the nearest shapelens.yaml.")
@exits
def annotate(path: str, output: str | None, dialect: str | None, config: str | None) -> int:
    """Record every inferred shape in the file.

    Netron and runtimes then show them. Exits with 1, and writes nothing, if the graph has errors other than wrong
    records, or its format has no place for shapes.
    """
    source, analysis, _ = open_editable(path, Settings({"dialect": dialect, "inputs": []}, config))
    target = destination(source, path, output)
    # Records must hold for the inputs that the file declares, whatever shapelens.yaml tries.
    analysis.configure(Options(dialect=analysis.options.dialect, operators=analysis.options.operators))
    done = record_shapes(analysis.settle(), add_value_info if analysis.dialect.name == "onnx" else None)
    errors = [found for found in plain_json(analysis, path)["diagnostics"] if fails(found, False)]
    if errors:
        complain(f"{target} was not written, since {path} has {counted(len(errors), 'error')}: {errors[0]['message']}")
        return FAULTY
    changed = done.added + done.completed + done.corrected
    if done.unrecorded and not changed:
        lacking = counted(done.unrecorded, "known shape")
        complain(f"{target} was not written: {path} has no record for {lacking}, and records are added only to ONNX")
        return FAULTY
    if not save(source, analysis.buffer.text, path, output):
        return FAULTY
    counts = f"{counted(done.added, 'record')} added, {done.completed:,} completed, {done.corrected:,} corrected"
    left = f"; {counted(done.unrecorded, 'tensor')} without a record to fill" if done.unrecorded else ""
    write(f"{printable(target)}: {counts}{left}.\n", sys.stderr)
    return CLEAN
