"""What a binary model adds to the result for its dump."""

from __future__ import annotations

from shapelens.reports.data import Json
from shapelens.reports.origins import marks_of, origin_json
from shapelens.sources.origins import read_origin
from shapelens.sources.source import Source
from shapelens.text.buffer import Buffer


def marked(source: Source, file: Json) -> Json:
    """The name of a .pb does not tell whether it is binary."""
    return file | {"binary": True} if source.is_binary else file


def complete_from(source: Source, file: Json, readable: bool) -> str:
    """Adds the origins that the dump drops to the JSON of the source's text. Gives the text that its ranges lie in.

    With `readable`, that is ONNX's own syntax where the source has it, and the ranges are moved there.
    """
    if not source.is_binary or not (file["diagnostics"] and file["dialect"] == "onnx"):
        return source.text
    dump = Buffer(source.text)
    quoted = Buffer(source.readable_text) if readable else None
    for mark in marks_of(file):
        start = mark["range"]["start"]
        offset = dump.offset(start["line"] - 1, start["column"] - 1)
        mark |= origin_json(read_origin(source.node_notes(offset)))
        if quoted is not None:
            ends = map(quoted.position, source.readable_span(offset))
            first, last = ({"line": line + 1, "column": column + 1} for line, column in ends)
            mark["range"] = {"start": first, "end": last}
    if quoted is None:
        return source.text
    file["dump_format"] = "onnx"
    return quoted.text
