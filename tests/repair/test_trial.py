import pytest

from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.repair.trial import Trials, finish
from shapelens.syntax.tree import Edit, Place

ONNX = """<ir_version: 8, opset_import: ["" : 17]>
g (float[2, 6] a, float[3, 6] b) => (float[?, ?] x, float[?, ?] y)
<int64[2] target = {3, 4}>
{
  x = Reshape(a, target)
  y = Reshape(b, target)
}
"""
PROTO = """ir_version: 8
opset_import { version: 17 }
graph {
  node { input: "b" input: "target" output: "y" op_type: "Reshape" }
  initializer { name: "target" dims: 2 data_type: 7 int64_data: [3, 4] }
  input { name: "b" type { tensor_type { elem_type: 1 shape { dim { dim_value: 18 } } } } }
}
"""
CONST = """node { name: "%s" op: "Const" attr { key: "dtype" value { type: DT_INT32 } }
  attr { key: "value" value { tensor { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: [3, %d] } } } }
"""
TENSORFLOW = f"""{CONST % ("target", 4)}node {{ name: "b" op: "Placeholder"
  attr {{ key: "dtype" value {{ type: DT_FLOAT }} }}
  attr {{ key: "shape" value {{ shape {{ dim {{ size: 18 }} }} }} }} }}
node {{ name: "y" op: "Reshape" input: "b" input: "target" attr {{ key: "T" value {{ type: DT_FLOAT }} }} }}
"""
READER = "y = Reshape(b, target)"
OWN = "own = Constant<value_ints = [3, 6]>()"


def shape_after(text, name, *changes):
    """The shape of the failing node after the changes, if the trial passes."""
    analysis = Analysis(text, name).settle()
    document, trials = analysis.document, Trials(Snapshot(analysis))
    edits = []
    for old, new in changes:
        block = document.blocks[document.index_at(text.index(old))]
        start = text.index(old) - document.start(block)
        edits.append(Edit(Place(block, start, start + len(old)), new))
    (target,) = trials.before
    verdict = finish(trials.edit(edits, target))
    return verdict and verdict.trial.of(target.holder).output(0).shape


@pytest.mark.parametrize(
    ("text", "name", "changes"),
    [
        (ONNX, "m.onnxtxt", [(READER, f"{OWN}\n  y = Reshape(b, own)")]),
        (ONNX, "m.onnxtxt", [("b, target", "b, own"), ("{3, 4}", "{3, 4}, int64[2] own = {3, 6}")]),
        (
            PROTO,
            "m.pbtxt",
            [
                ('input: "target"', 'input: "own"'),
                ("[3, 4] }", '[3, 4] }\n  initializer { name: "own" dims: 2 data_type: 7 int64_data: [3, 6] }'),
            ],
        ),
        (
            TENSORFLOW,
            "m.pbtxt",
            [('input: "target"', 'input: "own"'), ('node { name: "y"', CONST % ("own", 6) + 'node { name: "y"')],
        ),
    ],
)
def test_a_node_may_be_given_a_constant_of_its_own(text, name, changes):
    assert shape_after(text, name, *changes) == (3, 6)


@pytest.mark.parametrize(
    "new",
    [
        f"y = Reshape(b, own)\n  {OWN}",
        f"{OWN}\n  y = Reshape(b, other)",
        f"{OWN.replace('6', '5')}\n  y = Reshape(b, own)",
        f"{OWN.replace('own', 'x')}\n  y = Reshape(b, x)",
    ],
)
def test_a_new_constant_must_be_right_in_name_place_and_value(new):
    assert shape_after(ONNX, "m.onnxtxt", (READER, new)) is None
