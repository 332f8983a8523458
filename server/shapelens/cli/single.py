"""Opens the one graph that a command is about."""

from __future__ import annotations

import os

from shapelens.cli.batch import analysed
from shapelens.cli.flags import Settings
from shapelens.cli.gather import Target, gather
from shapelens.cli.verdict import judge_inputs
from shapelens.dialects.models import graph_file
from shapelens.engine.analysis import Analysis
from shapelens.reports.binary import marked
from shapelens.reports.data import Json
from shapelens.reports.result import plain_json
from shapelens.sources.source import Source
from shapelens.syntax.usage import UsageError
from shapelens.text.files import cause


def opened(target: Target) -> Source:
    """Raises UsageError."""
    try:
        return target.open()
    except OSError as error:
        raise UsageError(f"{target.path}: {cause(error)}") from error


def open_graph(path: str, settings: Settings) -> tuple[Analysis, Json]:
    """The settled analysis, and its JSON without fixes. Raises UsageError if there is no graph to be had as asked."""
    return open_editable(path, settings)[1:]


def open_editable(path: str, settings: Settings) -> tuple[Source, Analysis, Json]:
    """As `open_graph`, with the source that `saving.save` takes."""
    path = graph_file(path)
    if os.path.isdir(path):
        raise UsageError(f"{path}: this is a folder; name one graph file, or the folder of a SavedModel")
    [target] = gather([path], settings)
    source = opened(target)
    analysis = analysed(target._replace(source=source))
    if analysis.dialect.name is None:
        raise UsageError(f"{path}: this is no graph that shapelens knows; if it is one, give --dialect")
    file = marked(source, plain_json(analysis, path))
    judge_inputs([target], [file], settings)
    if "error" in file:
        raise UsageError(f"{path}: {file['error']}")
    return source, analysis, file
