from pathlib import Path

import pytest

from shapelens.dialects.migraphx.dialect import load
from tests.dialects.migraphx.programs import FILE, declared, printed, program, said, tensor
from tests.drawn import analyse, check, errors, shapes
from tests.incremental import assert_incremental

DIALECT = load("program")
EXAMPLES = Path(__file__).parents[3] / "examples" / "migraphx"
CLASSIFIER = (EXAMPLES / "classifier.migraphx").read_text()


@pytest.mark.parametrize(
    ("op", "given", "record", "sound"),
    [
        ("relu", "2,3", "2,3:1,2", False),
        ("relu", "2,3", "half 2,3", False),
        ("relu", "1,3", "1,3:1,1", True),
        ("relu", "1..4,3", "1..5,3", False),
        ("relu", "1..4,3", "4,3", False),
        ("reshape[dims={2,2,3}]", "4,3:1,4", "2,2,3:2,1,4", True),
        ("reshape[dims={2,2,3}]", "4,3", "2,2,3:2,1,4", False),
        ("softmax", "2,3:2,8", "2,3:1,2", True),
        ("lrn", "1..4,3", "1..4,3", True),
        ("gpu::relu", "2,3", "7", True),
    ],
)
def test_printed_shapes_are_checked(op, given, record, sound):
    text = f"{program(op, given).rstrip()} -> {printed(record)}"
    assert [diagnostic.code for diagnostic in said(text)] == ([] if sound else ["recorded-shape"])


def test_tuples_and_both_notations_of_ranges():
    check("""
        x = @param:x -> dynamic, float_type, {[ 1, 4, {2} ], [ 3, 3, {} ]}
        @1 = relu(x) -> dynamic, float_type, {[1..4], 3}
        z = @param:z -> float_type, {5}, {1}
        @3 = topk[k=2](z) -> [float_type, {2}, {1}, int64_type, {2}, {1}]
        @4 = topk[k=2](z) -> [float_type, {2}, {1}]
                           # ^^^^^^^^^^^^^^^^^^^^^^ error: recorded-shape
        @5 = get_tuple_elem[index=2](@3)
                          # ^^^^^^^ error: invalid-attribute
    """)


def test_slips_are_marked_where_they_are():
    check("""
        x = @param:x -> float_type, {2, 3}, {3, 1}
        @1 = sofmax(x)
           # ^^^^^^ warning: unknown-operator
        @2 = softmax[axsi=7](x)
                   # ^^^^ warning: unknown-attribute
        @3 = relu(x) -> flaot_type, {2, 3}, {3, 1}
                      # ^^^^^^^^^^ warning: unknown-enum-value
        @4 = relu(@5)
                # ^^ error: used-before-definition
        @5 = relu(nothing)
                # ^^^^^^^ error: undefined-name
    """)
    check("""
        x = @param:x -> float_type, {2, 3}, {1}
                                          # ^^^ error: invalid-value
        y = @param:y -> float_type, {-2}, {1}
                                   # ^^ error: invalid-value
    """)


def test_a_broken_line_keeps_its_printed_shape():
    analysis = analyse(CLASSIFIER.replace("flatten[axis=1]", "flatten[axis=1"), FILE)
    assert [finding.diagnostic.code for finding in analysis.findings()] == ["syntax-error"]
    assert {cell.node.name: cell.state.outputs for cell in analysis.scope.cells.values()}["@10"][0].shape == (1, 10)


@pytest.mark.parametrize("ending", ["\r\n", "\r", " \t\n\t"])
def test_the_way_a_file_is_saved_changes_nothing(ending):
    text = "\ufeff" + CLASSIFIER.replace("\n", ending).replace(" -> ", "\t->\t")
    assert said(text) == []
    assert shapes(text) == shapes(CLASSIFIER)


@pytest.mark.parametrize(
    ("shape", "line"),
    [
        ("2,3", "strides [3, 1]: standard"),
        ("2,3:1,2", "strides [1, 2]: transposed"),
        ("2,3:0,1", "strides [0, 1]: broadcast"),
        ("2,3:0,0", "strides [0, 0]: scalar"),
        ("2,3:8,1", "strides [8, 1]: not packed"),
        ("1..4,3", "dynamic: [1..4, 3]"),
    ],
)
def test_hover(shape, line):
    assert DIALECT.describe(declared(shape)) == [line]


def test_json():
    assert DIALECT.json_fields(declared("1..4,3")) == {"strides": None, "ranges": [[1, 4], [3, 3]]}
    indices = DIALECT.json_fields(tensor(program("topk", "5")))["tuple"][1]
    assert indices == {"dtype": "int64", "shape": [1], "strides": [1]}


def test_another_input_keeps_the_layout_and_may_be_symbolic():
    text = program("pooling[lengths={2,2},stride={2,2}]", "1,3,8,8:192,1,24,3")
    assert tensor(text, inputs=["a=2,3,4,4"]) == declared("2,3,2,2:12,1,6,3")
    assert DIALECT.json_fields(tensor(text, inputs=["a=n,3,4,4"])) == {"strides": [12, 1, 6, 3]}


def test_printed_symbols():
    text = "a = @param:a -> float_type, {n[1..4], 3}, {3, 1}\ny = transpose[permutation={1, 0}](a)"
    assert DIALECT.show(tensor(text)) == "float32[3, n] with strides [1, 3]"


def test_strict_lens_lets_a_size_fit_a_range():
    text = program("relu", "1..4,3")
    assert said(text, inputs=["a=2,3"], strict_lens=True) == []
    assert [d.code for d in said(text, inputs=["a=5,3"], strict_lens=True)] == ["input-mismatch"]


def test_examples():
    assert said(CLASSIFIER) == []
    (error,) = errors(analyse((EXAMPLES / "residual-broken.migraphx").read_text()))
    assert "padding={1, 1}" in error.fixes[0].title


@pytest.mark.parametrize("seed", range(3))
def test_incremental(seed):
    branch = (
        'c = @param:c -> bool_type, {1}, {0}\n@20 = if(c), [b, b]\n@12 = @return(@11)\n\nmodule: "b"\nb:@0 = relu(@8)\n'
    )
    assert_incremental(CLASSIFIER.replace("@12 = @return(@11)\n", branch), FILE, seed=seed)
