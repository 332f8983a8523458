"""Answers from the disk."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable
from typing import Any

from shapelens.dialects.models import is_model
from shapelens.dialects.recognize import OWN_SUFFIXES
from shapelens.graph.files import Question
from shapelens.graph.trained import CAFFEMODEL
from shapelens.neighbours.caffemodel import about_caffemodel
from shapelens.text.files import read_text

MAX_TEXT_BYTES = 4 << 20
_TOO_FAR = "../../../"


class Disk:
    """It tells only of what lies near the graph, and of graphs and models, since a remote server may be who asks."""

    def __init__(self, graph: str, open_text: Callable[[str], str | None] = lambda path: None) -> None:
        """`open_text` gives the text of a file that an editor holds."""
        self._graph = os.path.abspath(graph)
        self._is_placed = os.path.basename(graph) not in ("", "-")
        self._open_text = open_text

    def answer(self, question: Question) -> Any:
        kind, written, detail = question
        if kind == "caffemodel" and (written or self._is_placed):
            beside = os.path.splitext(self._graph)[0] + CAFFEMODEL
            return about_caffemodel(os.path.join(os.path.dirname(beside), written or beside), required=bool(written))
        if not self._is_placed:
            return None
        path = os.path.normpath(os.path.join(os.path.dirname(self._graph), written)) if written else self._graph
        try:
            if kind in ("model", "refusal", "weights"):
                from shapelens.neighbours.models import about_model

                return about_model(kind, path, detail) if is_model(path) and os.path.isfile(path) else None
            return self._plain(kind, path) if _is_near(written) else None
        except (OSError, ValueError):
            return None

    def _plain(self, kind: str, path: str) -> Any:
        if kind == "name":
            return os.path.basename(path)
        if kind == "kind":
            if os.path.isdir(path):
                return "folder"
            return "file" if os.path.lexists(path) or self._open_text(path) is not None else "absent"
        if kind == "folder":
            with os.scandir(path) as entries:
                return sorted(entry.name + "/" * entry.is_dir() for entry in entries)
        if kind == "text" and path.lower().endswith(OWN_SUFFIXES):
            text = self._open_text(path)
            return read_text(path, MAX_TEXT_BYTES) if text is None and os.path.isfile(path) else text
        return None


def _is_near(path: str) -> bool:
    plain = posixpath.normpath(path.replace("\\", "/")) + "/"
    return not (plain.startswith(("/", _TOO_FAR)) or os.path.splitdrive(path)[0])
