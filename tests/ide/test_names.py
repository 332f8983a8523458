import pytest

from shapelens.ide.navigation import definition, references
from shapelens.ide.rename import RenameError, rename, target
from shapelens.text.edits import apply
from tests.commands import GOOD
from tests.ide.samples import BRANCHES, CAFFE, GE, TENSORFLOW, at, line_of

FUNCTION = """\
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "call" op: "rectify" input: "x" }
library {
  function {
    signature { name: "rectify" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
    node_def { name: "r" op: "Relu" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
    ret { key: "y" value: "r:activations:0" }
  }
}
"""


def renamed(text, marked, new):
    return apply(text, rename(*at(text, marked), new))


def defined_on(text, marked):
    index, offset = at(text, marked)
    return line_of(index, definition(index, offset)[0])


def test_an_in_place_blob_leads_to_its_latest_writer():
    assert '"relu"' in defined_on(GOOD, 'bottom: "|conv" top: "join"')
    assert "Convolution" in defined_on(GOOD, 'bottom: "|conv" top: "conv"')


def test_a_call_leads_to_its_function():
    assert defined_on(FUNCTION, 'op: "rec|tify"') == "function {"


def test_an_undefined_name_has_references_but_no_definition():
    index, offset = at(CAFFE.replace('bottom: "conv"', 'bottom: "gone"'), '"go|ne"')
    assert definition(index, offset) is None
    assert len(references(index, offset)) == 1


def test_a_blob_is_renamed_without_the_layer_of_that_name_and_the_reverse():
    assert renamed(GOOD, 'top: "|conv"', "c") == GOOD.replace('"conv"', '"c"').replace('name: "c"', 'name: "conv"')
    assert renamed(GOOD, 'name: "|conv"', "c") == GOOD.replace('name: "conv"', 'name: "c"')


def test_rename_reaches_the_other_phase():
    text = CAFFE + 'layer { name: "drop" type: "Dropout" bottom: "out" top: "out" include { phase: TRAIN } }'
    assert renamed(text, 'top: "|out"', "y") == text.replace('"out"', '"y"')


def test_rename_keeps_ports_and_control_marks():
    assert renamed(GE, '"da|ta:0"', "x") == GE.replace('"data', '"x')
    assert '"^x"' in renamed(TENSORFLOW, 'name: "|data"', "x")
    assert renamed(FUNCTION, '"|r:act', "s") == FUNCTION.replace('"r"', '"s"').replace('"r:', '"s:')


def test_rename_follows_scopes():
    assert renamed(BRANCHES, '"Neg" input: "|x"', "z") == BRANCHES.replace('"x"', '"z"')
    assert renamed(BRANCHES, 'output: "|t"', "u") == BRANCHES.replace('"t"', '"u"', 2)
    assert renamed(FUNCTION, 'name: "|x"', "z") == FUNCTION.replace('"x"', '"z"', 2)


def test_a_name_is_escaped():
    assert renamed(CAFFE, 'top: "|out"', 'a"b').endswith('top: "a\\"b" }\n')


@pytest.mark.parametrize(
    ("text", "marked", "new", "message"),
    [
        (CAFFE, 'top: "|conv"', "data", "Another blob is already named 'data'"),
        (CAFFE, '"sl|ide"', "act", "Another layer is already named 'act'"),
        (BRANCHES, 'name: "|x"', "t", "already named 't'"),
        (BRANCHES, 'output: "|t"', "x", "already named 'x'"),
        (TENSORFLOW, 'name: "|conv"', "a:1", "cannot hold"),
        (CAFFE, 'top: "|conv"', " ", "empty"),
        (CAFFE, "kernel|_size", "k", "no blob or layer name"),
    ],
)
def test_refusals(text, marked, new, message):
    with pytest.raises(RenameError, match=message):
        renamed(text, marked, new)


def test_the_target_is_the_bare_name():
    (start, end), name = target(*at(GE, '"co|nv:0"'))
    assert GE[start:end] == name == "conv"
    assert target(*at(CAFFE, "kernel|_size")) is None
