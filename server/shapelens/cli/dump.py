"""`shapelens dump`."""

from __future__ import annotations

import click

from shapelens.cli.console import CLEAN, exits, write
from shapelens.dialects.models import MODEL_SUFFIXES, is_model, read_graph
from shapelens.syntax.usage import UsageError
from shapelens.text.files import cause


@click.command()
@click.argument("model")
@exits
def dump(model: str) -> int:
    """Print a binary model as text, without its weights.

    A .onnx file gives protobuf text, and a .tflite or .circle file a recipe.
    """
    if not is_model(model):
        raise UsageError(f"{model}: a binary model's name ends in one of {', '.join(MODEL_SUFFIXES)}")
    try:
        text = read_graph(model)
    except OSError as error:
        raise UsageError(f"{model}: {cause(error)}") from error
    write(text)
    return CLEAN
