"""The two old spellings of a layer, in today's terms: V1 is `layers { }`, and V0 is `layers { layer { } }`."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from shapelens.dialects.caffe.catalog import TYPES

_BY_LETTERS = {name.upper(): name for name in TYPES} | {"SOFTMAXLOSS": "SoftmaxWithLoss"}
_V0_TYPES = {"conv": "Convolution", "pool": "Pooling", "images": "ImageData"}

V0_FIELDS = {"kernelsize": "kernel_size", "biasterm": "bias_term", "batchsize": "batch_size", "cropsize": "crop_size"}


def modern_type(name: str) -> str | None:
    """The type that an old name, or one in the wrong case, stands for."""
    return _V0_TYPES.get(name) or _BY_LETTERS.get(name.replace("_", "").upper())


def upgrade(layer: Mapping[str, Any], written_type: str) -> dict[str, Any]:
    """A `layers` message as `layer` would hold it. `written_type` stands in for a type that only a fork knows."""
    old = layer.get("layer")
    merged = {**layer, **(old or {})}
    name = merged.get("type", written_type)
    merged["type"] = op = "" if name == "NONE" else modern_type(name) or name
    merged["param"] = _weight_specs(merged)
    block = TYPES[op].block if op in TYPES else ""
    if old is not None and block:
        merged[block] = {V0_FIELDS.get(field, field): value for field, value in old.items()}
    if "crop_size" in merged.get(block, ()):
        merged["transform_param"] = {**merged.get("transform_param", {}), "crop_size": merged[block]["crop_size"]}
    return merged


def _weight_specs(layer: Mapping[str, Any]) -> list[dict[str, Any]]:
    columns = [layer.get(field, ()) for field in ("param", "blob_share_mode", "blobs_lr", "weight_decay")]
    return [{"name": name, "share_mode": mode} for name, mode, _, _ in zip_longest(*columns)]
