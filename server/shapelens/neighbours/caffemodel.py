"""What a .caffemodel holds, read once for each version of the file."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import Any

from shapelens.graph.trained import CAFFEMODEL
from shapelens.text.files import cause


def about_caffemodel(path: str, *, required: bool) -> dict[str, Any] | None:
    """None if there is no such file, unless it is `required`."""
    if not path.lower().endswith(CAFFEMODEL) or not (required or os.path.lexists(path)):
        return None
    try:
        status = os.stat(path)
        found = _contents(path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
    except OSError as error:
        found = {"error": cause(error)}
    return {"name": os.path.basename(path), **found}


@lru_cache(maxsize=64)
def _contents(path: str, stamp: tuple[int, ...]) -> dict[str, Any]:
    from shapelens.sources.caffemodel import read_caffemodel

    layers: dict[str, list[Any]] = {}
    try:
        for name, blobs in read_caffemodel(path):
            layers.setdefault(name, []).append(list(map(list, blobs)))
    except OSError as error:
        return {"error": cause(error)}
    return {"layers": layers}
