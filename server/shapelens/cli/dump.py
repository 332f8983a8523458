"""`shapelens dump`."""

from __future__ import annotations

import click

from shapelens.cli.console import CLEAN, exits, write
from shapelens.dialects.models import MODEL_SUFFIXES, PROTOBUF_SUFFIXES, graph_file, may_be_model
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
    A .tflite or .circle file gives a recipe. A TensorFlow .pb, .meta or SavedModel folder gives protobuf text.
    """
    model = graph_file(model)
    if not may_be_model(model):
        suffixes = ", ".join([*MODEL_SUFFIXES, *PROTOBUF_SUFFIXES])
        raise UsageError(f"{model}: a binary model's name ends in one of {suffixes}")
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
