"""What must hold for any text at all. The fuzzer and the property tests both check it."""

import logging
from contextlib import contextmanager

from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.ide.completion import complete
from shapelens.ide.formatting import formatted
from shapelens.ide.hints import hints
from shapelens.ide.hover import hover
from shapelens.ide.index import Index
from shapelens.ide.markup import Markup
from shapelens.ide.navigation import references
from shapelens.repair.diagnose import diagnose
from shapelens.reports.data import render_json
from shapelens.reports.result import file_json
from shapelens.reports.summary import summary_json
from shapelens.text.edits import apply


class _Swallowed(logging.Handler):
    def __init__(self):
        super().__init__()
        self.errors = []

    def emit(self, record):
        if record.exc_info:
            self.errors.append(record.exc_info[1])


@contextmanager
def no_swallowed_errors():
    """Raises what shapelens survived and only logged."""
    logger, handler = logging.getLogger("shapelens"), _Swallowed()
    level = logger.level
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
    if handler.errors:
        raise handler.errors[0]


def assert_sound(text, offsets):
    """`offsets` are where the editor asks, taken modulo the text's length."""
    with no_swallowed_errors():
        analysis = Analysis(text).settle()
        diagnostics = diagnose(analysis)
        render_json([file_json(analysis, diagnostics, "", tensors=True) | summary_json(analysis)])
        for diagnostic in diagnostics:
            _check_diagnostic(analysis, diagnostic, text)
        index = Index(analysis)
        assert all(0 <= hint.offset <= len(text) for hint in hints(index, (0, len(text))))
        for offset in offsets:
            _check_answers(index, offset % (len(text) + 1), text)
        _check_formatting(index, text)


def _assert_inside(span, text):
    assert 0 <= span[0] <= span[1] <= len(text), span


def _is_readable(analysis):
    return not any(block.parse_errors for block in analysis.document.blocks)


def _check_diagnostic(analysis, diagnostic, text):
    assert diagnostic.code != "internal-error", diagnostic.message
    for place in (diagnostic.place, *(related.place for related in diagnostic.related)):
        _assert_inside(analysis.document.span(place), text)
    for fix in diagnostic.fixes:
        replacements = list(map(analysis.document.replacement, fix.edits))
        for replacement in replacements:
            _assert_inside(replacement, text)
        fixed = apply(text, replacements)
        assert fixed != text, fix.title
        if _is_readable(analysis):
            syntax = analysis.dialect.syntax
            assert not any(block.parse_errors for block in syntax.scan(fixed, syntax.start)), fix.title


def _check_answers(index, offset, text):
    for answer in (hover(index, offset, Markup()), complete(index, offset)):
        if answer:
            _assert_inside(answer.span, text)
    for span, _ in references(index, offset):
        _assert_inside(span, text)


def _check_formatting(index, text):
    if replacements := formatted(index, "  "):
        after = Analysis(apply(text, replacements)).settle()
        if after.dialect is index.dialect:
            assert _is_readable(after)
            assert _shapes(Snapshot(after)) == _shapes(index.snapshot)
            assert not formatted(Index(after), "  ")


def _shapes(snapshot):
    return [(listed.id, listed.tensor.dtype, listed.tensor.shape) for listed in snapshot.tensors()]
