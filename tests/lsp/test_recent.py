from shapelens.graph.diagnostic import Diagnostic
from shapelens.lsp.recent import Recent
from shapelens.text.edits import Replacement

MISMATCH = Diagnostic("shape-mismatch", "error", "", None, "join")
SYNTAX = Diagnostic("syntax-error", "error", "", None)


def test_the_span_stays_with_the_edit_that_brought_the_error():
    recent, spans = Recent(), []
    for change, found in [
        ((10, 11, ""), [SYNTAX]),
        ((10, 10, "0"), [MISMATCH]),
        ((0, 0, "lay"), [SYNTAX]),
        ((0, 0, "#"), [MISMATCH]),
        ((50, 50, " "), [MISMATCH]),
        ((14, 15, "1"), []),
    ]:
        recent.edited(Replacement(*change))
        recent.found(found)
        spans.append(recent.span)
    assert spans == [None, (10, 11), (13, 14), (14, 15), (14, 15), None]
