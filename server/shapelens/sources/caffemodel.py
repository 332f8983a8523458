"""The shapes of the blobs in a .caffemodel. Their elements stay in the file."""

from __future__ import annotations

from shapelens.graph.trained import Blob
from shapelens.sources.opening import LFS_POINTER, mapped
from shapelens.sources.proto.wire import DamagedError, Data, Message, read_message
from shapelens.syntax.proto.schema import Schema

# Only these fields are read, since forks give the numbers of the others their own meanings.
_NET = Schema("""
message Net
  2 layers: V1Layer[]
  100 layer: Layer[]
message Layer
  1 name: string
  7 blobs: Blob[]
message V1Layer
  1 layer: V0Layer
  4 name: string
  6 blobs: Blob[]
message V0Layer
  1 name: string
  50 blobs: Blob[]
message Blob
  1 num: int32
  2 channels: int32
  3 height: int32
  4 width: int32
  5 data: float[]
  6 diff: float[]
  7 shape: Shape
  8 double_data: double[]
message Shape
  1 dim: int64[]
""").message("Net")
_PAYLOADS = dict.fromkeys(("data", "diff", "double_data"), 0)
_LEGACY = ("num", "channels", "height", "width")


def read_caffemodel(path: str) -> list[tuple[str, list[Blob]]]:
    """Each layer's name and blobs. Raises OSError."""
    with mapped(path) as data:
        net = _net(data)
    layers = [*net.get("layer", ()), *(old.get("layer", old) for old in net.get("layers", ()))]
    if not any("blobs" in layer for layer in layers):
        raise OSError("the file holds no layer with weights")
    return [(layer.get("name", ""), list(map(_blob, layer.get("blobs", ())))) for layer in layers]


def _net(data: Data) -> Message:
    if data[: len(LFS_POINTER)] == LFS_POINTER:
        raise OSError("the file is a Git LFS pointer; run 'git lfs pull'")
    if data[:4] == b"\x89HDF":
        raise OSError("the file is in the HDF5 format, which shapelens does not read")
    try:
        return read_message(data, _NET, _PAYLOADS)
    except DamagedError as error:
        raise OSError(f"this file of {len(data):,} bytes is truncated, damaged or no Caffe model") from error


def _blob(proto: Message) -> Blob:
    if "diff" in proto and "data" not in proto:  # C3D 1.0 has a fifth dim, which moves every later field up by one
        return Blob(None, False)
    if any(name in proto for name in _LEGACY):
        return Blob([proto.get(name, 0) for name in _LEGACY], True)
    return Blob(proto.get("shape", {}).get("dim", []), False)
