"""`shapelens pack`."""

from __future__ import annotations

import click

from shapelens.cli.console import CLEAN, FAULTY, complain, exits
from shapelens.cli.gather import STDIN, Target
from shapelens.cli.saving import save
from shapelens.cli.single import opened
from shapelens.config.options import Options
from shapelens.dialects.models import is_model, model_dialect
from shapelens.engine.analysis import Analysis
from shapelens.reports.data import counted, fails
from shapelens.reports.result import plain_json
from shapelens.syntax.usage import UsageError


@click.command()
@click.argument("text")
@click.option("--weights", required=True, metavar="MODEL", help="The .onnx model that the text came from.")
@click.option("--output", "-o", required=True, type=click.Path(dir_okay=False), help="It may name MODEL.")
@exits
def pack(text: str, weights: str, output: str) -> int:
    """Make a binary ONNX model from an edited dump.

    TEXT is in either format of `dump`, and - is standard input. All that it leaves out comes from MODEL.
    Exits with 1, and writes nothing, if the text does not parse or a weight does not fit it.
    """
    if is_model(text):
        raise UsageError(f"{text}: TEXT is what 'shapelens dump' printed, not a binary model")
    if model_dialect(weights) != "onnx":
        raise UsageError(f"{weights}: --weights takes a binary ONNX model, whose name ends in .onnx")
    edited = opened(Target(text, Options(), is_stdin=text == STDIN)).text
    if not save(opened(Target(weights, Options())), edited, weights, output):
        return FAULTY
    found = plain_json(Analysis(edited, text).settle(), text)["diagnostics"]
    if errors := sum(fails(each, False) for each in found):
        complain(f"{output} was written, but has {counted(errors, 'error')}; 'shapelens check' shows where", "warning")
    return CLEAN
