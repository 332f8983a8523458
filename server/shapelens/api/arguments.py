"""From the arguments of a call to a graph and its options."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from shapelens.config.layers import options_from_json
from shapelens.config.options import Options
from shapelens.config.settings import resolve
from shapelens.dialects.models import graph_file
from shapelens.sources.opening import open_source, stream_source
from shapelens.sources.source import Source, TextSource
from shapelens.syntax.usage import UsageError


class ModelProto(Protocol):
    """onnx's class, without importing it."""

    def SerializeToString(self) -> bytes: ...


Dim: TypeAlias = int | str | None
Dims: TypeAlias = str | Sequence[Dim]
Inputs: TypeAlias = Mapping[str, Dims] | Sequence[Dims]
Path: TypeAlias = str | os.PathLike[str]
Graph: TypeAlias = Path | bytes | bytearray | memoryview | ModelProto


def open_graph(graph: Graph | None, text: str | None) -> tuple[Source, str]:
    """With its path, which is empty if it has none. Raises UsageError and OSError."""
    if isinstance(graph, str | os.PathLike):
        path = graph_file(os.fspath(graph)) if text is None else os.fspath(graph)
        return open_source(path) if text is None else TextSource(text), path
    if (graph is None) == (text is None):
        raise UsageError("give a path, a model, or the graph as text=")
    if text is not None:
        return TextSource(text), ""
    if isinstance(graph, bytes | bytearray | memoryview):
        data = graph
    elif graph is not None and hasattr(graph, "SerializeToString"):
        data = graph.SerializeToString()
    else:
        raise UsageError(f"a graph is a path, an ONNX ModelProto or its bytes, not {type(graph).__name__}")
    return stream_source(io.BytesIO(data), "model.onnx"), ""


def options_for(path: str, layer: dict[str, Any], config: Path | None) -> Options:
    return resolve(path, layer, os.fspath(config) if config else None) if path or config else options_from_json(layer)


def sizes_layer(inputs: Inputs, dims: Mapping[str, int] | None) -> dict[str, Any]:
    """As the command line would give them."""
    return {"inputs": _input_texts(inputs), "dims": [f"{symbol}={size}" for symbol, size in (dims or {}).items()]}


def _input_texts(inputs: Inputs) -> list[str]:
    def written(dims: Dims) -> str:
        if isinstance(dims, int):
            raise UsageError("each of the inputs is a whole shape, as in inputs=[(1, 3, 224, 224)]")
        return dims if isinstance(dims, str) else ",".join("?" if dim is None else str(dim) for dim in dims)

    if isinstance(inputs, Mapping):
        return [f"{name}={written(dims)}" for name, dims in inputs.items()]
    return [inputs] if isinstance(inputs, str) else list(map(written, inputs))
