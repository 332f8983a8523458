import pytest

from shapelens.repair.diagnose import diagnose, diagnose_steps
from tests.drawn import analyse, edited
from tests.nets import conv, data, layer, pool, residual

RIVALS = data(1, 8, 35, 35) + conv("c", "data", stride=2) + pool("p", "data", 3, stride=2)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (data(1, 3, 8, 8) + conv("c", "data", stride=3), "unread-input"),
        (data(1, 3, 32, 32) + conv("c", "data", 2, stride=3), "stride-exceeds-kernel"),
        (data(1, 3, 32, 32) + conv("c", "data", pad=3), "window-in-padding"),
        (RIVALS + layer("Concat", "join", "c", "p"), "fragile-branches"),
    ],
)
def test_a_hint_has_a_fix_that_ends_it(text, code):
    analysis = analyse(text)
    (hint,) = diagnose(analysis)
    assert (hint.code, hint.severity, hint.fixes[0].safe) == (code, "hint", False)
    assert not diagnose(analyse(edited(analysis, hint.fixes[0].edits)))


@pytest.mark.parametrize(
    "text",
    [
        residual(1, 1),
        data(1, 3, 224, 224) + conv("stem", "data", 7, stride=2, pad=3) + pool("p", "stem", 3, stride=2),
        data(1, 8, 14, 14) + conv("shortcut", "data", 1, stride=2),
        data(1, 3, 224, 224) + conv("wide", "data", 11, stride=4),
        RIVALS,
        data(1, 3, 32, 32) + conv("margin", "data", pad=100),
        data(1, 8, 13, 13) + conv("scores", "data", 1, pad=1) + pool("global", "scores", 15),
        "# shapelens: ignore-file[window-in-padding]\n" + data(1, 3, 32, 32) + conv("c", "data", pad=3),
    ],
)
def test_quiet(text):
    assert not diagnose(analyse(text))


def test_passing_over_many_like_nodes_is_done_in_slices():
    def slices(count):
        text = data(1, 8) + "".join(layer("ReLU", f"r{n}", "data") for n in range(count))
        return len(list(diagnose_steps(analyse(text))))

    assert slices(6_000) >= slices(10) + 3
