"""When two URIs name one file."""

from __future__ import annotations

import re
from pathlib import Path
from urllib.parse import unquote

_LOCAL_FILE = re.compile(r"^file:(?://(?:localhost)?)?/(?!/)([a-z]:)?", re.IGNORECASE)
_MODEL_TEXT = re.compile(r"shapelens-dump:(.*)\.\w+")


def identity(uri: str) -> str:
    """Editors differ in what they escape, in the case of a drive letter, and in how they write "no host"."""
    return _plain(unquote(uri, errors="surrogateescape"))


def uri_of(path: str) -> str:
    """With a drive letter in lower case, as most editors write it, and also for a name that is no UTF-8."""
    return _plain(Path(path).absolute().as_uri())


def model_uri(uri: str) -> str | None:
    """The binary model that a document is the text of."""
    match = _MODEL_TEXT.fullmatch(uri)
    return f"file:{match[1]}" if match else None


def _plain(uri: str) -> str:
    return _LOCAL_FILE.sub(lambda start: f"file:///{(start[1] or '').lower()}", uri)
