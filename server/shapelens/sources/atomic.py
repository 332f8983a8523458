"""Files that appear whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


@contextmanager
def draft_beside(path: str) -> Iterator[BinaryIO]:
    """A new file in the folder of `path`, which is removed at the end unless it was renamed."""
    name = os.path.join(os.path.dirname(path), f".shapelens-{os.urandom(6).hex()}.tmp")
    if not os.path.isdir(os.path.dirname(name) or os.curdir):
        raise OSError(f"there is no folder '{os.path.dirname(name)}'")
    try:
        with open(name, "xb") as stream:
            yield stream
    finally:
        with suppress(FileNotFoundError):
            os.unlink(name)


def finish(draft: BinaryIO) -> None:
    draft.flush()
    os.fsync(draft.fileno())
    draft.close()


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """What is written takes the place of `path`, if nothing is raised."""
    path = os.path.realpath(path)
    exists = os.path.exists(path)
    # Root has access to every file, so the mode is asked too.
    if exists and not (os.path.isfile(path) and os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise OSError("the file is not writable")
    with draft_beside(path) as draft:
        yield draft
        finish(draft)
        if exists:
            os.chmod(draft.name, os.stat(path).st_mode & 0o777)
        os.replace(draft.name, path)
