"""SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from shapelens.graph.codes import CODES
from shapelens.reports.data import Json, headline, printable
from shapelens.reports.explanations import render_markdown, render_text
from shapelens.reports.mentions import code_places, fix_lines, origin_lines, place_of
from shapelens.reports.origins import frame_of
from shapelens.reports.repository import from_root

_LEVELS = {"error": "error", "warning": "warning", "information": "note", "hint": "note"}


def render_sarif(files: Sequence[Json]) -> str:
    files = [file | {"path": from_root(file["path"])} for file in files if file["diagnostics"] or "error" in file]
    results = [_result(file, found) for file in files for found in file["diagnostics"]]
    rules = [_rule(code) for code in sorted({result["ruleId"] for result in results})]
    notifications = [
        {
            "level": "error",
            "message": _message(file["error"]),
            "locations": [{"physicalLocation": {"artifactLocation": _artifact(file["path"])}}],
        }
        for file in files
        if "error" in file
    ]
    run = {
        "tool": {"driver": {"name": "shapelens", "version": version("shapelens"), "rules": rules}},
        "invocations": [{"executionSuccessful": not notifications, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(name: str) -> Json:
    """A newer server may give a code that is not known here."""
    if name not in CODES:
        return {"id": name}
    return {
        "id": name,
        "shortDescription": {"text": CODES[name].summary},
        "fullDescription": {"text": f"{CODES[name].summary} {CODES[name].meaning}"},
        "help": {"text": render_text(name), "markdown": render_markdown(name)},
    }


def _result(file: Json, diagnostic: Json) -> Json:
    artifact = _artifact(file["path"])

    def location(marked: Json) -> Json:
        return {"physicalLocation": {"artifactLocation": artifact, "region": _region(marked["range"])}}

    node = {"logicalLocations": [{"name": printable(diagnostic["node"])}]} if diagnostic["node"] else {}
    kind = {"ruleId": diagnostic["code"], "level": _LEVELS[diagnostic["severity"]], "message": _story(file, diagnostic)}
    if file.get("binary"):  # regions and edits of its dump would be taken for the file's own
        own, related, fixes = {"physicalLocation": {"artifactLocation": artifact}}, [], {}
    else:
        own = location(diagnostic)
        related = [{"message": _message(one["message"]), **location(one)} for one in diagnostic["related"]]
        fixes = {"fixes": [_fix(artifact, fix) for fix in diagnostic["fixes"]]}
    if code := code_places(diagnostic):
        related += [{"message": _message("in this graph"), **own}]
        related += [{"message": _message(frame_of(one).statement), **_code_location(one)} for one in code]
        own = _code_location(code[0])
    numbered = {"relatedLocations": [{"id": number, **one} for number, one in enumerate(related)]}
    return kind | {"locations": [own | node]} | (numbered if related or fixes else {}) | fixes


def _code_location(origin: Json) -> Json:
    region = {"startLine": origin["line"]}
    return {"physicalLocation": {"artifactLocation": _artifact(origin["file"]), "region": region}}


def _story(file: Json, diagnostic: Json) -> Json:
    """GitHub shows no fixes, and a related location only where the message links to its id."""
    path = file["path"]
    lines = [_literal(f"{place_of(file, path, diagnostic)}: {headline(file, diagnostic)}")]
    for number, related in enumerate(diagnostic["related"]):
        place = place_of(file, path, related)
        mention = _literal(place) if file.get("binary") else _link(place, number)
        lines.append(f"{mention}: {_literal(related['message'])}")
    return _text("\n".join([*lines, *map(_literal, [*origin_lines(diagnostic), *fix_lines(file, path, diagnostic)])]))


def _fix(artifact: Json, fix: Json) -> Json:
    replacements = [
        {"deletedRegion": _region(edit["range"]), "insertedContent": {"text": edit["text"]}} for edit in fix["edits"]
    ]
    return {
        "description": _message(fix["title"]),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
        "properties": {"safe": fix["safe"]},
    }


def _message(text: str) -> Json:
    return _text(_literal(text))


def _text(text: str) -> Json:
    """Braces would make a placeholder (section 3.11.5 of the standard)."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _literal(text: str) -> str:
    """`[...](...)` would make a link (3.11.6), and a backslash before it would undo its escape."""
    return re.sub(r"(?<!\\)(\\*)\]\(", r"\1\1\\](", printable(text))


def _link(text: str, target: int) -> str:
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return f"[{escaped}]({target})"


def _artifact(path: str) -> Json:
    if os.path.isabs(path):
        return {"uri": Path(path).as_uri()}
    return {"uri": quote(os.fsencode(path))}


def _region(span: Json) -> Json:
    start, end = span["start"], span["end"]
    return {
        "startLine": start["line"],
        "startColumn": start["column"],
        "endLine": end["line"],
        "endColumn": end["column"],
    }
