import pytest

from shapelens.repair.diagnose import diagnose, diagnose_steps
from shapelens.repair.trial import finish
from tests.drawn import analyse, edited, errors, shapes
from tests.nets import conv, data, hourglass, layer, pool, residual


def only_error(text, **options):
    analysis = analyse(text, **options)
    (error,) = errors(analysis)
    for fix in error.fixes:
        assert not errors(analyse(edited(analysis, fix.edits), **options)), fix.title
    return analysis, error


def marked(analysis, related):
    return analysis.buffer.slice(*analysis.document.span(related.place))


def test_the_wrong_pad_is_blamed_and_mended():
    analysis, error = only_error(residual(1, 0, 1))
    assert marked(analysis, error.related[0]) == "pad: 0"
    assert error.related[0].message == "height goes 32 -> 30 here: (32 + 2*0 - 3) // 1 + 1"
    assert (error.fixes[0].title, error.fixes[0].safe) == ("Set pad: 1 on 'res1_a' (30x30 -> 32x32)", True)
    assert edited(analysis, error.fixes[0].edits) == residual(1, 1, 1)
    assert not any(fix.safe for fix in error.fixes[1:])
    assert len(error.fixes) <= 4


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("kernel_size: 3 pad: 1 stride: 0", "kernel_size: 3 pad: 1 stride: 1"),
        ("kernel_size: 3 pad: 1 stride: 2", "kernel_size: 3 pad: 1 stride: 1"),
        ("kernel_size: 3 pad: -1", "kernel_size: 3 pad: 1"),
        ("kernel_size: 3 pad_h: 1 pad_w: 2", "kernel_size: 3 pad_h: 1 pad_w: 1"),
        ("kernel_size: 3 pad: 1 dilation: 2", "kernel_size: 3 pad: 1 dilation: 1"),
        ("kernel_size: 4 pad: 1", "kernel_size: 3 pad: 1"),
        ("kernel_size: 3 pad: 1 pad: 1 pad: 1", None),
        ("kernel_size: 3 pad: 0 stride: 2", "kernel_size: 3 pad: 1 stride: 1"),
    ],
)
def test_each_kind_of_mistake_is_undone(wrong, right):
    sound = residual(1, 1, 1)
    head, _, tail = sound.rpartition("kernel_size: 3 pad: 1")
    analysis, error = only_error(head + wrong + tail)
    mended = edited(analysis, error.fixes[0].edits)
    assert shapes(mended) == shapes(sound)
    assert right is None or mended == head + right + tail


def test_a_pool_whose_pad_reaches_its_kernel():
    analysis, error = only_error(data(1, 3, 8, 8) + pool("p", "data", 2, stride=2, pad=2))
    assert "pad: 0" in edited(analysis, error.fixes[0].edits)


def test_one_mistake_is_one_error_however_many_joins_it_breaks():
    text = data(1, 8, 32, 32) + conv("c", "data") + layer("Eltwise", "one", "data", "c")
    _, error = only_error(text + layer("Concat", "two", "data", "c"))
    assert error.related[-1].message.startswith("it breaks this too: Concat")


def test_independent_mistakes_each_get_a_fix():
    analysis = analyse(residual(0, 1, 2))
    found = errors(analysis)
    assert [(error.node, error.fixes[0].safe) for error in found] == [("res0", True), ("res2", True)]
    assert edited(analysis, [edit for error in found for edit in error.fixes[0].edits]) == residual(1, 1, 1)


def test_no_fix_is_safe_while_another_error_has_none():
    found = errors(analyse(residual(1, 0, 1) + layer("ReLU", "r", "nothing_like_it")))
    assert [[fix.safe for fix in error.fixes[:1]] for error in found] == [[False], []]


def test_a_change_of_weights_says_so_and_is_never_safe():
    text = data(1, 3, 8, 8) + conv("a", "data", 1, 2) + conv("b", "data", 1, 4) + layer("Eltwise", "sum", "a", "b")
    _, error = only_error(text)
    assert len(error.fixes) == 2
    assert all(fix.title.endswith("needs retraining") and not fix.safe for fix in error.fixes)


def test_the_nearest_input_sizes_above_and_below():
    _, error = only_error(hourglass(30))
    assert {fix.title.split("-> ")[1] for fix in error.fixes[:2]} == {"[1, 8, 28, 28])", "[1, 8, 32, 32])"}


def test_a_valid_group_count():
    analysis, error = only_error(data(1, 8, 8, 8) + conv("c", "data", group=7))
    assert "group: 8" in edited(analysis, error.fixes[0].edits)
    assert error.fixes[0].title.endswith("needs retraining")


def test_a_width_that_the_groups_divide():
    analysis, error = only_error(data(1, 8, 8, 8) + conv("a", "data", 1, 97) + conv("b", "a", 1, 64, group=2))
    assert "num_output: 96" in edited(analysis, error.fixes[0].edits)


def test_a_smaller_kernel_for_a_failed_convolution_is_never_safe():
    _, error = only_error(data(1, 3, 2, 2) + conv("c", "data", 7))
    kernels = [fix for fix in error.fixes if "kernel_size" in fix.title]
    assert kernels
    assert all(fix.title.endswith("needs retraining") and not fix.safe for fix in kernels)


def test_the_edit_that_brought_the_error_is_evidence():
    text = data(1, 8, 32, 32) + conv("a", "data", pad=0) + conv("b", "data", pad=1) + layer("Eltwise", "sum", "a", "b")
    start = text.index("pad: 1") + len("pad: ")
    assert "'a'" in errors(analyse(text))[0].fixes[0].title
    assert "'b'" in finish(diagnose_steps(analyse(text), (start, start + 1)))[0].fixes[0].title


def test_the_search_yields_often_and_changes_nothing():
    analysis = analyse(residual(*[1] * 60, 0))
    before = [cell.state for cell in analysis.scope.cells.values()]
    assert sum(1 for _ in diagnose_steps(analysis)) > 5
    assert [cell.state for cell in analysis.scope.cells.values()] == before


def test_a_misspelt_name_is_a_fix_but_no_safe_one():
    _, error = only_error(data(1, 3, 8, 8, name="image") + conv("c", "imgae"))
    assert [(fix.title, fix.safe) for fix in error.fixes] == [("Change to 'image'", False)]


def test_an_overhanging_window_that_the_framework_takes_gets_an_unsafe_fix():
    analysis = analyse(data(1, 3, 6, 6) + conv("c", "data", 7, stride=2))
    (warning,) = diagnose(analysis)
    assert (warning.severity, warning.code, warning.fixes[0].safe) == ("warning", "window-too-large", False)
    assert not analyse(edited(analysis, warning.fixes[0].edits)).findings()


def test_an_error_that_is_configured_as_a_warning_keeps_its_fix():
    (warning,) = diagnose(analyse(residual(1, 0, 1), severity=(("shape-mismatch", "warning"),)))
    assert (warning.severity, warning.fixes[0].title[:10]) == ("warning", "Set pad: 1")
