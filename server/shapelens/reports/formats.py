"""The formats of `check`, by name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from shapelens.reports import text
from shapelens.reports.data import Json, render_json

FORMATS = ("text", "concise", "json", "sarif", "github", "junit")


def render(
    form: str, files: Sequence[Json], sources: Mapping[str, str], *, color: bool = False, strict: bool = False
) -> str:
    """`sources` has the text of each file with diagnostics, by path; only the "text" format reads it."""
    if form == "text":
        return text.render_full(files, sources, color)
    if form == "concise":
        return text.render_concise(files, color)
    if form == "json":
        return render_json(files)
    if form == "sarif":
        from shapelens.reports.sarif import render_sarif

        return render_sarif(files)
    if form == "github":
        from shapelens.reports.github import render_github

        return render_github(files)
    from shapelens.reports.junit import render_junit

    return render_junit(files, strict)
