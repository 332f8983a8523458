"""From the paths of a call to the files to analyse, each with its options."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from shapelens.cli.console import complain
from shapelens.cli.flags import Settings
from shapelens.config.options import Options
from shapelens.config.patterns import Patterns, is_valid
from shapelens.dialects.models import is_protobuf
from shapelens.sources.opening import open_source, stream_source
from shapelens.sources.source import Source
from shapelens.syntax.usage import UsageError

STDIN = "-"


class Target(NamedTuple):
    path: str  # as it is reported
    options: Options
    named: bool = True  # rather than found in a folder
    is_stdin: bool = False
    error: str | None = None  # why a folder could not be listed
    source: Source | None = None  # if it is open already

    def open(self) -> Source:
        """Raises OSError."""
        if self.error:
            raise OSError(self.error)
        return self.source or (stream_source(sys.stdin.buffer, self.path) if self.is_stdin else open_source(self.path))

    def read(self) -> str:
        """A binary model gives its dump. Raises OSError."""
        return self.open().text


def gather(
    paths: Sequence[str],
    settings: Settings,
    stdin_filename: str | None = None,
    exclude: Sequence[str] = (),
    force_exclude: bool = False,
    only_graphs: bool = False,
) -> list[Target]:
    """In the order of the paths, and by name within a folder. Raises UsageError."""
    paths = list(dict.fromkeys(paths or [STDIN if stdin_filename else os.curdir]))
    if stdin_filename and STDIN not in paths:
        raise UsageError("--stdin-filename needs - among the paths")
    for glob in exclude:
        if not is_valid(glob):
            raise UsageError(f"--exclude '{glob}' is no valid glob")
    extra = Patterns(os.curdir, [glob.removeprefix("./") for glob in exclude])

    def is_excluded(path: str, is_folder: bool) -> bool:
        return bool(extra.verdict(path, is_folder) or settings.config_for(path).exclude.verdict(path, is_folder))

    targets = []
    seen = {os.path.realpath(path) for path in paths if not os.path.isdir(path)}
    for path in paths:
        is_folder = path != STDIN and os.path.isdir(path)
        if path == STDIN:
            name = stdin_filename or path
            targets.append(Target(name, settings.options_for(name), is_stdin=True))
        elif force_exclude and is_excluded(path, is_folder):
            continue
        elif is_folder:
            from shapelens.cli.walk import walk

            for found, error in walk(path, settings, extra, lambda message: complain(message, "warning")):
                if (real := os.path.realpath(found)) not in seen:
                    seen.add(real)
                    targets.append(Target(found, settings.options_for(found), named=False, error=error))
        elif not (only_graphs and _is_foreign(path, settings)):
            targets.append(Target(path, settings.options_for(path)))
    return targets


def _is_foreign(path: str, settings: Settings) -> bool:
    from shapelens.dialects.recognize import is_foreign
    from shapelens.sources.kinds import is_binary_graph

    if settings.config_for(path).include.verdict(path):
        return False
    return os.path.isfile(path) and not is_binary_graph(path) if is_protobuf(path) else is_foreign(path)
