"""`shapelens serve`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

import click

from shapelens.cli.console import CLEAN, exits, write
from shapelens.cli.flags import Settings
from shapelens.config.patterns import Patterns
from shapelens.config.settings import Config, ConfigError
from shapelens.syntax.usage import UsageError
from shapelens.text.files import cause


@click.command()
@click.option("--stdio", is_flag=True, help="Serve one editor on standard input and output.  [default]")
@click.option("--tcp", metavar="[HOST:]PORT", help="Serve any number of clients. HOST is 127.0.0.1 unless given.")
@click.option("--clientProcessId", hidden=True, expose_value=False)  # VS Code's client may add it
@exits
def serve(stdio: bool, tcp: str | None) -> int:
    """Run the language server."""
    if stdio and tcp is not None:
        raise UsageError("give --stdio or --tcp, not both")
    if tcp is not None:
        return _listen(tcp)
    from shapelens.lsp.transports import serve_stdio

    return serve_stdio(_graph_files)


def _listen(text: str) -> int:
    from shapelens.lsp.framing import parse_address

    try:
        address = parse_address(text)
    except ValueError as error:
        raise UsageError(f"--tcp {error}") from error
    from shapelens.lsp.transports import serve_tcp

    try:
        serve_tcp(address, lambda bound: write(f"listening on {bound}\n", sys.stderr))
    except (OSError, UnicodeError) as error:
        reason = cause(error) if isinstance(error, OSError) else error
        raise UsageError(f"cannot listen on {address}: {reason}") from error
    return CLEAN


class _Lenient(Settings):
    """The server shows a configuration file's mistake by itself, and the other files still want checking."""

    def config_for(self, path: str) -> Config:
        try:
            return super().config_for(path)
        except ConfigError:
            return Config()


def _graph_files(folder: str) -> Iterator[str]:
    """Those that `check` would find."""
    from shapelens.cli.walk import walk

    return (path for path, error in walk(folder, _Lenient({}), Patterns(os.sep)) if error is None)
