"""The user's own code in a file's JSON: the `origin` of a diagnostic or a related place."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache

from shapelens.reports.data import Json
from shapelens.reports.repository import workspace_of
from shapelens.sources.origins import Frame, Origin


def origin_json(origin: Origin) -> Json:
    """The key to add, if there is a frame."""
    return {"origin": {"module": ".".join(origin.module), **origin.frame._asdict()}} if origin.frame else {}


def frame_of(origin: Json) -> Frame:
    return Frame(*(origin[key] for key in Frame._fields))


def marks_of(file: Json) -> Iterator[Json]:
    """The diagnostics and their related places."""
    return (marked for found in file["diagnostics"] for marked in (found, *found["related"]))


def locate_origins(files: Sequence[Json]) -> None:
    """Gives a `file` to each origin whose code lies in the workspace."""
    origins = [(file["path"], marked["origin"]) for file in files for marked in marks_of(file) if "origin" in marked]
    if not origins:
        return
    from shapelens.sources.user_code import UserCode

    workspace, finder = cache(workspace_of), cache(lambda root: cache(UserCode([root]).find))
    for path, origin in origins:
        if found := finder(workspace(path))(frame_of(origin)):
            here = os.path.realpath(os.curdir)
            origin["file"] = (found.relative_to(here) if found.is_relative_to(here) else found).as_posix()


def origins_of(diagnostic: Json) -> list[tuple[str, Json]]:
    """The node's own, then the other lines that its related places come from, each with a word for its part."""
    found: dict[Frame, tuple[str, Json]] = {}
    for marked in (diagnostic, *diagnostic["related"]):
        if origin := marked.get("origin"):
            found.setdefault(frame_of(origin), ("from" if marked is diagnostic else "related", origin))
    return list(found.values())


def origin_words(origin: Json, path: str | None = None) -> str:
    """As `net.py:17: x = x.reshape(1, 16)`."""
    return frame_of(origin).words(path or origin.get("file"))
