"""Lints files, one after another, through a server."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from shapelens.cli.console import show_progress
from shapelens.cli.gather import Target
from shapelens.config.layers import options_to_json
from shapelens.graph.files import Question
from shapelens.lsp.framing import Address
from shapelens.neighbours.disk import Disk
from shapelens.reports.binary import complete_from, marked
from shapelens.reports.data import Json, failed_file
from shapelens.text.files import cause
from shapelens_headless.client import Client, Refused, ServerLost, connected

MAX_ROUNDS = 200  # each answer may lead to a further question


class Linted(NamedTuple):
    file: Json
    source: str = ""  # kept only where there are diagnostics to show in it


async def lint_all(
    targets: Sequence[Target], address: Address | None, timeout: float, excerpts: bool = False
) -> list[Linted]:
    """Raises ServerLost if there is no server to begin with. If it is lost later, the remaining files say so."""
    results: list[Linted] = []
    try:
        async with connected(address, timeout) as client:
            for target in targets:
                results.append(await _lint(client, target, timeout, excerpts))
                show_progress(len(results), len(targets))
    except ServerLost as error:
        if not results:
            raise
        results += [Linted(failed_file(target.path, f"not checked: {error}")) for target in targets[len(results) :]]
    return results


async def _report(client: Client, uri: str, target: Target, timeout: float) -> Any:
    """A remote server opens no path, so it is told of other files until it needs no more."""
    disk = Disk(target.path)
    params: Json = {"uri": uri, "options": options_to_json(target.options), "files": []}
    for _ in range(MAX_ROUNDS):
        file = await client.request("shapelens/report", params, timeout)
        if not (isinstance(file, dict) and file.get("needs")):
            return file
        try:
            params["files"] = [[*need, disk.answer(Question(*map(str, need)))] for need in file["needs"]]
        except TypeError:
            return None
    raise Refused("it keeps asking for other files")


async def _lint(client: Client, target: Target, timeout: float, excerpts: bool) -> Linted:
    try:
        source = target.open()
    except OSError as error:
        return Linted(failed_file(target.path, cause(error)))
    uri = Path(os.path.abspath(target.path)).as_uri()
    client.notify(
        "textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "", "version": 1, "text": source.text}}
    )
    try:
        file = await _report(client, uri, target, timeout)
    except Refused as error:
        return Linted(failed_file(target.path, f"the server could not check it: {error}"))
    finally:
        client.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
    if not isinstance(file, dict) or not {"dialect", "diagnostics"} <= file.keys():
        return Linted(failed_file(target.path, "the server's answer is no report"))
    text = complete_from(source, file, excerpts)
    return Linted(marked(source, file) | {"path": target.path}, text if file["diagnostics"] else "")
