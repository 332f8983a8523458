"""What git would keep of a folder: by git's own word, or else by the `.gitignore` files."""

from __future__ import annotations

import os
import sys
import unicodedata
from typing import NamedTuple

from shapelens.config.patterns import Patterns, is_valid
from shapelens.text.files import cause, read_text

# A hook inherits these, and they would hold for every repository that is asked about.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class _IgnoreFile(NamedTuple):
    """Two readings, since pathspec takes a folder's closing slash for a name that `*` fits."""

    files: Patterns
    folders: Patterns


class Ignores(NamedTuple):
    """Holds for the entries of one folder. Each set has the folders above its files too."""

    tracked: frozenset[str] = frozenset()
    kept: frozenset[str] | None = None  # None where `files` decide
    files: tuple[_IgnoreFile, ...] = ()
    failure: str | None = None  # why git did not answer for a repository

    def inside(self, folder: str) -> Ignores:
        """For the entries of a subfolder, which may be a repository of its own."""
        if _is_repository(folder):
            return ignores_of(folder)
        return self if self.kept is not None else self._replace(files=self.files + _ignore_file(folder))

    def tracks(self, path: str) -> bool:
        return bool(self.tracked) and _key(path) in self.tracked

    def covers(self, path: str, is_folder: bool) -> bool:
        if self.kept is None:
            verdicts = ((file.folders if is_folder else file.files).verdict(path) for file in reversed(self.files))
            return next((verdict for verdict in verdicts if verdict is not None), False)
        if _key(path) in self.kept:
            return False
        # Git lists nothing of a folder that it cannot open, but someone should hear of it.
        return not is_folder or os.access(path, os.R_OK) or _is_ignored(*os.path.split(os.path.abspath(path)))


def ignores_of(root: str) -> Ignores:
    """Patterns that cover all of `root` are set aside, since it was asked for."""
    above = _folders_above(root)
    outer = [file for folder in above or () for file in _ignore_file(folder)]
    files = (*(file for file in outer if not file.files.verdict(root, True)), *_ignore_file(root))
    if above is None:
        return Ignores(files=files)
    try:
        listed = _git(root, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard").split("\0")[:-1]
    except OSError as error:
        return Ignores(files=files, failure=cause(error))
    tracked = _with_folders(root, [entry[2:] for entry in listed if entry[0] != "?"])
    if above and (not listed or _is_ignored(*os.path.split(os.path.realpath(root)))):
        return Ignores(tracked, files=files)
    return Ignores(tracked, tracked | _with_folders(root, [entry[2:] for entry in listed if entry[0] == "?"]))


def _git(folder: str, *arguments: str) -> str:
    """Raises OSError."""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _OF_ONE_REPOSITORY}
    # A repository's settings can name a program as its monitor, and a linter should not start it.
    command = ["git", "-C", folder, "-c", "core.fsmonitor=", *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, check=False)
    if done.returncode:
        raise OSError(done.stderr.decode(errors="replace").partition("\n")[0])
    return os.fsdecode(done.stdout)


def _is_ignored(parent: str, name: str) -> bool:
    try:
        _git(parent, "check-ignore", "--quiet", "--no-index", f"./{name}")
    except OSError:
        return False
    return True


def _key(path: str) -> str:
    """On macOS and Windows, git may spell a name otherwise than the disk does."""
    path = os.path.normpath(path)
    return unicodedata.normalize("NFC", path).casefold() if sys.platform in ("darwin", "win32") else path


def _with_folders(root: str, names: list[str]) -> frozenset[str]:
    found: set[str] = set()
    for name in names:
        while name and name not in found:
            found.add(name)
            name = name.rpartition("/")[0]
    return frozenset(_key(os.path.join(root, name)) for name in found)


def _is_repository(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def _folders_above(root: str) -> list[str] | None:
    """From the top of the repository down to a folder's parent; None outside a repository."""
    folder = os.path.realpath(root)
    folders: list[str] = []
    while not _is_repository(folder):
        if folder == (folder := os.path.dirname(folder)):
            return None
        folders.insert(0, folder)
    return folders


def _ignore_file(folder: str) -> tuple[_IgnoreFile, ...]:
    """Like git, it passes over a file or a line that it cannot read."""
    path = os.path.join(folder, ".gitignore")
    try:
        lines = read_text(path).removeprefix("\ufeff").splitlines() if os.path.isfile(path) else []
    except OSError:
        return ()
    of_folders = [line.rstrip().removesuffix("/") for line in lines]
    readings = (Patterns(folder, list(filter(is_valid, reading))) for reading in (lines, of_folders))
    return (_IgnoreFile(*readings),) if lines else ()
