import pytest

from shapelens.cli import fixing
from shapelens.repair.diagnose import diagnose
from shapelens.repair.trial import Trials
from tests.drawn import analyse
from tests.nets import block, conv, data, layer, residual


def chained(count, pad):
    return residual(*[pad] * count)


def parallel(count, pad):
    return data(1, 8, 32, 32) + "".join(block(f"res{i}", "data", pad) for i in range(count))


def shrinking(count, pad):
    """Each failed join goes on with the smaller of its inputs."""
    text, top = data(1, 8, 256, 256), "data"
    for i in range(count):
        text += conv(f"a{i}", top, pad=pad) + conv(f"b{i}", f"a{i}", pad=1) + layer("Eltwise", f"s{i}", f"b{i}", top)
        top = f"s{i}"
    return text


def misspelt(count, pad):
    return data(1, 8, 4, 4) + "".join(layer("ReLU" if pad else "relu", f"r{i}", "data") for i in range(count))


def fixed(text, unsafe=False):
    analysis = analyse(text)
    fixing.apply_fixes(analysis, diagnose(analysis), unsafe)
    return analysis.buffer.text


@pytest.mark.parametrize("net", [chained, parallel, shrinking, misspelt])
def test_ten_times_the_copies_take_at_most_fifteen_times_the_steps(monkeypatch, net):
    steps, spend = [], Trials.spend
    monkeypatch.setattr(Trials, "spend", lambda trials, more: steps.append(more) or spend(trials, more))
    totals = []
    for count in (6, 60):
        steps.clear()
        assert fixed(net(count, 0)) == net(count, 1)
        totals.append(sum(steps))
    assert 0 < totals[1] <= 15 * totals[0]


@pytest.mark.parametrize(("net", "count"), [(parallel, 520), (misspelt, 1100)])
def test_copies_past_the_cap_on_diagnostics_are_mended(net, count):
    assert fixed(net(count, 0)) == net(count, 1)


@pytest.mark.parametrize("count", [480, 600])
def test_notes_do_not_crowd_out_fixes(count):
    notes = "".join(layer(f"Mystery{i}", f"odd{i}", "data") for i in range(count))
    assert fixed(chained(5, 0) + notes) == chained(5, 1) + notes


def test_unsafe_copies_are_mended_past_the_limit_on_rounds(monkeypatch):
    def net(pad):
        blocks = (conv(f"c{i}", "data", pad=pad) + layer("Eltwise", f"s{i}", f"c{i}", "data") for i in range(12))
        return data(1, 8, 32, 32) + "".join(blocks)

    monkeypatch.setattr(fixing, "MAX_ROUNDS", 3)
    assert fixed(net(0), unsafe=True) == net(1)


def test_another_mistake_among_copies_gets_its_own_fix():
    sound = chained(8, 1)
    head, _, tail = chained(8, 0).rpartition("kernel_size: 3 pad: 0")
    assert fixed(head + "kernel_size: 3 pad: 2" + tail) == sound
