"""What `check` does with one file."""

from __future__ import annotations

from typing import NamedTuple

from shapelens.cli.batch import Done, analysed
from shapelens.cli.fixing import apply_fixes
from shapelens.cli.gather import Target
from shapelens.dialects.models import may_be_model
from shapelens.engine.analysis import Analysis
from shapelens.repair.diagnose import diagnose
from shapelens.reports.binary import complete_from, marked
from shapelens.reports.data import Json
from shapelens.reports.failures import failures_json
from shapelens.reports.result import file_json
from shapelens.sources.opening import open_source
from shapelens.text.files import cause, replace_text


class Lint(NamedTuple):
    fix: bool = False
    diff: bool = False
    unsafe: bool = False
    excerpts: bool = False
    failures: bool = False
    output: str | None = None

    def run(self, target: Target, analysis: Analysis) -> Done:
        diagnostics = diagnose(analysis)
        before = self._done(target, analysis, file_json(analysis, diagnostics, target.path))
        # Fixes found without an input shape that was asked for could be the wrong ones.
        if (
            not (self.fix or self.diff)
            or "usage_errors" in before.file
            or ("binary" in before.file and not self.output)
        ):
            return before
        old = analysis.buffer.text
        titles, diagnostics = apply_fixes(analysis, diagnostics, self.unsafe)
        new = analysis.buffer.text
        if new == old and not self.output:
            return before
        if self.diff:
            from shapelens.reports.patch import render_patch

            return before._replace(patch=render_patch(target.path, old, new))
        try:
            if self.output:
                target.open().save(new, self.output)
            elif not target.is_stdin:
                replace_text(target.path, old, new)
        except OSError as error:
            return before._replace(file=before.file | {"error": f"the fixes were not written: {cause(error)}"})
        if diagnostics and "binary" in before.file and self.output and may_be_model(self.output):
            # What remains is shown in the dump of the written model, which alone has its notes at these places.
            target = target._replace(source=open_source(self.output))
            analysis = analysed(target)
            diagnostics = diagnose(analysis)
        return self._done(target, analysis, file_json(analysis, diagnostics, target.path) | {"fixed": titles})

    def _done(self, target: Target, analysis: Analysis, file: Json) -> Done:
        file = marked(target.open(), file)
        needs_text = (self.excerpts and file["diagnostics"]) or (self.fix and target.is_stdin)
        failures = failures_json(analysis, target.path) if self.failures else ()
        text = analysis.buffer.text
        if "binary" in file and target.source and target.source.text == text:
            text = complete_from(target.source, file, self.excerpts)
        return Done(file, text if needs_text else "", failures=failures)
