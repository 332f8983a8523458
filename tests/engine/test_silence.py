import pytest

from shapelens.config.options import Options
from tests.drawn import analyse
from tests.incremental import assert_incremental

IGNORE = "# shapelens: ignore[cycle, unknown-operator]"


def net(above="", inside="", after=""):
    return f"""\
layer {{ name: "in" type: "Input" top: "x" input_param {{ shape {{ dim: 1 }} }} }}
layer {{ name: "a" type: "MyOwnLayer" bottom: "x" top: "a" }}
{above}
layer {{ name: "b" type: "MyOtherLayer" {inside}
  bottom: "x" top: "b" }} {after}
layer {{ name: "c" type: "MyThirdLayer" bottom: "x" top: "c" }}
"""


def said(analysis):
    return [(finding.diagnostic.node, finding.diagnostic.severity) for finding in analysis.findings()]


def nodes(text, **options):
    return "".join(node for node, _ in said(analyse(text, **options)))


@pytest.mark.parametrize(
    "comment",
    [{"above": IGNORE}, {"above": f"# why\n# since {IGNORE}\n# more"}, {"inside": IGNORE}, {"after": IGNORE}],
)
def test_a_comment_silences_its_own_node(comment):
    assert nodes(net(**comment)) == "ac"


def test_other_codes_and_strings_silence_nothing():
    assert nodes(net(above="# shapelens: ignore[cycle]")) == "abc"
    assert nodes(net(inside=f'param {{ name: "{IGNORE}" }}')) == "abc"


def test_a_comment_for_the_file_may_stand_anywhere():
    assert nodes(net() + "# shapelens: ignore-file[unknown-operator]") == ""


def test_severity_follows_the_options():
    analysis = analyse(net(above=IGNORE), severity=(("unknown-operator", "error"),))
    assert said(analysis) == [("a", "error"), ("c", "error")]
    analysis.configure(Options(severity=(("unknown-operator", "off"),)))
    assert said(analysis.settle()) == []


def test_what_is_silenced_does_not_count_toward_the_limit():
    many = "".join(f'layer {{ name: "n{n}" type: "MyOwnLayer" bottom: "x" top: "n{n}" }}\n' for n in range(600))
    text = net() + many + 'layer { name: "z" type: "ReLU" bottom: "gone" top: "z" }'
    assert said(analyse(text, severity=(("unknown-operator", "off"),))) == [("z", "error")]


def test_comments_follow_edits():
    assert_incremental(net(above=IGNORE) + net(after=IGNORE).partition("\n")[2].replace('"b"', '"d"'), steps=200)
