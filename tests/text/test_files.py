import io
import os

import pytest

from shapelens.text import files


def test_any_bytes_come_back_the_same():
    data = b"\xef\xbb\xbfa\xe9\r\n\xed\xa0\x80\r"
    assert files.encode(files.read_stream(io.BytesIO(data))) == data


def test_the_size_limit_is_exact():
    assert len(files.read_stream(io.BytesIO(b"#" * 10), limit=10)) == 10
    with pytest.raises(OSError, match="larger than the limit of 10 bytes"):
        files.read_stream(io.BytesIO(b"#" * 11), limit=10)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(handle):
        raise OSError("No space left on device")

    path = tmp_path / "net.prototxt"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        files.replace_text(str(path), "old", "new")
    assert [(found.name, found.read_text()) for found in tmp_path.iterdir()] == [("net.prototxt", "old")]


def test_a_read_only_file_is_kept_even_from_root(tmp_path, monkeypatch):
    path = tmp_path / "net.prototxt"
    path.write_text("old")
    path.chmod(0o444)
    monkeypatch.setattr(os, "access", lambda *_: True)
    with pytest.raises(OSError, match="not writable"):
        files.replace_text(str(path), "old", "new")
    assert path.read_text() == "old"
