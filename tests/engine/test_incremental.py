import pytest

from shapelens.config.options import Options, parse_input
from shapelens.engine.listing import tensors
from tests.drawn import analyse
from tests.incremental import assert_incremental
from tests.nets import conv, data, hourglass, layer, residual


def rules_after(analysis, old, new):
    """How many rules run after the first `old` becomes `new`. Shared results are dropped, so that each one counts."""
    start = analysis.buffer.text.index(old)
    analysis.environment.outcomes.clear()
    before = analysis.environment.rules_run
    analysis.edit(start, start + len(old), new)
    return analysis.settle().environment.rules_run - before


def ladder(count):
    """No two layers are alike."""
    return data(1, 3, 32, 32) + "".join(conv(f"c{i}", f"c{i - 1}" if i else "data", 1, i + 1) for i in range(count))


def test_inference_stops_where_an_output_comes_out_equal():
    analysis = analyse(ladder(300))
    assert 2 <= rules_after(analysis, "num_output: 151 ", "num_output: 7 ") <= 4


def test_a_changed_input_reaches_every_node():
    analysis = analyse(ladder(300))
    assert rules_after(analysis, "32, 32", "16, 16") == 301
    assert list(tensors(analysis))[-1].tensor.shape == (1, 300, 16, 16)


def test_an_error_changes_nothing_after_its_join():
    analysis = analyse(residual(*[1] * 100))
    assert (
        rules_after(
            analysis,
            'top: "res50_a" convolution_param { num_output: 8 kernel_size: 3',
            'top: "res50_a" convolution_param { num_output: 8 kernel_size: 5',
        )
        <= 5
    )
    assert [finding.diagnostic.node for finding in analysis.findings()] == ["res50"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('name: "c150"', 'name: "renamed"'),
        ('layer { name: "c150"', layer("ReLU", "extra", "c149") + 'layer { name: "c150"'),
        ('layer { name: "c150"', '# a comment\nlayer { name: "c150"'),
    ],
)
def test_renames_new_nodes_and_comments_cost_a_few_rules(old, new):
    assert rules_after(analyse(ladder(300)), old, new) <= 4


def test_other_options_apply_without_an_edit():
    analysis = analyse(ladder(3))
    analysis.configure(Options(inputs=(parse_input("data=n,3,h,w"),)))
    assert str(list(tensors(analysis.settle()))[-1].tensor) == "float32[n, 3, h, w]"


@pytest.mark.parametrize(
    ("tail", "old", "new", "early"),
    [
        ("", 'bottom: "c9"', 'bottom: "lost"', True),
        (conv("big", "c999", 40), 'bottom: "c9"', 'bottom: "lost"', False),
        ("", "32, 32", "16, 16", False),
    ],
)
def test_findings_are_final_early_only_while_knowledge_fades_from_sound_nodes(tail, old, new, early):
    analysis = analyse(ladder(1000) + tail)
    analysis.replace(analysis.buffer.text.replace(old, new))
    next((None for _ in analysis.work() if analysis.checked), None)
    assert analysis.settled != early
    messages = [finding.diagnostic.message for finding in analysis.findings()]
    assert messages == [finding.diagnostic.message for finding in analyse(analysis.buffer.text).findings()]


def test_long_work_yields():
    analysis = analyse(ladder(2))
    analysis.replace(ladder(1000))
    assert sum(1 for _ in analysis.work()) > 5
    assert len(list(tensors(analysis))) == 1001


@pytest.mark.parametrize("seed", range(2))
def test_edits_under_an_override_equal_a_fresh_analysis(seed):
    assert_incremental(hourglass(32), options=Options(inputs=(parse_input("data=1,8,h,30"),)), seed=seed)
