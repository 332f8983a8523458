from pathlib import Path

import pytest

from shapelens.engine.listing import tensors
from shapelens.reports.result import plain_json
from tests.dialects.recipe.support import FILE, operand, results, said, single
from tests.drawn import analyse, check, shapes
from tests.incremental import assert_incremental

EXAMPLES = Path(__file__).parents[3] / "examples" / "recipe"
CLASSIFIER = (EXAMPLES / "classifier.recipe").read_text()


def subgraph(op, inputs, **more):
    return "graph {\n" + single(op, inputs, **more) + "}\n"


def test_examples():
    assert said(CLASSIFIER) == []
    assert shapes(CLASSIFIER, FILE)["scores"] == "float32[image_0, 10]"
    assert said((EXAMPLES / "residual-broken.recipe").read_text()) == ["error: shape-mismatch"]


def test_a_contradicted_shape_and_a_contradicted_scalar():
    check("""
        operand { name: "x" type: FLOAT32 shape { dim: 2 } }
        operand { name: "y" type: FLOAT32 shape { dim: 3 } }
                                        # ^^^^^^^^^^^^^^^^ error: recorded-shape
        operand { name: "z" type: FLOAT32 shape { } }
                                        # ^^^^^^^^^ warning: recorded-shape
        operation { type: "ReLU" input: "x" output: "z" }
        operation { type: "ReLU" input: "x" output: "y" }
        input: "x"
    """)


def test_every_name_needs_an_operand():
    check("""
        operand { name: "image" type: FLOAT32 shape { dim: 2 } }
        operand { name: "y" type: FLOAT32 }
        operation { type: "ReLU" input: "imago" output: "y" }
                                       # ^^^^^ error: undefined-name
        operation { type: "ReLU" input: "image" output: "z" }
                                              # ^^^^^^^^^^^ error: invalid-graph
        input: "image" input: "other"
                     # ^^^^^^^^^^^^^^ error: invalid-graph
    """)


def test_mistakes_in_fields():
    check("""
        operand { name: "x" type: FLOAT32 shape { dim: 1 dim: 4 dim: 4 dim: 1 } shape_signature { dim: -1 } }
                                                                              # ^^^^^^^^^^^^^^^ warning: invalid-value
        operand { name: "c" type: INT32 filler { tag: "explict" } }
                                                     # ^^^^^^^ error: invalid-value
        operand { name: "a" } operand { name: "b" } operand { name: "d" } operand { name: "e" }
        operation { type: "MaxPool2D" input: "x" output: "a"
                    maxpool2d_options { stride_h: 1 stride_w: 0 } }
                                                  # ^^^^^^^^^^^ error: invalid-attribute
        operation { type: "MaxPool2D" input: "x" output: "b" averagepool2d_options { stride_h: 2 } }
                                                           # ^^^^^^^^^^^^^^^^^^^^^ warning: unknown-attribute
        operation { type: "Relu" input: "x" output: "d" }
                         # ^^^^ warning: unknown-operator
        operation { type: "Custom" custom_code: "Abs" input: "x" output: "e" }
                                 # ^^^^^^^^^^^^^^^^^^ information: unknown-operator
        version: 2
               # ^ error: invalid-value
    """)


def test_three_states_of_a_shape_and_the_version():
    text = operand("none") + operand("scalar", []) + operand("known", [2]) + operand("y")
    text += 'operation { type: "Abs" version: 3 input: "known" output: "y" } input: ["none", "scalar", "known"]'
    analysis = analyse(text, FILE)
    listed = {each.name: each for each in tensors(analysis)}
    assert {name: (str(each.tensor), *analysis.dialect.describe(each.tensor)) for name, each in listed.items()} == {
        "none": ("float32[...]", "Its operand states no shape"),
        "scalar": ("float32[]", "Its operand states a scalar"),
        "known": ("float32[2]", "Its operand states a known shape"),
        "y": ("float32[2]", "Its operand states no shape"),
    }
    assert listed["y"].cell.state.outcome.remarks == ("Operator version 3",)


def test_declared_types_count_without_declared_shapes():
    text = operand("x", [2]) + operand("a", [9], "INT8") + operand("b", [9], "INT16") + 'input: "x"\n'
    text += "".join(f'operation {{ type: "Quantize" input: "x" output: "{name}" }}\n' for name in "ab")
    assert shapes(text, FILE, ignore_declared=True) == {"x": "float32[2]", "a": "int8[2]", "b": "int16[2]"}


@pytest.mark.parametrize("given", ["x0=5,3", "5,3"])
def test_what_if_shapes_set_records_aside(given):
    text = single("Abs", [[2, 3]], declared=[2, 3])
    assert said(text, inputs=[given]) == []
    assert shapes(text, FILE, inputs=[given])["y0"] == "float32[5, 3]"


@pytest.mark.parametrize(
    ("dtype", "dims", "filler", "elements"),
    [
        ("INT32", [3], 'tag: "explicit" arg: "7"', (7, 0, 0)),
        ("INT32", [1], 'tag: "explicit" arg: "-2.0" arg: "5"', (-2,)),
        ("INT32", None, 'tag: "explicit" arg: "4"', (4,)),
        ("FLOAT32", [2], 'tag: "constant" arg: "0.5f"', (0.5, 0.5)),
        ("BOOL", [2], 'tag: "explicit" arg: "T" arg: "false"', (True, False)),
        ("INT32", [2], 'tag: "gaussian" arg: "1" arg: "2"', None),
    ],
)
def test_fillers(dtype, dims, filler, elements):
    (listed,) = tensors(analyse(operand("c", dims, dtype, f"filler {{ {filler} }}"), FILE))
    assert listed.tensor.value == elements


def test_each_name_is_marked_once_for_renaming():
    text = CLASSIFIER + 'signature_def { inputs { name: "in" tensor: "image" } }'
    analysis = analyse(text, FILE)
    marks = [mark for items in analysis.items.values() for item in items for mark in analysis.dialect.marks(item)]
    words = [analysis.buffer.slice(*analysis.document.span(mark.word)) for mark in marks if mark.word]
    assert (words.count("image"), words.count("filter"), words.count("scores")) == (4, 2, 3)


def test_branches_are_inferred_from_their_caller():
    graphs = subgraph("Abs", [[9]], declared=[9]) + subgraph("Neg", [[9]])
    assert results(graphs + single("If", [[], [2, 3]], "then_subgraph_index: 1 else_subgraph_index: 2")) == "[2, 3]"
    wrong = single("If", [[], [2, 3]], "then_subgraph_index: 1 else_subgraph_index: 3")
    assert said(graphs + wrong) == ["error: invalid-attribute"]


def test_a_dim_that_a_loop_changes_is_unknown():
    body = subgraph("Concatenation", [[2, 3]]).replace('  input: "x0"\n', '  input: "x0" input: "x0"\n')
    loop = single("While", [[2, 3]], "cond_subgraph_index: 1 body_subgraph_index: 2")
    assert results(subgraph("Rank", [[2, 3]]) + body + loop) == "[?, 3]"


def test_a_mistake_in_a_subgraph_is_reported_once():
    call = single("If", [[], [2], [3]], "then_subgraph_index: 1 else_subgraph_index: 1")
    assert said(subgraph("Add", [[2], [3]]) + call) == ["error: shape-mismatch"]


@pytest.mark.parametrize("seed", range(3))
def test_incremental(seed):
    call = single("If", [[], [2, 3]], "then_subgraph_index: 1 else_subgraph_index: 2")
    assert_incremental(CLASSIFIER, FILE, seed=seed)
    assert_incremental(subgraph("Abs", [[2, 3]]) + subgraph("Neg", [[9]]) + call, FILE, seed=seed)


def test_an_operand_that_nothing_writes_is_listed_as_declared():
    text = 'operand { name: "spare" type: BOOL shape { dim: 6 } } operand { name: "x" shape { dim: 2 } } input: "x"'
    listed = plain_json(analyse(text), "test.recipe", tensors=True)["tensors"]
    assert [(x["id"], x["op"], x["shape"]) for x in listed] == [("x", "Input", [2]), ("spare", "Operand", [6])]
