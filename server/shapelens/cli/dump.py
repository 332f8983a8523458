"""`shapelens dump`."""

from __future__ import annotations

import click

from shapelens.cli.console import CLEAN, exits, write
from shapelens.dialects.models import MODEL_SUFFIXES, is_model
from shapelens.sources.onnx.source import OnnxSource
from shapelens.sources.opening import open_source
from shapelens.syntax.usage import UsageError
from shapelens.text.files import cause


@click.command()
@click.argument("model")
@click.option("--format", "form", type=click.Choice(["protobuf", "onnx"]), default="protobuf", show_default=True)
@exits
def dump(model: str, form: str) -> int:
    """Print a binary model as text, without its weights.

    A .onnx file gives protobuf text, or with --format onnx ONNX's own syntax, a node a line.
    A .tflite or .circle file gives a recipe.
    """
    if not is_model(model):
        raise UsageError(f"{model}: a binary model's name ends in one of {', '.join(MODEL_SUFFIXES)}")
    try:
        source = open_source(model)
    except OSError as error:
        raise UsageError(f"{model}: {cause(error)}") from error
    if form == "protobuf":
        write(source.text)
    elif isinstance(source, OnnxSource):
        write(source.readable.text)
    else:
        raise UsageError(f"{model}: --format onnx is for ONNX models")
    return CLEAN
