"""Where a command that edits a graph puts the result."""

from __future__ import annotations

import os

import click

from shapelens.cli.console import complain, write
from shapelens.cli.gather import STDIN
from shapelens.dialects.models import may_be_model
from shapelens.sources.source import ReadOnlySource, SaveError, Source
from shapelens.syntax.usage import UsageError
from shapelens.text.files import cause

_TEXT_SUFFIXES = (".pbtxt", ".prototxt", ".onnxtxt", ".onnxtext", ".textproto", ".txt", ".tflite", ".circle")

output_option = click.option(
    "--output", "-o", type=click.Path(dir_okay=False), help="Write here, not in place. A binary model needs it."
)


def destination(source: Source, path: str, output: str | None) -> str:
    """`--output`, or else `path` itself. Raises UsageError, so ask before long work."""
    if isinstance(source, ReadOnlySource):
        raise UsageError(f"{path}: {source.refusal}")
    if output is None and source.is_binary:
        raise UsageError(f"{path}: a binary model is written only to --output, which may name the model itself")
    if output == STDIN and source.is_binary:
        raise UsageError("--output cannot print a binary model; name a file")
    if output and not source.is_binary and may_be_model(output) and output != path:
        raise UsageError(f"--output '{output}' names a binary model, but the graph is text; 'shapelens pack' makes one")
    if output and source.is_binary and os.path.splitext(output)[1].lower() in _TEXT_SUFFIXES:
        raise UsageError(f"--output '{output}' is no name for a binary ONNX model, the only kind that can be written")
    return output or path


def save(source: Source, edited: str, path: str, output: str | None) -> bool:
    """Writes the source at `path` with this text to `--output`, or in place. If it is refused, says why.

    Raises UsageError on a wrong call or a file that cannot be written.
    """
    target = destination(source, path, output)
    if target == STDIN:
        write(edited)
    elif output or edited != source.text:
        try:
            source.save(edited, target)
        except SaveError as error:
            complain(f"{target} was not written: {error}")
            return False
        except OSError as error:
            raise UsageError(f"{target} was not written: {cause(error)}") from error
    return True
