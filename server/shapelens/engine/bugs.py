"""Keeps a trace of the exceptions that cost one node or one fix rather than the file."""

from __future__ import annotations


def log_bug(doing: str) -> None:
    """Call it while the exception is being handled."""
    import logging  # it would add a twentieth to the time of a short check

    logging.getLogger("shapelens").debug("%s failed", doing, exc_info=True)
