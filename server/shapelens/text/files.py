"""Text from files and back, byte for byte."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import BinaryIO

MAX_FILE_BYTES = 512 << 20
_CHUNK = 1 << 20


def cause(error: OSError) -> str:
    """Why a file could not be read or written, without its path."""
    return error.strerror or str(error)


def decode(data: bytes | bytearray) -> str:
    """Bytes that are no UTF-8 are kept, so that `encode` gives the same bytes again."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def read_stream(stream: BinaryIO, limit: int = MAX_FILE_BYTES) -> str:
    data = bytearray(stream.read(_CHUNK))
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise OSError("the file is UTF-16; save it as UTF-8")
    if b"\0" in data[:1024]:
        raise OSError("the file is binary or UTF-16, but must be UTF-8 text")
    while len(data) <= limit and (chunk := stream.read(_CHUNK)):
        data += chunk
    if len(data) > limit:
        raise OSError(f"the file is larger than the limit of {limit:,} bytes")
    return decode(data)


def read_text(path: str, limit: int = MAX_FILE_BYTES) -> str:
    with open(path, "rb") as stream:
        return read_stream(stream, limit)


def replace_text(path: str, old: str, new: str) -> None:
    """Puts `new` in place of a file that still holds `old`. At any moment the file holds one of the two, whole."""
    import tempfile

    path = os.path.realpath(path)
    # Root has access to every file, so the mode is asked too.
    if not (os.path.isfile(path) and os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise OSError("the file is not writable")
    handle, draft = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".shapelens-", suffix=".tmp")
    try:
        with open(handle, "wb") as stream:
            stream.write(encode(new))
            stream.flush()
            os.fsync(handle)
        _copy_permissions(path, draft)
        if read_text(path) != old:
            raise OSError("the file changed meanwhile")
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def _copy_permissions(source: str, target: str) -> None:
    status = os.stat(source)
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(target, status.st_uid, status.st_gid)
    os.chmod(target, status.st_mode & 0o7777)
