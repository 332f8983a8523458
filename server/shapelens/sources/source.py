"""A graph's text, and the way from edited text back to a file."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable

from shapelens.sources.atomic import replacing
from shapelens.sources.origins import NotedNode
from shapelens.text.files import encode, replace_text


class SaveError(OSError):
    """The edited text cannot become a sound file. Nothing is written."""


class Source(ABC):
    is_binary = True

    @property
    @abstractmethod
    def text(self) -> str:
        """What the engine reads."""

    @abstractmethod
    def save(self, edited: str, path: str) -> None:
        """Writes all of the file or nothing. `path` may be the source's own. Raises OSError."""

    @abstractmethod
    def to_bytes(self, edited: str) -> bytes:
        """What `save` would write beside the source. Raises OSError."""

    def save_in_place(self, edited: str, path: str) -> None:
        """As `save`, but it refuses to drop data that the text does not hold, which no undo could restore."""
        self.save(edited, path)

    def noted_nodes(self) -> Iterable[NotedNode]:
        """Every node whose notes the text drops."""
        return ()

    def node_notes(self, offset: int) -> dict[str, str]:
        """What `read_origin` takes, for the innermost node at an offset of `text`, where the text drops it."""
        return {}

    @property
    def readable_text(self) -> str:
        """The graph as a report quotes it."""
        return self.text

    def readable_span(self, offset: int) -> tuple[int, int]:
        """Where that has what stands at an offset of `text`."""
        return offset, offset


class TextSource(Source):
    is_binary = False

    def __init__(self, text: str, path: str | None = None) -> None:
        self._text = text
        self._path = path

    @property
    def text(self) -> str:
        return self._text

    def save(self, edited: str, path: str) -> None:
        if self._path and os.path.realpath(path) == os.path.realpath(self._path):
            replace_text(path, self._text, edited)
        else:
            with replacing(path) as stream:
                stream.write(encode(edited))

    def to_bytes(self, edited: str) -> bytes:
        return encode(edited)


class ReadOnlySource(Source):
    refusal = "of the binary models only ONNX can be written; change this one where it is exported"

    def save(self, edited: str, path: str) -> None:
        raise SaveError(self.refusal)

    def to_bytes(self, edited: str) -> bytes:
        raise SaveError(self.refusal)


class TfliteSource(ReadOnlySource):
    """A .tflite or .circle model, as a recipe."""

    def __init__(self, data: bytes) -> None:
        from shapelens.dialects.recipe.binary import dump

        self._text = dump(data)

    @property
    def text(self) -> str:
        return self._text
