"""An exception costs one node or one fix rather than the file, and is reported as `internal-error`."""

from __future__ import annotations

import os
import sys


def log_bug(doing: str) -> None:
    """Call it while the exception is being handled. Under SHAPELENS_DEBUG, as in the tests, it raises it again."""
    import logging  # it would add a twentieth to the time of a short check

    if os.environ.get("SHAPELENS_DEBUG") and (error := sys.exc_info()[1]):
        raise error
    logging.getLogger("shapelens").debug("%s failed", doing, exc_info=True)


def apology(task: str, error: Exception) -> str:
    return f"shapelens could not {task} because of a bug ({type(error).__name__}: {error})"
